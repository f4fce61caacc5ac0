"""Keep the full-text index in step with the stored sites, and rank the sites that match a query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import zstandard
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Subquery,
    bindparam,
    column,
    delete,
    func,
    insert,
    literal_column,
    select,
    table,
)

from registry.store.tables.records import sites
from registry.store.tables.search import search_entries, search_removed

MAX_RANKED = 10_000  # Ranking is what takes time, so a commoner query is ranked among some of its matches.
HEAD_WEIGHT = 6.0  # Of a term in a site's name, title or description, against one in its pages.
_PROBED_MATCHES, _RARE_SHARE = 1_000, 0.2
_BATCH = 500
_entry = search_entries.c
_fts = table("search_index", column("rowid"), column("search_index"))
_SIMPLE: ColumnElement[Any] = literal_column("'simple'")  # PostgreSQL's configuration that leaves words as they are.

Phrase = tuple[str, ...]  # Terms that follow each other.
Clause = tuple[Phrase, ...]  # Any one of these will do.


@dataclass(frozen=True)
class TermQuery:
    """Matches the sites that have all the `required` clauses, and no `excluded` phrase."""

    required: tuple[Clause, ...]
    excluded: Clause = ()


class StoredTerms(NamedTuple):
    """`registry.core.search_terms.Terms`, for the processes that store them without loading a lexicon."""

    version: str
    head: str
    body: str


class Ranking(NamedTuple):
    scores: dict[str, float]  # By domain, the best first.
    matches: int
    is_complete: bool  # If not, there are more matches than were counted and ranked.


class ListedSite(NamedTuple):
    domain: str
    title: str | None
    status: str
    category: str | None
    language: str | None
    region: str | None


class UnindexedSite(NamedTuple):
    domain: str
    stored_at: str
    packed: bytes


def unpack_terms(packed: bytes) -> StoredTerms:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=StoredTerms)


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def save_terms(connection: Connection, packed: Mapping[str, bytes]) -> None:
    """Index the packed terms of these stored sites. One whose terms have not changed costs no write."""
    if not packed:
        return
    known = dict(connection.execute(select(_entry.domain, _entry.packed).where(_entry.domain.in_(packed))).all())
    changed = {domain: unpack_terms(new) for domain, new in packed.items() if new != known.get(domain)}
    if not changed:
        return
    connection.execute(delete(search_entries).where(_entry.domain.in_(changed)))
    rows = [{"domain": domain, "packed": packed[domain], **terms._asdict()} for domain, terms in changed.items()]
    if _is_sqlite(connection):
        purge(connection)
        connection.execute(insert(search_entries), rows)
        ids = connection.execute(select(_entry.id, _entry.domain).where(_entry.domain.in_(changed)).order_by(_entry.id))
        documents = [(number, changed[domain].head, changed[domain].body) for number, domain in ids]
        connection.exec_driver_sql("INSERT INTO search_index (rowid, head, body) VALUES (?, ?, ?)", documents)
    else:
        head = func.setweight(func.to_tsvector(_SIMPLE, bindparam("head")), literal_column("'A'"))
        document = head.op("||")(func.to_tsvector(_SIMPLE, bindparam("body")))
        connection.execute(insert(search_entries).values(document=document), rows)


def purge(connection: Connection) -> None:
    """Take the deleted entries out of SQLite's index. No search finds them meanwhile."""
    oldest = select(search_removed).order_by(search_removed.c.id).limit(_BATCH)
    while rows := connection.execute(oldest).all():
        connection.exec_driver_sql(
            "INSERT INTO search_index (search_index, rowid, head, body) VALUES ('delete', ?, ?, ?)",
            [(number, *unpack_terms(packed)[1:]) for number, packed in rows],
        )
        connection.execute(delete(search_removed).where(search_removed.c.id <= rows[-1].id))


def compact(connection: Connection) -> None:
    """Rewrite SQLite's index, whose pages otherwise keep the words of deleted sites until they happen to be merged."""
    if _is_sqlite(connection):
        purge(connection)
        connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('optimize')")


def count_indexed(connection: Connection, version: str) -> tuple[int, int]:
    """How many sites have terms of this version, and how many are stored."""
    indexed = connection.execute(select(func.count()).where(_entry.version == version)).scalar_one()
    return indexed, connection.execute(select(func.count()).select_from(sites)).scalar_one()


def unindexed_sites(connection: Connection, version: str, after: str, limit: int) -> list[UnindexedSite]:
    """The next stored sites, by name, that have no terms of this version."""
    is_indexed = select(_entry.id).where(_entry.domain == sites.c.domain, _entry.version == version).exists()
    query = select(*sites.c[UnindexedSite._fields]).where(sites.c.domain > after, ~is_indexed)
    return [UnindexedSite(*row) for row in connection.execute(query.order_by(sites.c.domain).limit(limit))]


def still_stored(connection: Connection, read: Sequence[UnindexedSite]) -> set[str]:
    """Those of these sites that no night or erasure has touched since they were read. It locks them."""
    query = select(sites.c.domain, sites.c.stored_at).where(sites.c.domain.in_([site.domain for site in read]))
    now = dict(connection.execute(query.order_by(sites.c.domain).with_for_update()).all())
    return {site.domain for site in read if now.get(site.domain) == site.stored_at}


def _batches(domains: Sequence[str]) -> Iterator[Sequence[str]]:
    return (domains[start : start + _BATCH] for start in range(0, len(domains), _BATCH))


def read_listed(
    connection: Connection, view: Subquery, domains: Sequence[str]
) -> Iterator[tuple[ListedSite, StoredTerms]]:
    """What a list of results shows of these indexed sites, with their terms, in the order given."""
    for batch in _batches(domains):
        rows = connection.execute(select(*view.c[ListedSite._fields]).where(view.c.domain.in_(batch)))
        listed, terms = {row.domain: ListedSite(*row) for row in rows}, dict(read_terms(connection, batch))
        yield from ((listed[domain], terms[domain]) for domain in batch)


def read_terms(connection: Connection, domains: Sequence[str]) -> Iterator[tuple[str, StoredTerms]]:
    """Those of the domains that are indexed, with their terms, in any order."""
    for batch in _batches(domains):
        rows = connection.execute(select(_entry.domain, _entry.packed).where(_entry.domain.in_(batch))).all()
        yield from ((domain, unpack_terms(packed)) for domain, packed in rows)


def rank(
    connection: Connection, query: TermQuery, view: Subquery, conditions: Sequence[ColumnElement[bool]], limit: int
) -> Ranking:
    """The best matches among the records of `view` that meet the conditions.

    Where there are too many to rank, those that match in their head come first.
    """
    most = max(MAX_RANKED, limit)
    matching = _matching_fts5 if _is_sqlite(connection) else _matching_tsquery
    passes: ColumnElement[bool] = select(1).where(view.c.domain == _entry.domain, *conditions).exists()
    if _is_sqlite(connection) and _rarely_pass(connection, matching(query, False), passes):
        # One scan of the records is then quicker than a look at each match. PostgreSQL's planner sees that by itself.
        entry = search_entries.alias()
        chosen = select(entry.c.id).where(entry.c.domain.in_(select(view.c.domain).where(*conditions)))
        passes = (_fts.c.rowid + 0).in_(chosen)

    def best(head_only: bool) -> Sequence[Any]:
        some = matching(query, head_only).where(passes).limit(most + 1).subquery()
        ordered = select(some, func.count().over().label("matches")).order_by(some.c.score.desc(), some.c.domain)
        return connection.execute(ordered.limit(limit)).all()

    rows = best(head_only=False)
    matches = rows[0].matches if rows else 0
    scores: dict[str, float] = {}
    for row in [*best(head_only=True), *rows] if matches > most else rows:
        scores.setdefault(row.domain, row.score)
    return Ranking(dict(list(scores.items())[:limit]), min(matches, most), matches <= most)


def _rarely_pass(connection: Connection, matching: Select[Any], passes: ColumnElement[bool]) -> bool:
    """Whether there are many matches, and few of the first ones pass a filter."""
    first = list(connection.scalars(matching.with_only_columns(passes).limit(_PROBED_MATCHES)))
    return len(first) == _PROBED_MATCHES and sum(first) < _RARE_SHARE * len(first)


def _matching_fts5(query: TermQuery, head_only: bool) -> Select[Any]:
    def any_of(clause: Clause) -> str:
        return "(" + " OR ".join(f'"{" ".join(phrase)}"' for phrase in clause) + ")"

    text = f"{'head: ' * head_only}({' AND '.join(map(any_of, query.required))})"
    text += f" NOT {any_of(query.excluded)}" if query.excluded else ""
    score = -func.bm25(_fts.c.search_index, HEAD_WEIGHT, 1.0)
    # Adding 0 keeps SQLite from asking the index once for each entry.
    joined = _fts.join(search_entries, _entry.id == _fts.c.rowid + 0)
    return select(_entry.domain, score.label("score")).select_from(joined).where(_fts.c.search_index.op("MATCH")(text))


def _matching_tsquery(query: TermQuery, head_only: bool) -> Select[Any]:
    def any_of(clause: Clause, weight: str = "") -> str:
        return "(" + " | ".join(" <-> ".join(f"'{term}'{weight}" for term in phrase) for phrase in clause) + ")"

    wanted = " & ".join(any_of(clause, ":A" * head_only) for clause in query.required)
    text = wanted + (f" & !{any_of(query.excluded)}" if query.excluded else "")
    # Given several required terms, ts_rank scores only how close they stand. So it is given their union.
    terms = func.to_tsquery(_SIMPLE, any_of(tuple((t,) for clause in query.required for p in clause for t in p)))
    weights: ColumnElement[Any] = literal_column(f"'{{{1 / HEAD_WEIGHT:.3f}, 0, 0, 1}}'::real[]")
    score = func.ts_rank(weights, _entry.document, terms, literal_column("1")) * 100
    return select(_entry.domain, score.label("score")).where(_entry.document.op("@@")(func.to_tsquery(_SIMPLE, text)))

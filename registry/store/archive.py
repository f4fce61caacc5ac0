"""Read and write what web archives hold of each domain: its URLs, years and mentions of entities."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from registry.store.database import Store, upsert
from registry.store.tables.archive import archive_domains, archive_mentions, archive_urls, archive_years

_ARCHIVE_LOCK = 0x746C6432
_URLS_A_QUERY = 200  # Or the database would try every id with every domain.


class CaptureSpan(NamedTuple):
    """The times of a domain's first and last capture of any kind."""

    domain: str
    first_capture: str
    last_capture: str


class ArchivedUrl(NamedTuple):
    domain: str
    id: int  # A hash that the URL's spellings share.
    url: str
    succeeded: bool  # Some capture of it is HTML with a 2xx status.
    times: bytes  # Its distinct capture times, packed.


class Mention(NamedTuple):
    """An entity in one URL, with that URL's captures in one year."""

    domain: str
    url_id: int
    year: int
    name: str
    kind: str
    captures: int


class YearCount(NamedTuple):
    domain: str
    year: int
    language: str
    urls: int
    captures: int


class UrlSummary(NamedTuple):
    """What a domain's URLs suggest of its site."""

    span: CaptureSpan
    guess: str
    confidence: float
    from_urls: bytes  # The record's field of that name, as compressed JSON.
    years: list[YearCount]


@contextmanager
def write_alone(store: Store) -> Iterator[Connection]:
    """A transaction that no other `archive` command runs beside, as is already so in SQLite."""
    with store.write() as connection:
        if store.path is None:
            connection.execute(select(func.pg_advisory_xact_lock(_ARCHIVE_LOCK)))
        yield connection


def widen_spans(connection: Connection, spans: Sequence[CaptureSpan]) -> None:
    """Add these domains or extend their spans, and mark them to be summarised."""
    query = select(*archive_domains.c[CaptureSpan._fields]).where(archive_domains.c.domain.in_([s[0] for s in spans]))
    known = {domain: times for domain, *times in connection.execute(query)}
    rows = []
    for domain, first, last in spans:
        times = [first, last, *known.get(domain, ())]
        rows.append({"domain": domain, "first_capture": min(times), "last_capture": max(times), "summarised": False})
    upsert(connection, archive_domains, rows)


def stored_urls(connection: Connection, urls: Sequence[ArchivedUrl]) -> dict[tuple[str, int], ArchivedUrl]:
    """What the store already has of these URLs, by domain and id."""
    column, known = archive_urls.c, dict[tuple[str, int], ArchivedUrl]()
    for start in range(0, len(urls), _URLS_A_QUERY):
        some = urls[start : start + _URLS_A_QUERY]
        wanted = column.domain.in_({url.domain for url in some}), column.id.in_([url.id for url in some])
        known |= {row[:2]: ArchivedUrl(*row) for row in connection.execute(select(archive_urls).where(*wanted))}
    return known


def save_urls(connection: Connection, urls: Sequence[ArchivedUrl]) -> None:
    """Store them, and mark their domains to be summarised, which another run may have done meanwhile."""
    upsert(connection, archive_urls, [url._asdict() for url in urls])
    changed = archive_domains.c.domain.in_(sorted({url.domain for url in urls}))
    connection.execute(archive_domains.update().where(changed).values(summarised=False))


def unsummarised(connection: Connection, after: str, limit: int) -> list[CaptureSpan]:
    """The next domains, by name, that gained captures since they were last summarised."""
    column = archive_domains.c
    query = select(*column[CaptureSpan._fields]).where(~column.summarised, column.domain > after)
    return [CaptureSpan(*row) for row in connection.execute(query.order_by(column.domain).limit(limit))]


def succeeded_urls(connection: Connection, domains: Collection[str], batch: int) -> Iterator[list[ArchivedUrl]]:
    """In batches, by domain and id."""
    column = archive_urls.c
    query = select(archive_urls).where(column.domain.in_(domains), column.succeeded).order_by(column.domain, column.id)
    with connection.execute(query.execution_options(yield_per=batch)) as result:
        yield from ([ArchivedUrl(*row) for row in rows] for rows in result.partitions())


def delete_mentions(connection: Connection, domains: Collection[str]) -> None:
    connection.execute(delete(archive_mentions).where(archive_mentions.c.domain.in_(domains)))


def save_mentions(connection: Connection, mentions: Sequence[Mention]) -> None:
    upsert(connection, archive_mentions, [mention._asdict() for mention in mentions])


def save_summaries(connection: Connection, summaries: Sequence[UrlSummary]) -> None:
    """Replace these domains' guesses and yearly counts, and mark them summarised."""
    connection.execute(delete(archive_years).where(archive_years.c.domain.in_([s.span.domain for s in summaries])))
    if years := [year._asdict() for summary in summaries for year in summary.years]:
        connection.execute(insert(archive_years), years)
    rows = [
        {**s.span._asdict(), "summarised": True, "guess": s.guess, "confidence": s.confidence, "from_urls": s.from_urls}
        for s in summaries
    ]
    upsert(connection, archive_domains, rows)

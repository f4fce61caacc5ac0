"""Settle a site's label, and take it back. The log keeps every label, so a later one destroys none."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, and_, delete, func, insert, select

from crawler.core.errors import InputError
from crawler.core.site import Site
from registry.review.aliases import same_site
from registry.review.answers import Answer
from registry.store.database import upsert
from registry.store.packing import unpack_site
from registry.store.records import CANNOT_TELL
from registry.store.tables.records import labels, records, sites
from registry.store.tables.review import label_log, settlements

_AT_ONCE = 10_000
_later = label_log.alias("later")
IS_LATEST = label_log.c.settlement == (
    select(func.max(_later.c.settlement)).where(_later.c.domain == label_log.c.domain).scalar_subquery()
)


class MissingError(InputError):
    """What was asked for is not in the store."""


class ConflictError(InputError):
    """Something changed between a person's looking and their answer."""


@dataclass(frozen=True)
class Label:
    answer: Answer
    by: str
    at: str
    source: str


def settle(connection: Connection, domain: str, label: Label, *, sparing: Container[str] | None = None) -> int:
    """Label a name and its site's other names, but for those spared. Returns the settlement's number.

    By default it spares those whose label differs from this name's, since the person has not seen it.
    """
    if not (names := same_site(connection, domain)):
        raise MissingError(f"{domain} is not in the store")
    if sparing is None:
        standing = standing_labels(connection, [row.domain for row in names])
        sparing = {name for name, said in standing.items() if said not in (standing.get(domain), CANNOT_TELL)}
    text = select(sites.c.packed).where(sites.c.domain == domain).scalar_subquery()
    made = insert(settlements).values(domain=domain, packed=text).returning(settlements.c.id)
    settlement: int = connection.execute(made).scalar_one()
    covered = [row for row in names if row.domain == domain or row.domain not in sparing]
    said = {
        "label": label.answer.label,
        "sector": _sector(connection, domain, label.answer),
        "labelled_by": label.by,
        "labelled_at": label.at,
        "outdated": False,
    }
    logged = {**said, "settlement": settlement, "note": label.answer.note, "source": label.source}
    logged["sector_chosen"] = label.answer.sector is not None
    connection.execute(
        insert(label_log),
        [{**logged, "domain": r.domain, "status": r.status, "digest": r.digest, "title": r.title} for r in covered],
    )
    upsert(connection, labels, [{"domain": row.domain, **said} for row in covered])
    return settlement


def standing_labels(connection: Connection, domains: Sequence[str]) -> dict[str, str]:
    query, found = select(*labels.c["domain", "label"]).where(~labels.c.outdated), dict[str, str]()
    for start in range(0, len(domains), _AT_ONCE):
        found.update(connection.execute(query.where(labels.c.domain.in_(domains[start : start + _AT_ONCE]))).all())
    return found


def extend(connection: Connection, domain: str) -> list[str]:
    """Give this name's label to those of its site's names that never had one, and return them."""
    query = select(label_log).where(label_log.c.domain == domain, IS_LATEST)
    logged = connection.execute(query).mappings().one()
    rows = [
        {**logged, "domain": row.domain, "status": row.status, "digest": row.digest, "title": row.title}
        for row in same_site(connection, domain)
        if not connection.scalar(select(labels.c.domain).where(labels.c.domain == row.domain))
    ]
    if rows:
        connection.execute(insert(label_log), rows)
        upsert(connection, labels, [{column.name: row[column.name] for column in labels.c} for row in rows])
    return [row["domain"] for row in rows]


def _sector(connection: Connection, domain: str, answer: Answer) -> str | None:
    """The one chosen; else the machine's, if it had the category right; else the category's usual one."""
    confirmed = select(records.c.sector).where(records.c.domain == domain, records.c.category == answer.label)
    return answer.sector or connection.scalar(confirmed) or answer.usual_sector


def covered_by(settlement: int) -> Select[Any]:
    """A query for its names."""
    covered = label_log.alias()
    return select(covered.c.domain).where(covered.c.settlement == settlement)


def withdraw(connection: Connection, settlement: int) -> None:
    """Each name that it covered has again the label that it would have had without it."""
    others = (
        select(*label_log.c[tuple(labels.c.keys())])
        .where(label_log.c.domain.in_(covered_by(settlement)), label_log.c.settlement != settlement)
        .order_by(label_log.c.settlement)
    )
    latest = {row["domain"]: dict(row) for row in connection.execute(others).mappings()}
    connection.execute(delete(labels).where(labels.c.domain.in_(covered_by(settlement))))
    upsert(connection, labels, list(latest.values()))
    connection.execute(delete(label_log).where(label_log.c.settlement == settlement))
    connection.execute(delete(settlements).where(settlements.c.id == settlement))


def labels_query() -> Select[*tuple[Any, ...]]:
    """Each name's label, by name, with its note, source and settlement."""
    return (
        select(labels, *label_log.c["sector_chosen", "note", "source", "settlement"])
        .outerjoin_from(labels, label_log, and_(label_log.c.domain == labels.c.domain, IS_LATEST))
        .order_by(labels.c.domain)
    )


def read_label(connection: Connection, domain: str) -> Row[Any] | None:
    return connection.execute(labels_query().where(labels.c.domain == domain)).first()


def latest_settlement(connection: Connection, domain: str) -> int:
    if not ((label := read_label(connection, domain)) and label.settlement):
        raise MissingError(f"{domain} has no label")
    return int(label.settlement)


def check_unchanged(connection: Connection, domain: str, seen: int) -> None:
    """`seen` is the settlement that the person saw on this name, or 0 for none."""
    now = read_label(connection, domain)
    if ((now and now.settlement) or 0) != seen:
        change = f"{now.labelled_by} has labelled it {now.label}" if now else "its label was withdrawn"
        raise ConflictError(f"{domain}: {change} since you looked")


def past_labels(connection: Connection, domain: str) -> Sequence[Row[Any]]:
    """The latest first."""
    query = select(label_log).where(label_log.c.domain == domain).order_by(label_log.c.settlement.desc())
    return connection.execute(query).all()


def labelled_text(connection: Connection, domain: str, settlement: int) -> Site | None:
    """The text on which one of this name's labels was given."""
    query = select(settlements.c.packed).join(label_log, label_log.c.settlement == settlements.c.id)
    packed = connection.scalar(query.where(label_log.c.domain == domain, settlements.c.id == settlement))
    return unpack_site(packed) if packed else None

"""Store and read audits, their items and the reviewers' answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import Connection, delete, func, insert, select, update

from registry.store.tables.records import records
from registry.store.tables.reports import audit_items, audits

_item = audit_items.c


@dataclass(frozen=True)
class AuditProgress:
    id: int
    night: int
    drawn_at: str
    taxonomy: str
    category: str | None
    items: int
    answered: int


class DrawnStratum(msgspec.Struct):
    """`sizes`, `guessed` and `variances` are by unit. They count the whole list, names not reached included."""

    name: str
    drawn: int
    sizes: dict[str, float]
    guessed: dict[str, float] = {}  # The part of its size that is on addresses where no name was reached.
    variances: dict[str, float] = {}


class Audit(msgspec.Struct):
    """A row of the audits table, whose comments describe the fields."""

    id: int
    drawn_at: str
    night: int
    versions: list[str]
    taxonomy: str
    category: str | None
    seed: int
    strata: list[DrawnStratum]
    counted: dict[str, dict[str, dict[str, int]]]
    not_reached: int | None
    unsampled: float | None


class AuditItem(msgspec.Struct):
    """A row of the audit_items table, whose comments describe the fields."""

    audit: int
    domain: str
    position: int
    stratum: str
    probability: float
    is_site: bool
    is_business: bool
    answer: str | None = None
    sector: str | None = None
    answered_by: str | None = None
    answered_at: str | None = None


def next_audit_number(connection: Connection) -> int:
    return int(connection.scalar(select(func.max(audits.c.id))) or 0) + 1


def save_audit(connection: Connection, audit: Audit, items: Sequence[AuditItem]) -> int:
    """Store them under the next free number, whatever number they hold, and return it."""
    number = next_audit_number(connection)
    connection.execute(insert(audits).values(msgspec.to_builtins(audit) | {"id": number}))
    connection.execute(insert(audit_items), [msgspec.structs.asdict(item) | {"audit": number} for item in items])
    # One may have been erased while the sample was drawn.
    held = select(records.c.domain).where(records.c.domain == _item.domain).exists()
    connection.execute(delete(audit_items).where(_item.audit == number, ~held))
    return number


def read_audits(connection: Connection) -> list[Audit]:
    """The latest first."""
    rows = connection.execute(select(audits).order_by(audits.c.id.desc()))
    return [msgspec.convert(row, Audit, from_attributes=True) for row in rows]


def read_audit_items(connection: Connection, audit: int) -> list[AuditItem]:
    """In the order in which they were drawn."""
    query = select(*_item[AuditItem.__struct_fields__]).where(_item.audit == audit).order_by(_item.position)
    return [AuditItem(*row) for row in connection.execute(query)]


def list_audits(connection: Connection) -> list[AuditProgress]:
    """The latest first."""
    about = audits.c["id", "night", "drawn_at", "taxonomy", "category"]
    query = (
        select(*about, *map(func.count, (_item.domain, _item.answer)))
        .outerjoin(audit_items, _item.audit == audits.c.id)
        .group_by(audits.c.id)
        .order_by(audits.c.id.desc())
    )
    return [AuditProgress(*row) for row in connection.execute(query)]


def record_answer(
    connection: Connection, audit: int, domain: str, answer: str, *, sector: str | None, by: str, at: str
) -> bool:
    """`answer` is a category, `parked` or `cannot-tell`. False when the domain is no item of the audit."""
    return _set(connection, audit, domain, answer=answer, sector=sector, answered_by=by, answered_at=at)


def reopen(connection: Connection, audit: int, domain: str) -> bool:
    return _set(connection, audit, domain, answer=None, sector=None, answered_by=None, answered_at=None)


def _set(connection: Connection, audit: int, domain: str, **values: str | None) -> bool:
    statement = update(audit_items).where(_item.audit == audit, _item.domain == domain).values(values)
    return connection.execute(statement).rowcount > 0

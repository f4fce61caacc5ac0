"""An audit's items, as those who label them need them."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select, update

from registry.store.tables.reports import audit_items, audits

_item = audit_items.c


@dataclass(frozen=True)
class AuditProgress:
    id: int
    night: int
    drawn_at: str
    category: str | None
    items: int
    answered: int


def list_audits(connection: Connection) -> list[AuditProgress]:
    """The latest first."""
    audit = audits.c
    query = (
        select(
            audit.id, audit.night, audit.drawn_at, audit.category, func.count(_item.domain), func.count(_item.answer)
        )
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


def audited_domains(connection: Connection) -> set[str]:
    """Of every audit, answered or not. A model that is trained on these cannot be scored on them."""
    return set(connection.scalars(select(_item.domain)))


def _set(connection: Connection, audit: int, domain: str, **values: str | None) -> bool:
    statement = update(audit_items).where(_item.audit == audit, _item.domain == domain).values(values)
    return connection.execute(statement).rowcount > 0

"""Cheap values that change whenever the store's figures may have, for caches to compare."""

from typing import Any

from sqlalchemy import Connection, func, select

from registry.store.tables.nights import nights
from registry.store.tables.records import erased, history
from registry.store.tables.reports import audit_items
from registry.store.tables.review import settlements
from registry.store.tables.taxonomies import topics

Watermarks = tuple[Any, ...]
_WATERMARKS = (
    func.max(history.c.id),
    func.sum(nights.c.done),
    func.count(nights.c.id),
    func.count(nights.c.finished_at),
    func.count(erased.c.digest),
    func.count(audit_items.c.answer),
    func.max(audit_items.c.answered_at),
    func.max(audit_items.c.audit),
    func.count(settlements.c.id),
    func.max(settlements.c.id),
    func.count(topics.c.id),
    func.max(topics.c.applied_at),
    func.sum(topics.c.applied_labels),
)


def read_watermarks(connection: Connection) -> Watermarks:
    return tuple(connection.execute(select(*(select(mark).scalar_subquery() for mark in _WATERMARKS))).one())

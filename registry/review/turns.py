"""Whose turn it is: hand each reviewer an item that needs them, and that nobody else is about to finish."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, func, select, update

from registry.review.batches import CONFLICT, OPEN
from registry.review.labels import MissingError
from registry.store.database import upsert
from registry.store.tables.review import decisions, holds, items

HOLD_SECONDS = 15 * 60  # After this, an item left on a screen goes to someone else.
_mine, _theirs = holds.alias("mine"), holds.alias("theirs")


def read_item(connection: Connection, batch: int, item: int) -> Row[Any]:
    found = connection.execute(select(items).where(items.c.id == item, items.c.batch == batch)).first()
    if found is None:
        raise MissingError("that site is no longer in this batch")
    return found


def _needs(reviewer: str, batch: Row[Any], state: str) -> ColumnElement[bool]:
    answered = select(decisions.c.id).where(decisions.c.item == items.c.id, decisions.c.reviewer == reviewer)
    return and_(items.c.batch == batch.id, items.c.state == state, ~answered.exists())


def _has_room(reviewer: str, batch: Row[Any], state: str, now: float) -> ColumnElement[bool]:
    """It needs more answers than there are other people looking at it."""
    looking = select(func.count()).where(
        _theirs.c.item == items.c.id, _theirs.c.reviewer != reviewer, ~_theirs.c.skipped, _theirs.c.until > now
    )
    given = select(func.count()).where(decisions.c.item == items.c.id).scalar_subquery()
    return looking.scalar_subquery() < (1 if state == CONFLICT else batch.readers - given)


def is_free(connection: Connection, batch: Row[Any], item: Row[Any], reviewer: str, now: float) -> bool:
    has_room = _has_room(reviewer, batch, item.state, now)
    return connection.scalar(select(items.c.id).where(items.c.id == item.id, has_room)) is not None


def left_for(connection: Connection, batch: Row[Any], reviewer: str, state: str = OPEN) -> int:
    return connection.scalar(select(func.count()).where(_needs(reviewer, batch, state))) or 0


def take_item(connection: Connection, batch: Row[Any], reviewer: str, now: float, state: str = OPEN) -> Row[Any] | None:
    """The item that they hold, or else the next; those that they skipped come last, the earliest skip first.

    The row also has their `note`, and whether they `skipped` it.
    """
    query = (
        select(items, *_mine.c["note", "skipped"])
        .outerjoin_from(items, _mine, and_(_mine.c.item == items.c.id, _mine.c.reviewer == reviewer))
        .where(_needs(reviewer, batch, state), _has_room(reviewer, batch, state, now))
        .limit(1)
    )
    for choice in (
        query.where(~_mine.c.skipped).order_by(_mine.c.until.desc()),
        query.where(_mine.c.item.is_(None)).order_by(items.c.id),
        query.where(_mine.c.skipped).order_by(_mine.c.until, items.c.id),
    ):
        if not batch.closed and (item := connection.execute(choice).first()):
            hold(connection, item, reviewer, now, item.note)
            return item
    return None


def hold(connection: Connection, item: Row[Any], reviewer: str, now: float, note: str | None) -> None:
    """A reviewer holds one item of a batch at a time."""
    others = select(items.c.id).where(items.c.id == holds.c.item, items.c.batch == item.batch).exists()
    connection.execute(delete(holds).where(holds.c.reviewer == reviewer, ~holds.c.skipped, others))
    held = {"item": item.id, "reviewer": reviewer, "domain": item.domain, "note": note}
    upsert(connection, holds, [{**held, "until": now + HOLD_SECONDS, "skipped": False}])


def skip(connection: Connection, item: Row[Any], reviewer: str, now: float, note: str | None) -> None:
    """Others can have it at once."""
    mine = update(holds).where(holds.c.item == item.id, holds.c.reviewer == reviewer)
    connection.execute(mine.values(skipped=True, until=now, note=note))


def release(connection: Connection, item: int, reviewer: str) -> None:
    connection.execute(delete(holds).where(holds.c.item == item, holds.c.reviewer == reviewer))


def last_skip(connection: Connection, batch: int, reviewer: str) -> Row[Any] | None:
    """The item, with the time of the skip as `until`, and its `note`."""
    query = select(items, *holds.c["until", "note"]).join_from(items, holds, holds.c.item == items.c.id)
    mine = (items.c.batch == batch, items.c.state.in_([OPEN, CONFLICT]), holds.c.reviewer == reviewer, holds.c.skipped)
    return connection.execute(query.where(*mine).order_by(holds.c.until.desc()).limit(1)).first()

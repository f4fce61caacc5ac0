"""Queries on what each reviewer has answered, holds on screen, or has skipped."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, delete, func, insert, or_, select, update

from registry.store.batches import CONFLICT, OPEN, WAITING, Batch, BatchItem
from registry.store.database import upsert
from registry.store.tables.review import batches, decisions, holds, items, pairs

_mine, _theirs = holds.alias("mine"), holds.alias("theirs")


@dataclass(frozen=True)
class Decision:
    """One reviewer's answer to one item."""

    id: int
    item: int
    domain: str
    reviewer: str
    answer: str
    sector: str | None
    note: str | None
    blind: bool  # False for one who settles a conflict, and has seen the other answers.
    at: float
    title: str  # Of the batch.
    taxonomy: str


@dataclass(frozen=True)
class HeldItem(BatchItem):
    """An item with one reviewer's hold on it."""

    note: str | None
    skipped_at: float | None


class AnswerPair(NamedTuple):
    """Two people's blind answers to one item."""

    batch: int
    first: str
    second: str
    first_answer: str
    second_answer: str
    is_final: bool  # Neither can be undone: the batch is closed, or a third person has settled the item.


def _decisions() -> Select[*tuple[Any, ...]]:
    query = select(decisions, batches.c.title, batches.c.taxonomy).join(items, items.c.id == decisions.c.item)
    return query.join(batches, batches.c.id == items.c.batch)


def _read(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Decision]:
    return [Decision(**row) for row in connection.execute(query).mappings()]


def decisions_on(connection: Connection, item: int) -> list[Decision]:
    """The earliest first."""
    return _read(connection, _decisions().where(decisions.c.item == item).order_by(decisions.c.id))


_IS_READABLE = or_(batches.c.closed, items.c.state.not_in(WAITING))  # Nobody has yet to answer the item blind.


def settled_decisions(connection: Connection, domain: str) -> list[Decision]:
    """The answers given on this name, except those on an item that still waits in an open batch."""
    return _read(connection, _decisions().where(decisions.c.domain == domain, _IS_READABLE))


def batch_decisions(connection: Connection, batch: int) -> list[Decision]:
    """A batch's answers, item by item. While it is open, only those on its settled items."""
    query = _decisions().where(items.c.batch == batch, _IS_READABLE)
    return _read(connection, query.order_by(decisions.c.item, decisions.c.id))


def last_decision(connection: Connection, batch: int, reviewer: str) -> Decision | None:
    query = _decisions().where(decisions.c.reviewer == reviewer, items.c.batch == batch)
    return next(iter(_read(connection, query.order_by(decisions.c.id.desc()).limit(1))), None)


def count_decisions(connection: Connection, batch: int, reviewer: str) -> int:
    query = select(func.count()).join_from(decisions, items, items.c.id == decisions.c.item)
    return connection.scalar(query.where(decisions.c.reviewer == reviewer, items.c.batch == batch)) or 0


def add_decision(
    connection: Connection,
    item: BatchItem,
    reviewer: str,
    answer: str,
    *,
    sector: str | None,
    note: str | None,
    blind: bool,
    at: float,
) -> None:
    """Store a reviewer's answer, and release their hold on the item."""
    added = insert(decisions).values(item=item.id, domain=item.domain, reviewer=reviewer, at=at)
    connection.execute(added.values(answer=answer, sector=sector, note=note, blind=blind))
    connection.execute(delete(holds).where(holds.c.item == item.id, holds.c.reviewer == reviewer))


def delete_decision(connection: Connection, decision: int) -> None:
    connection.execute(delete(decisions).where(decisions.c.id == decision))


def save_first_pair(connection: Connection, one: Decision, other: Decision) -> None:
    """Keep two answers to an item for kappa, unless it has a pair already."""
    if connection.scalar(select(pairs.c.item).where(pairs.c.item == one.item)) is None:
        pair = insert(pairs).values(item=one.item, domain=one.domain, first=one.reviewer, second=other.reviewer)
        connection.execute(pair.values(first_answer=one.answer, second_answer=other.answer))


def count_answer_pairs(connection: Connection, taxonomy: str) -> Counter[AnswerPair]:
    has_third = select(decisions.c.id).where(decisions.c.item == pairs.c.item, ~decisions.c.blind).exists()
    query = (
        select(
            items.c.batch, *pairs.c["first", "second", "first_answer", "second_answer"], batches.c.closed | has_third
        )
        .join_from(pairs, items, items.c.id == pairs.c.item)
        .join(batches, batches.c.id == items.c.batch)
        .where(batches.c.taxonomy == taxonomy)
    )
    return Counter(map(AnswerPair._make, connection.execute(query)))


def _needs(reviewer: str, batch: Batch, state: str) -> ColumnElement[bool]:
    answered = select(decisions.c.id).where(decisions.c.item == items.c.id, decisions.c.reviewer == reviewer)
    return and_(items.c.batch == batch.id, items.c.state == state, ~answered.exists())


def _has_room(reviewer: str, batch: Batch, state: str, now: float) -> ColumnElement[bool]:
    """The item needs more answers than there are other people looking at it."""
    looking = select(func.count()).where(
        _theirs.c.item == items.c.id, _theirs.c.reviewer != reviewer, ~_theirs.c.skipped, _theirs.c.until > now
    )
    given = select(func.count()).where(decisions.c.item == items.c.id).scalar_subquery()
    return looking.scalar_subquery() < (1 if state == CONFLICT else batch.readers - given)


def is_free(connection: Connection, batch: Batch, item: BatchItem, reviewer: str, now: float) -> bool:
    """Whether the item still needs an answer that nobody else is about to give."""
    has_room = _has_room(reviewer, batch, item.state, now)
    return connection.scalar(select(items.c.id).where(items.c.id == item.id, has_room)) is not None


def left_for(connection: Connection, batch: Batch, reviewer: str, state: str = OPEN) -> int:
    """Count the items in that state that the reviewer has not answered."""
    return connection.scalar(select(func.count()).where(_needs(reviewer, batch, state))) or 0


def next_item(connection: Connection, batch: Batch, reviewer: str, now: float, state: str) -> HeldItem | None:
    """The item that the reviewer holds, or else the next free one. Those that they skipped come last."""
    query = (
        select(items, *_mine.c["note", "skipped_at"])
        .outerjoin_from(items, _mine, and_(_mine.c.item == items.c.id, _mine.c.reviewer == reviewer))
        .where(_needs(reviewer, batch, state), _has_room(reviewer, batch, state, now))
        .limit(1)
    )
    for choice in (
        query.where(~_mine.c.skipped).order_by(_mine.c.until.desc(), items.c.id),
        query.where(_mine.c.item.is_(None)).order_by(items.c.id),
        query.where(_mine.c.skipped).order_by(_mine.c.skipped_at, items.c.id),
    ):
        if row := connection.execute(choice).mappings().first():
            return HeldItem(**row)
    return None


def _hold_of(item: int, reviewer: str) -> ColumnElement[bool]:
    return and_(holds.c.item == item, holds.c.reviewer == reviewer)


def save_hold(connection: Connection, item: BatchItem, reviewer: str, until: float, note: str | None) -> None:
    """Hold an item for a reviewer. Any other that they hold in its batch comes free, and keeps its note."""
    in_batch = select(items.c.id).where(items.c.id == holds.c.item, items.c.batch == item.batch).exists()
    others = update(holds).where(holds.c.reviewer == reviewer, ~holds.c.skipped, in_batch)
    connection.execute(others.values(until=0, skipped=holds.c.skipped_at.is_not(None)))
    held = {"item": item.id, "reviewer": reviewer, "domain": item.domain, "note": note}
    upsert(connection, holds, [{**held, "until": until, "skipped": False}])


def save_note(connection: Connection, item: int, reviewer: str, note: str | None) -> None:
    """Keep a note with the reviewer's hold on an item, until they answer it."""
    connection.execute(update(holds).where(_hold_of(item, reviewer)).values(note=note))


def skip(connection: Connection, item: BatchItem, reviewer: str, now: float, note: str | None) -> None:
    """Turn the reviewer's hold into a skip, so that others can have the item at once."""
    mine = update(holds).where(_hold_of(item.id, reviewer))
    connection.execute(mine.values(skipped=True, skipped_at=now, until=0, note=note))


def forget_skip(connection: Connection, item: BatchItem, reviewer: str) -> None:
    connection.execute(update(holds).where(_hold_of(item.id, reviewer)).values(skipped=False, skipped_at=None))


def last_skip(connection: Connection, batch: int, reviewer: str, since: float) -> HeldItem | None:
    """The item that the reviewer skipped last, if that was at or after `since`."""
    query = select(items, *holds.c["note", "skipped_at"]).join_from(items, holds, holds.c.item == items.c.id)
    mine = (items.c.batch == batch, holds.c.reviewer == reviewer, holds.c.skipped_at >= since)
    row = connection.execute(query.where(*mine).order_by(holds.c.skipped_at.desc()).limit(1)).mappings().first()
    return HeldItem(**row) if row else None

"""Queries on what each reviewer has answered, holds on screen, or has skipped."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, delete, func, insert, select, update

from registry.store.batches import CONFLICT, OPEN, WAITING, Batch, BatchItem
from registry.store.database import upsert
from registry.store.tables.review import batches, decisions, holds, items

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
    """An item with one reviewer's hold on it. The three fields are None if they have none."""

    note: str | None
    skipped: bool | None
    until: float | None  # When the hold lapses, or when the item was skipped.


def _decisions() -> Select[*tuple[Any, ...]]:
    query = select(decisions, batches.c.title, batches.c.taxonomy).join(items, items.c.id == decisions.c.item)
    return query.join(batches, batches.c.id == items.c.batch)


def _read(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[Decision]:
    return [Decision(**row) for row in connection.execute(query).mappings()]


def decisions_on(connection: Connection, item: int) -> list[Decision]:
    """The earliest first."""
    return _read(connection, _decisions().where(decisions.c.item == item).order_by(decisions.c.id))


def settled_decisions(connection: Connection, domain: str) -> list[Decision]:
    """The answers given on this name, except those that another reviewer may yet have to give blind."""
    return _read(connection, _decisions().where(decisions.c.domain == domain, items.c.state.not_in(WAITING)))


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


def count_answer_pairs(connection: Connection, taxonomy: str) -> Counter[tuple[int, str, str, str, str]]:
    """Count the items that two people answered blind, by batch, the two reviewers and their two answers."""
    one, other = decisions.alias("one"), decisions.alias("other")
    # Only an item's first two answers count: a third may have come late, or have seen them.
    earlier = select(func.count()).where(decisions.c.item == other.c.item, decisions.c.id < other.c.id)
    columns = (items.c.batch, one.c.reviewer, other.c.reviewer, one.c.answer, other.c.answer)
    query = (
        select(*columns, func.count())
        .join_from(one, other, and_(other.c.item == one.c.item, other.c.id > one.c.id))
        .join(items, items.c.id == one.c.item)
        .join(batches, batches.c.id == items.c.batch)
        .where(batches.c.taxonomy == taxonomy, batches.c.readers == 2)
        .where(one.c.blind, other.c.blind, earlier.scalar_subquery() == 1)
        .group_by(*columns)
    )
    return Counter({(batch, a, b, said, also): n for batch, a, b, said, also, n in connection.execute(query)})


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
        select(items, *_mine.c["note", "skipped", "until"])
        .outerjoin_from(items, _mine, and_(_mine.c.item == items.c.id, _mine.c.reviewer == reviewer))
        .where(_needs(reviewer, batch, state), _has_room(reviewer, batch, state, now))
        .limit(1)
    )
    for choice in (
        query.where(~_mine.c.skipped).order_by(_mine.c.until.desc()),
        query.where(_mine.c.item.is_(None)).order_by(items.c.id),
        query.where(_mine.c.skipped).order_by(_mine.c.until, items.c.id),
    ):
        if row := connection.execute(choice).mappings().first():
            return HeldItem(**row)
    return None


def save_hold(connection: Connection, item: BatchItem, reviewer: str, until: float, note: str | None) -> None:
    """Hold an item for a reviewer, in place of any other that they hold in its batch."""
    others = select(items.c.id).where(items.c.id == holds.c.item, items.c.batch == item.batch).exists()
    connection.execute(delete(holds).where(holds.c.reviewer == reviewer, ~holds.c.skipped, others))
    held = {"item": item.id, "reviewer": reviewer, "domain": item.domain, "note": note}
    upsert(connection, holds, [{**held, "until": until, "skipped": False}])


def skip(connection: Connection, item: BatchItem, reviewer: str, now: float, note: str | None) -> None:
    """Turn the reviewer's hold into a skip, so that others can have the item at once."""
    mine = update(holds).where(holds.c.item == item.id, holds.c.reviewer == reviewer)
    connection.execute(mine.values(skipped=True, until=now, note=note))


def last_skip(connection: Connection, batch: int, reviewer: str) -> HeldItem | None:
    """The item that the reviewer skipped last, among those that still wait."""
    query = select(items, *holds.c["note", "skipped", "until"]).join_from(items, holds, holds.c.item == items.c.id)
    mine = (items.c.batch == batch, items.c.state.in_(WAITING), holds.c.reviewer == reviewer, holds.c.skipped)
    row = connection.execute(query.where(*mine).order_by(holds.c.until.desc()).limit(1)).mappings().first()
    return HeldItem(**row) if row else None

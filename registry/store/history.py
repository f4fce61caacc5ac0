"""Read the history of changes between two nights."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection, case, exists, func, select

from registry.store.tables.records import history, records

_row = history.c


class HistoryRow(NamedTuple):
    domain: str
    night: int
    cause: str
    status: str | None
    category: str | None
    listed_since: int | None  # Of the domain's record.


def has_history_after(connection: Connection, night: int) -> bool:
    return bool(connection.scalar(select(exists().where(_row.night > night))))


def read_changed(connection: Connection, start: int, end: int) -> Iterator[list[HistoryRow]]:
    """The history up to night `end` of each domain that changed after night `start`."""
    changed = select(_row.domain).where(_row.night.between(start + 1, end)).correlate(None)
    query = (
        select(*_row[HistoryRow._fields[:-1]], records.c.listed_since)
        .outerjoin(records, records.c.domain == _row.domain)
        .where(_row.domain.in_(changed), _row.night <= end)
        .order_by(_row.domain, _row.id)
    )
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        yield from (list(steps) for _, steps in groupby(map(HistoryRow._make, rows), attrgetter("domain")))


def count_new_names(connection: Connection, start: int, end: int) -> int:
    """The names first listed after night `start` and up to night `end`. Those not yet reached have no history."""
    joined = connection.scalar(select(func.count()).where(records.c.listed_since.between(start + 1, end))) or 0
    return joined + _new_then_anew(connection, start, end) - _anew_since(connection, start, end)


def _anew_since(connection: Connection, start: int, end: int) -> int:
    """Count the names registered anew, which resets `listed_since` though they are not new to the list."""
    renewed = exists().where(records.c.domain == _row.domain, records.c.listed_since == _row.night)
    query = select(func.count()).where(_row.night.between(start + 1, end), _row.cause == "anew", renewed)
    return connection.scalar(query) or 0


def _new_then_anew(connection: Connection, start: int, end: int) -> int:
    """Count the new names that were later registered anew. The start of their history stands for `listed_since`."""
    renewed = select(_row.domain).where(_row.night > start, _row.cause == "anew").correlate(None)
    first, first_anew = func.min(_row.night), func.min(case((_row.cause == "anew", _row.night)))
    names = select(_row.domain).where(_row.domain.in_(renewed)).group_by(_row.domain)
    names = names.having(first.between(start + 1, end), first < first_anew)
    return connection.scalar(select(func.count()).select_from(names.subquery())) or 0

"""Stream the rows that an export writes, in order of domain."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

from registry.core.record_filter import RecordFilter
from registry.store.filters import conditions_of, view_of
from registry.store.records import current, read_rows
from registry.store.tables.records import history

COLUMNS = frozenset(current.c.keys())


def read_whole(connection: Connection, wanted: RecordFilter) -> Iterator[Any]:
    """Rows that `packing.unpack` makes records of."""
    return read_rows(connection, *_conditions(connection, wanted))


def read_columns(connection: Connection, wanted: RecordFilter, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Some of `COLUMNS` alone, which is several times quicker."""
    return _stream(connection, current, names, _conditions(connection, wanted))


def read_as_of(
    connection: Connection, night: int, wanted: RecordFilter, names: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Each domain's last row of history up to a night. Only the filter's statuses and categories apply."""
    last = select(func.max(history.c.id)).where(history.c.night <= night).group_by(history.c.domain)
    among = {"status": wanted.statuses, "category": wanted.categories}
    conditions = [history.c[name].in_(values) for name, values in among.items() if values]
    then = [history.c.id.in_(last.correlate(None)), history.c.status.is_not(None)]
    return _stream(connection, history, names, [*then, *conditions])


def _conditions(connection: Connection, wanted: RecordFilter) -> list[ColumnElement[bool]]:
    """The filter on `current`, whatever its taxonomy."""
    view, conditions = view_of(wanted), conditions_of(connection, wanted)
    if conditions and view is not current:
        return [current.c.domain.in_(select(view.c.domain).where(*conditions))]
    return conditions


def _stream(
    connection: Connection, table: FromClause, names: Sequence[str], conditions: Sequence[ColumnElement[bool]]
) -> Iterator[dict[str, Any]]:
    query = select(*(table.c[name] for name in names)).where(*conditions).order_by(table.c.domain)
    with connection.execute(query.execution_options(yield_per=2000)) as rows:
        yield from (dict(zip(names, row, strict=True)) for row in rows)

"""Count the listed names that no night has reached, and the reached ones that stand for them.

A night resolves such names in random order, and visits each address's in that order. So among the names that were
first listed on one night (a cohort) and share an address, those reached are a random sample.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Subquery, and_, case, func, literal, or_, select, update

from crawler.core.status import Reason
from registry.core.record import NIGHT
from registry.store.dimensions import is_reached
from registry.store.records import current
from registry.store.tables.nights import work
from registry.store.tables.records import records
from registry.store.tally import Columns

FINISHED = ""  # Stands for every address at which no name waits.
_record = records.c
_is_waiting = and_(_record.listed, or_(_record.source != NIGHT, _record.reason == Reason.NOT_REACHED.value))
_waiting = (
    select(
        func.coalesce(func.nullif(work.c.address, ""), case((_record.source == NIGHT, _record.address))).label("host"),
        func.coalesce(_record.listed_since, 0).label("cohort"),
        (func.coalesce(work.c.tries, 0) > 0).label("tried"),
    )
    .select_from(records.outerjoin(work, work.c.domain == _record.domain))
    .where(_is_waiting)
    .subquery("waiting")
)


class SamplingCell(NamedTuple):
    """Names that had the same chance of being reached."""

    address: str | None  # None for names that have none, or were never resolved.
    cohort: int  # The night that first listed them, or 0 for any of whose names none waits.


class WaitingNames(NamedTuple):
    untried: Counter[SamplingCell]
    tried: Counter[SamplingCell]  # They failed, and wait for another try in an unfinished night.

    @property
    def cohorts(self) -> list[int]:
        return sorted({cell.cohort for cell in (*self.untried, *self.tried)})


def count_waiting(connection: Connection) -> WaitingNames:
    found = WaitingNames(Counter(), Counter())
    query = select(_waiting.c.host, _waiting.c.cohort, _waiting.c.tried, func.count()).group_by(*_waiting.c)
    for address, cohort, tried, names in connection.execute(query):
        (found.tried if tried else found.untried)[SamplingCell(address, cohort)] = names
    return found


def _with_cells(waiting: WaitingNames, view: Subquery, columns: Columns) -> tuple[Select[*tuple[Any, ...]], Columns]:
    """A query of the reached names' cells and these columns, and what to group it by."""
    if not waiting.cohorts:
        return select(literal(FINISHED), literal(0), *columns).select_from(view).where(is_reached(view)), columns
    hosts = select(_waiting.c.host).distinct().subquery("hosts")
    keys = [
        case((view.c.address.is_not(None), func.coalesce(hosts.c.host, FINISHED))),
        case((view.c.listed_since.in_(waiting.cohorts), view.c.listed_since), else_=0),
        *columns,
    ]
    joined = view.outerjoin(hosts, hosts.c.host == view.c.address)
    return select(*keys).select_from(joined).where(is_reached(view)), keys


def count_reached(
    connection: Connection,
    waiting: WaitingNames,
    columns: Columns = (),
    view: Subquery = current,
    sums: Columns = (),
) -> Iterator[tuple[SamplingCell, tuple[Any, ...], int]]:
    """The number of reached names in each cell that have each combination of the columns' values.

    The totals of the columns in `sums` follow those values.
    """
    query, keys = _with_cells(waiting, view, columns)
    query = query.add_columns(*map(func.sum, sums), func.count()).group_by(*keys)
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        yield from ((SamplingCell(row[0], row[1]), row[2:-1], row[-1]) for row in rows)


def read_reached(
    connection: Connection, waiting: WaitingNames, columns: Columns, where: ColumnElement[bool], view: Subquery
) -> Iterator[tuple[SamplingCell, tuple[Any, ...]]]:
    """The cell and the columns' values of each reached name, in the order of the names."""
    query = _with_cells(waiting, view, columns)[0].where(where).order_by(view.c.domain)
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        yield from ((SamplingCell(row[0], row[1]), row[2:]) for row in rows)


def keep_waiting_addresses(connection: Connection) -> None:
    """Copy the addresses of names never reached to their records, before a new night empties the work table."""
    resolved = and_(work.c.domain == _record.domain, work.c.address != "")
    never_reached = and_(_record.source == NIGHT, _record.reason == Reason.NOT_REACHED.value)
    connection.execute(update(records).where(never_reached, resolved).values(address=work.c.address))

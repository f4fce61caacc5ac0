"""Count the nights' records by any columns, in one scan."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, func, select

from crawler.core.status import Status
from registry.core.record import NIGHT
from registry.store.records import current

Tally = Counter[tuple[Any, ...]]
Columns = Sequence[ColumnElement[Any]]

NONE = "none"  # The key under which records with no value are counted.
ACTIVE = and_(current.c.listed, current.c.source == NIGHT, current.c.status == Status.ACTIVE.value)
# A site with a caveat is counted under that, and not under the classifiers' guess.
CATEGORY = func.coalesce(current.c.caveat, current.c.category)
SECTOR = func.coalesce(current.c.caveat, current.c.sector)
_BATCH = 10_000


def tally(connection: Connection, columns: Columns, where: ColumnElement[bool]) -> Tally:
    query = select(*columns, func.count()).where(where).group_by(*columns)
    with connection.execute(query.execution_options(yield_per=_BATCH)) as rows:
        return Counter({row[:-1]: row[-1] for row in rows})


def tally_of(connection: Connection, columns: Columns, domains: Collection[str]) -> Tally:
    ordered, counts = sorted(domains), Tally()
    for start in range(0, len(ordered), _BATCH):
        counts.update(tally(connection, columns, current.c.domain.in_(ordered[start : start + _BATCH])))
    return counts


def tally_active(connection: Connection, columns: Columns, merged: Collection[str]) -> Tally:
    """The active names, less those that are merged into another. Few are, so subtracting them is the quick way."""
    counts = tally(connection, columns, ACTIVE)
    counts -= tally_of(connection, columns, merged)
    return counts


def share(count: float | None, of: float | None) -> float | None:
    return round(count / of, 6) if count is not None and of else None

"""The counts behind the funnel, the ages, the categories, the sectors and the versions, from one scan."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, Subquery

from crawler.core.clock import DAY, seconds_of
from registry.store.night_summaries import NightSummary
from registry.store.tally import CensusCell, count_census

K = TypeVar("K", bound=Hashable)


class Cells(Counter[CensusCell]):
    """Counts of records, to filter and to sum by any key."""

    def where(self, test: Callable[[CensusCell], object]) -> "Cells":
        return Cells({cell: count for cell, count in self.items() if test(cell)})

    def by(self, key: Callable[[CensusCell], K]) -> Counter[K]:
        counts = Counter[K]()
        for cell, count in self.items():
            counts[key(cell)] += count
        return counts


class Census(NamedTuple):
    names: Cells  # Every current record.
    units: Cells  # The active ones that are not aliases of another.


def take_census(connection: Connection, night: NightSummary | None, aliases: Collection[str], view: Subquery) -> Census:
    names, merged = count_census(connection, seconds_of(night.started_at) if night else 100 * DAY, aliases, view)
    return Census(Cells(names), Cells(names - merged).where(lambda cell: cell.active))

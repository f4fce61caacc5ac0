"""The one scan behind the funnel, the ages, the categories, the sectors and the versions."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, case

from crawler.core.clock import DAY, seconds_of, stamp
from crawler.core.status import Reason, Status
from registry.core.record import ARCHIVE
from registry.store.records import current
from registry.store.tally import tally, tally_of

AGE_DAYS = (0, 7, 30, 90)  # Before the night began.
K = TypeVar("K", bound=Hashable)


class Cell(NamedTuple):
    listed: bool
    source: str
    status: str
    reason: str
    category: str | None
    sector: str | None
    caveat: str | None
    further_categories: str | None
    version: str | None
    agreement: bool | None
    labelled: bool
    standing: bool  # An old answer, kept while the name could not be seen.
    seen_age: int  # An index into AGE_DAYS, or its length for older.
    read_age: int

    @property
    def reached(self) -> bool:
        return self.listed and self.source != ARCHIVE and self.reason != Reason.NOT_REACHED

    @property
    def told(self) -> bool:
        return self.reached and self.status != Status.UNSEEN

    @property
    def active(self) -> bool:
        return self.reached and self.status == Status.ACTIVE


class Cells(Counter[Cell]):
    def where(self, test: Callable[[Cell], object]) -> "Cells":
        return Cells({cell: count for cell, count in self.items() if test(cell)})

    def by(self, key: Callable[[Cell], K]) -> Counter[K]:
        counts = Counter[K]()
        for cell, count in self.items():
            counts[key(cell)] += count
        return counts


class Census(NamedTuple):
    names: Cells  # Every current record.
    units: Cells  # The active ones that are not merged into another.


def take_census(connection: Connection, night: Row[Any] | None, merged: Collection[str]) -> Census:
    began, name = seconds_of(night.started_at) if night else 100 * DAY, current.c
    columns = [
        *(name[field] for field in Cell._fields[:-4]),
        name.label.is_not(None),
        name.unseen_nights > 0,
        _age(name.seen_at, began),
        _age(name.read_at, began),
    ]
    names = tally(connection, columns, name.domain.is_not(None))
    units = names - tally_of(connection, columns, merged)
    return Census(
        Cells({Cell(*key): count for key, count in names.items()}),
        Cells({Cell(*key): count for key, count in units.items()}).where(lambda cell: cell.active),
    )


def _age(time: ColumnElement[Any], began: float) -> ColumnElement[int]:
    bands = ((time >= stamp(began - days * DAY), index) for index, days in enumerate(AGE_DAYS))
    return case(*bands, else_=len(AGE_DAYS))

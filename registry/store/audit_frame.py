"""Read the names that an audit samples from, each in a stratum by the machine's answer and score."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, case, func

from classify.taxonomy import NON_AGRIFOOD
from crawler.core.status import Reason, Status
from registry.store.dimensions import DIMENSIONS, is_active
from registry.store.reach import SamplingCell, WaitingNames, count_reached, read_reached
from registry.store.records import current
from registry.store.tables.records import records
from registry.store.tally import tally, tally_of

SURE = 0.8
SCORE_BANDS = (0.01, 0.05, 0.2)
PARKED, UNREAD = "parked", "little or unreadable text"
_view = records.select().subquery("machine")
_name = _view.c

# A forward to a platform was never followed, so a reviewer would have nothing to judge.
_IN_FRAME = and_(_name.status.in_([Status.ACTIVE.value, Status.PARKED.value]), _name.reason != Reason.PLATFORM.value)
_STRATUM: ColumnElement[str] = case(
    (~_IN_FRAME, None),
    (_name.status == Status.PARKED.value, PARKED),
    (and_(_name.category != NON_AGRIFOOD, _name.confidence >= SURE), _name.category + ", sure"),
    (_name.category != NON_AGRIFOOD, _name.category + ", unsure"),
    (_name.caveat.is_not(None), UNREAD),
    *((_name.agrifood_score < top, f"{NON_AGRIFOOD}, score under {top}") for top in SCORE_BANDS),
    else_=f"{NON_AGRIFOOD}, score from {SCORE_BANDS[-1]}",
)


class FrameCount(NamedTuple):
    cell: SamplingCell
    names: int
    stratum: str | None  # None for the reached names that an audit leaves out.
    category: str | None
    confidence: float  # The sum.
    score: float  # The sum of the chances of being in any category but the default.


def count_frame(connection: Connection, waiting: WaitingNames) -> list[FrameCount]:
    sums = [func.coalesce(column, 0.0) for column in (_name.confidence, _name.agrifood_score)]
    found = count_reached(connection, waiting, (_STRATUM, _name.category), _view, sums)
    return [FrameCount(cell, names, *values) for cell, values, names in found]


def read_frame(connection: Connection, waiting: WaitingNames) -> Iterator[tuple[str, str, SamplingCell]]:
    """Each name with its stratum and its cell, in the order of the names."""
    found = read_reached(connection, waiting, (_name.domain, _STRATUM), _IN_FRAME, _view)
    return ((domain, stratum, cell) for cell, (domain, stratum) in found)


class CountedClass(NamedTuple):
    category: str | None
    sector: str | None
    version: str | None


def count_classes(connection: Connection, aliases: Collection[Collection[str]]) -> list[Counter[CountedClass]]:
    """The active names as a report counts them, once without each set of aliases."""
    columns = [DIMENSIONS["category"].column(current), DIMENSIONS["sector"].column(current), current.c.version]
    names = tally(connection, columns, is_active())
    units = (names - tally_of(connection, columns, merged) for merged in aliases)
    return [Counter({CountedClass(*key): count for key, count in counts.items()}) for counts in units]

"""Read the names that an audit samples from, each in a stratum by the machine's answer and score."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Subquery, and_, case, func

from classify.taxonomy import DEFAULT_TAXONOMY, Taxonomy
from crawler.core.status import Reason, Status
from registry.core.report_request import NONE
from registry.store.dimensions import DIMENSIONS, is_active
from registry.store.reach import SamplingCell, WaitingNames, count_reached, read_reached
from registry.store.records import current_in
from registry.store.tables.records import records
from registry.store.tally import tally, tally_of

SURE = 0.8
SCORE_BANDS = (0.01, 0.05, 0.2)
UNSCORED = 0.05  # The score that a plan assumes of a site that has none.
PARKED, UNREAD = "parked", "little or unreadable text"
_machine = records.select().subquery("machine")


class _Columns(NamedTuple):
    view: Subquery
    in_frame: ColumnElement[bool]
    stratum: ColumnElement[str]
    score: ColumnElement[float]  # The chance of being in any category but the default.


def _columns(taxonomy: Taxonomy) -> _Columns:
    """The default taxonomy's strata go by the machine alone. A topic's are sharper for the labels that taught it."""
    view = _machine if taxonomy.id == DEFAULT_TAXONOMY else current_in(taxonomy.id)
    name, negative = view.c, taxonomy.default or NONE
    is_positive = name.category != negative
    score = name.agrifood_score if view is _machine else case((is_positive, name.confidence), else_=1 - name.confidence)
    # A forward to a platform was never followed, so a reviewer would have nothing to judge.
    in_frame = and_(name.status.in_([Status.ACTIVE.value, Status.PARKED.value]), name.reason != Reason.PLATFORM.value)
    stratum = case(
        (~in_frame, None),
        (name.status == Status.PARKED.value, PARKED),
        (and_(is_positive, name.confidence >= SURE), name.category + ", sure"),
        (is_positive, name.category + ", unsure"),
        (name.caveat.is_not(None), UNREAD),
        *((score < top, f"{negative}, score under {top}") for top in SCORE_BANDS),
        else_=f"{negative}, score from {SCORE_BANDS[-1]}",
    )
    return _Columns(
        view, in_frame, stratum, func.coalesce(score, case((name.status == Status.ACTIVE.value, UNSCORED), else_=0.0))
    )


class FrameCount(NamedTuple):
    cell: SamplingCell
    names: int
    stratum: str | None  # None for the reached names that an audit leaves out.
    category: str | None
    confidence: float  # The sum.
    score: float  # The sum of the chances of being in any category but the default.


def count_frame(connection: Connection, taxonomy: Taxonomy, waiting: WaitingNames) -> list[FrameCount]:
    view, _, stratum, score = _columns(taxonomy)
    sums = func.coalesce(view.c.confidence, 0.0), score
    found = count_reached(connection, waiting, (stratum, view.c.category), view, sums)
    return [FrameCount(cell, names, *values) for cell, values, names in found]


def read_frame(
    connection: Connection, taxonomy: Taxonomy, waiting: WaitingNames
) -> Iterator[tuple[str, str, SamplingCell]]:
    """Each name with its stratum and its cell, in the order of the names."""
    view, in_frame, stratum, _ = _columns(taxonomy)
    found = read_reached(connection, waiting, (view.c.domain, stratum), in_frame, view)
    return ((domain, name, cell) for cell, (domain, name) in found)


class CountedClass(NamedTuple):
    category: str | None
    sector: str | None
    version: str | None


def count_classes(
    connection: Connection, taxonomy: str, aliases: Collection[Collection[str]]
) -> list[Counter[CountedClass]]:
    """The active names as a report counts them, once without each set of aliases."""
    view = current_in(taxonomy)
    columns = [DIMENSIONS["category"].column(view), DIMENSIONS["sector"].column(view), view.c.version]
    names = tally(connection, columns, is_active(view))
    units = (names - tally_of(connection, columns, merged, view) for merged in aliases)
    return [Counter({CountedClass(*key): count for key, count in counts.items()}) for counts in units]

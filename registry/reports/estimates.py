"""Estimate the statuses and classes of the whole list, names not yet reached included."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable

from sqlalchemy import Connection, Subquery

from crawler.core.status import Status
from registry.audit.interval import DRAWS, Survey
from registry.audit.weights import SamplingWeights
from registry.reports.census import Census
from registry.reports.figures import EstimatedShare, ListEstimate
from registry.reports.shares import Classified
from registry.store.reach import FINISHED, SamplingCell, WaitingNames, count_reached, count_waiting
from registry.store.tally import ClassCell, class_columns


class ReachedNames:
    """The reached names by class, with the weights that make them stand for the whole list."""

    def __init__(self, connection: Connection, census: Census, view: Subquery) -> None:
        if any(cell.listed and not cell.reached for cell in census.names):
            waiting = count_waiting(connection)
            found = count_reached(connection, waiting, class_columns(view), view)
            self._counts = [(cell, ClassCell(*values), names) for cell, values, names in found]
        else:  # The census has all that is needed, which spares a scan.
            waiting = WaitingNames(Counter(), Counter())
            classes = census.names.where(lambda cell: cell.reached).by(lambda cell: cell.classes)
            self._counts = [(SamplingCell(FINISHED, 0), values, names) for values, names in classes.items()]
        reached = Counter[SamplingCell]()
        for cell, _, names in self._counts:
            reached[cell] += names
        self.weights = SamplingWeights(waiting, reached)

    def survey(self, answer: Callable[[ClassCell], Hashable]) -> Survey:
        counts = ((cell, answer(values), names) for cell, values, names in self._counts)
        return self.weights.survey(counts, tried=answer(ClassCell(Status.UNSEEN)))

    def by_class(self, made: Classified) -> Survey:
        """Each active name answers with its row of the table. The others answer None."""
        return self.survey(
            lambda cell: made.classes.row_of(made.class_of(cell)) if cell.status == Status.ACTIVE else None
        )


def estimate_list(
    reached: ReachedNames, categories: Classified, sectors: Classified, industries: Classified | None
) -> ListEstimate | None:
    """None until a name has been reached."""
    statuses, weights = reached.survey(lambda cell: cell.status), reached.weights
    if not statuses.samples:
        return None
    by_category, total = reached.by_class(categories), categories.table.total
    return ListEstimate(
        not_reached=weights.waiting.untried.total() + weights.waiting.tried.total(),
        unresolved=weights.unresolved,
        unsampled=round(weights.unsampled),
        statuses={status.value: estimated_share(statuses, {status.value}) for status in Status},
        categories=_rows(by_category, categories),
        total=estimated_share(by_category, total.parts, by_category.answers - {None}) if total else None,
        sectors=_rows(reached.by_class(sectors), sectors),
        industries=_rows(reached.by_class(industries), industries) if industries else {},
    )


def _rows(survey: Survey, made: Classified) -> dict[str, EstimatedShare]:
    active = survey.answers - {None}
    # An alias may be in a class that has no site of its own, and so no row.
    keys = [*made.classes.names, *sorted(map(str, active - made.classes.names.keys()))]
    return {key: estimated_share(survey, {key}, active) for key in keys}


def estimated_share(
    survey: Survey, hits: Collection[Hashable], among: Collection[Hashable] | None = None, draws: int = DRAWS // 2
) -> EstimatedShare:
    found = survey.estimate(hits, among, draws)
    return EstimatedShare(found.share, found.share_low, found.share_high, found.count, found.low, found.high)

"""Keep a night's totals for the trends."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

from sqlalchemy import Connection

from crawler.core.status import Status
from registry.audit.weights import SamplingWeights
from registry.core.report_request import NONE
from registry.store.dimensions import DIMENSIONS
from registry.store.reach import SamplingCell, count_reached, count_waiting
from registry.store.records import current
from registry.store.totals import COUNTED, ESTIMATED, Adopted, Totals, save_totals
from registry.store.uses import STANDARDS, UseCell, use_columns

K = TypeVar("K", bound=Hashable)


def keep_totals(connection: Connection, night: int) -> None:
    """Where names are unreached, the totals are weighted to stand for the whole list, as a report's estimate is.

    Plain counts would rise with the crawl's reach, and pass for a trend.
    """
    waiting = count_waiting(connection)
    columns = [current.c.status, *(DIMENSIONS[name].column(current) for name in ("category", "industry"))]
    by_class, reached = list(count_reached(connection, waiting, columns)), Counter[SamplingCell]()
    for cell, _, names in by_class:
        reached[cell] += names
    weights = SamplingWeights(waiting, reached)
    classes = weights.whole_list(by_class, tried=(Status.UNSEEN.value, None, None))
    by_use = count_reached(connection, waiting, use_columns(current))
    uses = weights.whole_list(((cell, UseCell(*values), names) for cell, values, names in by_use), tried=UseCell())
    active = {key: names for key, names in classes.items() if key[0] == Status.ACTIVE}
    not_reached, adoption = waiting.untried.total() + waiting.tried.total(), {}
    for key, standard in STANDARDS.items():
        adopted = [(standard.is_adopted(cell), names) for cell, names in uses.items()]
        if of := round(sum(names for answer, names in adopted if answer is not None)):
            adoption[key] = Adopted(round(sum(names for answer, names in adopted if answer)), of)
    totals = Totals(
        basis=ESTIMATED if not_reached else COUNTED,
        listed=reached.total() + not_reached,
        not_reached=not_reached,
        statuses=_summed(classes, lambda key: key[0]),
        categories=_summed(active, lambda key: key[1] or NONE),
        industries=_summed(active, lambda key: key[2] or NONE),
        uses=_summed(uses, lambda cell: cell.use),
        adoption=adoption,
    )
    save_totals(connection, night, totals)


def _summed(counts: Mapping[K, float], group_of: Callable[[K], str]) -> dict[str, int]:
    sums = dict[str, float]()
    for key, names in counts.items():
        sums[group_of(key)] = sums.get(group_of(key), 0) + names
    return {group: round(names) for group, names in sorted(sums.items())}

"""Plan an audit: how many labels a margin needs, and in which strata.

The guesses here affect an audit's precision, and not its truth.
"""

import heapq
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.audit.interval import Sampled, estimate
from registry.audit.strata import Frame, Stratum, coarser
from registry.store.audit_frame import PARKED

MAX_SIZE = 100_000
FEWEST = 4  # Labels in a stratum.
LEAST_MISSED = 0.002  # Of the names that look like the default, we expect at least this share not to be.
_TRIALS, _TRIAL_DRAWS = 21, 1000


@dataclass(frozen=True)
class Goal:
    """A number of labels, or a margin: half the 95% interval of the category's share, in percentage points."""

    size: int | None = None
    margin: float | None = None
    category: str | None = None  # None for all but the taxonomy's default, taken together.
    taxonomy: str = DEFAULT_TAXONOMY
    dictionaries: Path | None = None

    def __post_init__(self) -> None:
        if (self.size is None) == (self.margin is None):
            raise InputError("give either a size or a margin")
        if self.size is not None and not 0 < self.size <= MAX_SIZE:
            raise InputError(f"an audit has from 1 to {MAX_SIZE:,} labels")


@dataclass(frozen=True)
class AuditPlan:
    strata: list[Stratum]
    drawn: list[int]
    margin: float  # As expected, in percentage points.
    count_margin: int  # The same, in names.
    subject: str = ""  # The category, or the taxonomy, whose share has that margin.


def plan_audit(frame: Frame, goal: Goal) -> AuditPlan:
    if not (strata := frame.strata):
        raise InputError("there is nothing to audit: no listed name is active or parked")
    if goal.category is not None and goal.category not in (known := frame.taxonomy.categories):
        raise InputError(f"no category {goal.category[:60]!r}; there are {', '.join(known)}")
    category = None if goal.category == frame.taxonomy.default else goal.category  # One is the rest of the other.
    least = sum(min(FEWEST, stratum.reached) for stratum in coarser(frame, category or _largest(frame)))
    most = min(MAX_SIZE, sum(stratum.reached for stratum in strata))
    if goal.margin is None:
        if goal.size is None or goal.size < least:
            raise InputError(f"an audit of these records needs at least {least} labels, {FEWEST} a stratum")
        return _plan(frame, min(goal.size, most), category)
    best = _plan(frame, most, category)
    if best.margin > goal.margin:
        raise InputError(f"even {most:,} labels would leave a margin of {best.margin:.2g} points")
    while most > least * 1.02 and most > least:
        plan = _plan(frame, size := int((least * most) ** 0.5), category)
        if plan.margin <= goal.margin:
            best, most = plan, size
        else:
            least = size + 1
    return best


def _largest(frame: Frame) -> str | None:
    """Where every site has a category, all of them together have no margin, so a plan goes by the largest."""
    sizes = Counter[str | None]()
    for stratum in frame.strata if frame.taxonomy.exhaustive else ():
        sizes[stratum.category] += round(stratum.size) * stratum.is_positive
    return max(+sizes, key=sizes.__getitem__, default=None)


def _plan(frame: Frame, size: int, chosen: str | None) -> AuditPlan:
    fine, category = frame.strata, chosen or _largest(frame)
    # Fine strata are worth having only while their minimums take no more than half the labels.
    few = size < sum(s.reached for s in fine) and size < 2 * sum(min(FEWEST, s.reached) for s in fine)
    strata = coarser(frame, category) if few else list(fine)
    positive = sum(s.size for s in fine if s.is_positive)
    part = (1 + sum(s.size for s in fine if s.category == category)) / (1 + positive) if category else 1.0
    # A category that is counted as small may be one that is much missed: the paper's SVM found half the oil makers.
    missed = sum(s.size * max(s.score, LEAST_MISSED) for s in fine if not s.is_positive)
    part_of_missed = max(part, min(part * positive / (1 + missed), 0.5))
    rates = [_expected_rate(s, category, part if s.is_positive else part_of_missed) for s in strata]
    # With no category in mind, mistakes between two categories matter too.
    spreads = [
        max(rate * (1 - rate), 1 - stratum.confidence if stratum.is_positive and not chosen else 0)
        for stratum, rate in zip(strata, rates, strict=True)
    ]
    drawn = _allocate(strata, spreads, size)
    margins = _expected_margin(strata, rates, drawn, frame.weights.unsampled)
    return AuditPlan(strata, drawn, *margins, category or frame.taxonomy.id)


def _expected_rate(stratum: Stratum, category: str | None, part: float) -> float:
    """The share of the stratum that is truly of the category, which makes up this `part` of its positive sites."""
    if not stratum.is_positive:
        return max(stratum.score, LEAST_MISSED) * part
    if category is None:
        return min(stratum.score, 0.98)
    if stratum.category == category:
        return min(stratum.confidence, 0.97)
    return max(1 - stratum.confidence, 0.02) * part / 2


def _allocate(strata: Sequence[Stratum], spreads: Sequence[float], total: int) -> list[int]:
    """Each label goes where it narrows the interval most: Neyman's rule, plus the doubt in a stratum with no hit."""
    sizes, most = [stratum.size for stratum in strata], [stratum.reached for stratum in strata]

    def gain(index: int) -> tuple[float, int]:
        size, spread = sizes[index], spreads[index]
        now, then = ((size - n) * size * (spread / n + 1 / n**2) for n in (drawn[index], drawn[index] + 1))
        return then - now, index

    drawn = [min(FEWEST, size) for size in most]
    queue = sorted(gain(index) for index, size in enumerate(most) if drawn[index] < size)
    for _ in range(total - sum(drawn)):
        _, index = heapq.heappop(queue)
        drawn[index] += 1
        if drawn[index] < most[index]:
            heapq.heappush(queue, gain(index))
    return drawn


def _expected_margin(
    strata: Sequence[Stratum], rates: Sequence[float], drawn: Sequence[int], unsampled: float
) -> tuple[float, int]:
    """The mean margin of simulated audits, in points and in names."""
    random, found = np.random.default_rng(0), []
    for _ in range(_TRIALS):
        sampled = [
            Sampled(stratum.size, hits, 0, n - hits, stratum.variance)
            if stratum.name == PARKED
            else Sampled(stratum.size, hits, n - hits, 0, stratum.variance)
            for stratum, n, hits in zip(strata, drawn, random.binomial(drawn, rates).tolist(), strict=True)
        ]
        found.append(estimate(sampled, _TRIAL_DRAWS, unsampled=unsampled))
    return (
        statistics.fmean(50 * (one.share_high - one.share_low) for one in found),
        round(statistics.fmean((one.high - one.low) / 2 for one in found)),
    )

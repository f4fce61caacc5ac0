"""How many listed names each reached name stands for. docs/estimates.md gives the reasons."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from registry.store.reach import SamplingCell, WaitingNames

if TYPE_CHECKING:
    from registry.audit.interval import Survey

K = TypeVar("K", bound=Hashable)

SMALL_HOST = 50  # Names. Addresses up to this size stand for those on which no name was reached.
OWN_SAMPLES, FEWEST_IN_OWN_SAMPLE = 8, 30  # The fullest addresses are strata of their own. The rest pool by weight.


class Weight(NamedTuple):
    sampled: float  # The names of which it is a random sample, itself included.
    guessed: float  # The names with no sample of their own that are taken to be like it.

    @property
    def total(self) -> float:
        return self.sampled + self.guessed


class SamplingWeights:
    """The inverse of the chance that a name was resolved, times that of the chance that it was then visited."""

    def __init__(self, waiting: WaitingNames, reached: Mapping[SamplingCell, int]) -> None:
        self.waiting = waiting
        self._reached = Counter(reached) + waiting.tried
        self._queued = Counter({cell: names for cell, names in waiting.untried.items() if cell.address})
        unresolved = Counter({cell.cohort: names for cell, names in waiting.untried.items() if not cell.address})
        resolved = Counter[int]()
        for cell, names in (self._reached + self._queued).items():
            resolved[cell.cohort] += names
        self._per_resolved = {cohort: 1 + unresolved[cohort] / names for cohort, names in resolved.items()}
        self._sampled = {
            cell: self._per_resolved[cell.cohort] * (1 + self._queued[cell] / names)
            for cell, names in self._reached.items()
        }
        no_visit = {
            cell: names * self._per_resolved[cell.cohort]
            for cell, names in self._queued.items()
            if cell not in self._reached
        }
        no_answer = sum(names for cohort, names in unresolved.items() if cohort not in resolved)
        self.unresolved = unresolved.total()
        self.unsampled = sum(no_visit.values()) + no_answer  # The names of which no sample was reached.
        self._guessed = self._guesses(no_visit, no_answer)
        fullest = (cell for cell, _ in self._queued.most_common() if self._reached[cell] >= FEWEST_IN_OWN_SAMPLE)
        self._own_samples = set(list(fullest)[:OWN_SAMPLES])

    def _guesses(self, no_visit: Mapping[SamplingCell, float], no_answer: int) -> dict[SamplingCell, float]:
        """Spread names with no sample over the reached names of their address, else of small hosts, else of all."""
        at_address: dict[str | None, list[SamplingCell]] = defaultdict(list)
        for cell in self._reached:
            at_address[cell.address].append(cell)
        hosted = [cell for cell in self._reached if cell.address is not None]
        small = [c for c in hosted if not self._queued[c] or self._queued[c] + self._reached[c] <= SMALL_HOST]
        guessed: dict[SamplingCell, float] = defaultdict(float)

        def spread(names: float, cells: Iterable[SamplingCell]) -> None:
            now = {cell: self._sampled[cell] + guessed[cell] for cell in cells}
            total = sum(weight * self._reached[cell] for cell, weight in now.items())
            for cell, weight in now.items():
                guessed[cell] += names * weight / total

        for cell, names in no_visit.items():
            spread(names, at_address.get(cell.address, ()))
        elsewhere = sum(names for cell, names in no_visit.items() if cell.address not in at_address)
        spread(elsewhere, small or hosted or self._reached)
        spread(no_answer, self._reached)
        return guessed

    def of(self, cell: SamplingCell) -> Weight:
        return Weight(self._sampled[cell], self._guessed.get(cell, 0.0))

    def whole_list(self, counts: Iterable[tuple[SamplingCell, K, int]], tried: K) -> dict[K, float]:
        """The listed names with each answer, as `survey` would estimate them, with no interval."""
        totals = defaultdict[K, float](float)
        for cell, answer, names in (*counts, *((cell, tried, names) for cell, names in self.waiting.tried.items())):
            totals[answer] += names * self.of(cell).total
        return totals

    def survey(self, counts: Iterable[tuple[SamplingCell, Hashable, int]], tried: Hashable) -> "Survey":
        """The whole list, from how many reached names of each cell gave each answer.

        Names that have failed once in an unfinished night count as the answer `tried`.
        """
        from registry.audit.interval import Sample, Survey  # A night needs only the weights, and so no NumPy.

        samples: dict[Hashable, Sample] = defaultdict(Sample)
        for cell, answer, names in (*counts, *((cell, tried, names) for cell, names in self.waiting.tried.items())):
            weight = self.of(cell)
            sample = samples[cell if cell in self._own_samples else weight_class(weight.sampled)]
            sample.add(answer, names, weight.sampled, weight.guessed)
            # How many names an address has is itself estimated, from those that were resolved.
            sample.variance += names * weight.sampled * (self._per_resolved[cell.cohort] - 1)
        return Survey(list(samples.values()), self.unsampled, is_whole_list=True)


def weight_class(weight: float) -> int:
    """Weights in one class differ by less than a half. A name that stands for itself alone has a class of its own."""
    return -1 if weight <= 1 else round(2 * math.log2(weight))

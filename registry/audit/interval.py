"""Estimate a count and its share from a stratified sample, with intervals that hold for rare categories.

The estimate is Horvitz and Thompson's. The usual interval, from the sample's variance, takes a stratum with no hit to
hold none, and so misses the truth when that stratum is large. Here the unsampled names of each stratum are drawn many
times from its answers (a finite population's Bayesian bootstrap). Half the draws have one more hit in the stratum where
that weighs most, and half one more miss. For one stratum of a large population this is the exact mid-p interval.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

DRAWS = 8000
LIMITS = (0.025, 0.975)
_HIT, _MISS = 0, 1
Floats = NDArray[np.float64]


class Sampled(NamedTuple):
    """A stratum, and its answers to one question."""

    size: float
    hits: float
    misses: float
    outside: float = 0  # Answers that are in no share's denominator.
    variance: float = 0  # Of `size`, where that is an estimate too.


class Estimate(msgspec.Struct):
    """A count and a share, each with its 95% interval."""

    count: int
    low: int
    high: int
    share: float
    share_low: float
    share_high: float


@dataclass
class Sample:
    """A stratum's answers, each with the number of names that it stands for."""

    answers: int = 0
    size: float = 0
    variance: float = 0  # Of `size`, where that is an estimate too.
    names: dict[Hashable, float] = field(default_factory=lambda: defaultdict(float))
    guessed: dict[Hashable, float] = field(default_factory=lambda: defaultdict(float))  # Further ones, by a guess.

    def add(self, answer: Hashable, times: int, weight: float, guessed: float = 0) -> None:
        self.answers += times
        self.size += times * weight
        self.names[answer] += times * weight
        self.guessed[answer] += times * guessed


@dataclass(frozen=True)
class Survey:
    """The samples of a population, which can estimate the count of any set of answers."""

    samples: Sequence[Sample]
    unsampled: float = 0  # Names of which no sample was taken. The intervals let them have any answer.
    is_whole_list: bool = False  # The sizes then add up to a known number, even where each is an estimate.

    @property
    def answers(self) -> set[Hashable]:
        return {answer for sample in self.samples for answer in sample.names}

    def estimate(
        self, hits: Collection[Hashable], among: Collection[Hashable] | None = None, draws: int = DRAWS
    ) -> Estimate:
        """The names with an answer in `hits`, and their share of those with an answer in `among`, or of all."""

        def split(names: Mapping[Hashable, float]) -> tuple[float, float]:
            hit = sum(names.get(answer, 0) for answer in hits)
            of = sum(names.values()) if among is None else sum(names.get(answer, 0) for answer in among)
            return hit, max(of - hit, 0)

        strata = []
        for sample in self.samples:
            hit, miss = (round(names * sample.answers / sample.size, 9) for names in split(sample.names))
            outside = max(round(sample.answers - hit - miss, 6), 0)
            strata.append(Sampled(sample.size, hit, miss, outside, sample.variance))
        guessed = np.sum([split(sample.guessed) for sample in self.samples], axis=0)
        return estimate(strata, draws, unsampled=self.unsampled, guessed=guessed, is_whole_list=self.is_whole_list)


def estimate(
    strata: Sequence[Sampled],
    draws: int = DRAWS,
    *,
    unsampled: float = 0,
    guessed: Floats | float = 0,
    is_whole_list: bool = False,
) -> Estimate:
    """Each stratum has at least one answer. `guessed` are the hits and misses expected among the `unsampled` names."""
    table = np.array(strata, dtype=np.float64)
    sizes, answers, variances = table[:, 0], table[:, 1:4], table[:, 4]
    count, rest = (answers * (sizes / answers.sum(axis=1))[:, None]).sum(axis=0)[:2] + guessed
    share = count / max(count + rest, 1)
    random = np.random.default_rng(0)
    outstanding = np.maximum(sizes - answers.sum(axis=1), 0)
    halves = [_draw_sizes(outstanding, variances, is_whole_list, draws // 2, random) for _ in (_HIT, _MISS)]
    totals = np.concatenate([_draw(answers, rests, extra, random) for extra, rests in enumerate(halves)])
    hits, of = totals[:, _HIT], np.maximum(totals[:, _HIT] + totals[:, _MISS] + unsampled, 1)
    low, least = np.quantile([hits, hits / of], LIMITS[0], axis=1)
    high, most = np.quantile([hits + unsampled, (hits + unsampled) / of], LIMITS[1], axis=1)
    return Estimate(
        *(round(float(value)) for value in (count, min(low, count), max(high, count))),
        *(round(float(value), 6) for value in (share, min(least, share), max(most, share))),
    )


def _draw_sizes(
    sizes: Floats, variances: Floats, fixed_total: bool, draws: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """The number of each stratum's names that are not in the sample: a row a stratum, and a column a draw."""
    drawn = np.tile(sizes[:, None], draws)
    for index in np.flatnonzero(sizes * variances):
        scale = variances[index] / sizes[index]
        drawn[index] = random.gamma(sizes[index] / scale, scale, draws) + 1e-12
    if fixed_total and sizes.any():
        drawn *= sizes.sum() / drawn.sum(axis=0)
    # Rounding the running sum keeps the total.
    return np.asarray(np.diff(np.rint(drawn.cumsum(axis=0)), axis=0, prepend=0), dtype=np.int64)


def _draw(answers: Floats, unsampled: NDArray[np.int64], extra: int, random: np.random.Generator) -> Floats:
    """The population's totals in each draw, with one `extra` answer imagined."""
    sampled, draws = answers.sum(axis=1), unsampled.shape[1]
    # A miss takes nothing from a stratum with no hit, such as the parked names.
    rates = answers[:, _HIT] / sampled
    heaviest = np.argmax(unsampled.mean(axis=1) * (1 - rates if extra == _HIT else rates) / (sampled + 1))
    # The plain bootstrap's variance has n + 1 where the unbiased one has n - 1.
    weights = answers * np.maximum(1 - 2 / sampled, 0.1)[:, None]
    weights[heaviest] = answers[heaviest]
    weights[heaviest, extra] += 1
    totals = np.tile(answers.sum(axis=0), (draws, 1))
    for rest, weight in zip(unsampled, weights, strict=True):
        seen = np.flatnonzero(weight)
        if len(seen) == 1:
            totals[:, seen[0]] += rest
        elif rest.any():
            totals[:, seen] += random.multinomial(rest, random.dirichlet(weight[seen], draws))
    return totals

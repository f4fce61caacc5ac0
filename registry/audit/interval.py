"""Estimate a count and its share from a stratified sample, with intervals that hold for rare categories.

The estimate is Horvitz and Thompson's. The usual interval, from the sample's variance, takes a stratum with no hit to
hold none, and so misses the truth when that stratum is large. Here the unsampled names of each stratum are drawn many
times from its answers (a finite population's Bayesian bootstrap). Half the draws have one more hit in the stratum where
that weighs most, and half one more miss. For one stratum of a large population this is the exact mid-p interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS = 8000
LIMITS = (0.025, 0.975)
_HIT, _MISS = 0, 1


class Sampled(NamedTuple):
    size: int
    hits: int
    misses: int
    outside: int = 0  # Answers that are in no share's denominator.


@dataclass(frozen=True)
class Estimate:
    count: int
    low: int
    high: int
    share: float
    share_low: float
    share_high: float


def estimate(strata: Sequence[Sampled], draws: int = DRAWS) -> Estimate:
    """Each stratum has at least one answer."""
    table = np.array(strata, dtype=np.int64)
    sizes, answers = table[:, 0], table[:, 1:]
    point = (answers * (sizes / answers.sum(axis=1))[:, None]).sum(axis=0)
    random = np.random.default_rng(0)
    totals = np.concatenate([_draw(sizes, answers, extra, draws // 2, random) for extra in (_HIT, _MISS)])
    count, share = point[_HIT], point[_HIT] / max(point[_HIT] + point[_MISS], 1)
    low, high = np.quantile(totals[:, _HIT], LIMITS)
    shares = np.quantile(totals[:, _HIT] / np.maximum(totals[:, _HIT] + totals[:, _MISS], 1), LIMITS)
    return Estimate(
        round(count),
        round(min(low, count)),
        round(max(high, count)),
        *(round(float(value), 6) for value in (share, min(shares[0], share), max(shares[1], share))),
    )


def _draw(
    sizes: NDArray[np.int64], answers: NDArray[np.int64], extra: int, draws: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """The population's totals in each draw, with one `extra` answer imagined."""
    sampled = answers.sum(axis=1)
    unsampled = sizes - sampled
    # A miss takes nothing from a stratum with no hit, such as the parked names.
    rates = answers[:, _HIT] / sampled
    heaviest = np.argmax(unsampled * (1 - rates if extra == _HIT else rates) / (sampled + 1))
    # The plain bootstrap's variance has n + 1 where the unbiased one has n - 1.
    weights = answers * np.maximum(1 - 2 / sampled, 0.1)[:, None]
    weights[heaviest] = answers[heaviest]
    weights[heaviest, extra] += 1
    totals = np.tile(answers.sum(axis=0), (draws, 1))
    for rest, weight in zip(unsampled, weights, strict=True):
        seen = np.flatnonzero(weight)
        totals[:, seen] += random.multinomial(rest, random.dirichlet(weight[seen], draws)) if len(seen) > 1 else rest
    return totals

"""How often the 95% intervals for the whole list hold the truth, on simulated zones whose hosts differ.

python benchmarks/estimate_coverage.py [--trials 400] [--seed 0]

The nights are simulated: names are resolved in random order, and each address visits so many of them. The weights, the
audit's draw and the intervals are the product's own. The classifier finds 80% of the wineries, and the estimate is
compared with what it would count in the whole zone. The audit's reviewers never err, and it is compared with the truth.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from registry.audit.drawing import choose, set_sizes
from registry.audit.interval import Estimate
from registry.audit.planning import AuditPlan
from registry.audit.strata import Stratum
from registry.audit.weights import SamplingWeights, Weight
from registry.core.report_request import NAMES
from registry.reports.correction import AuditAnswers
from registry.store.audits import Audit, AuditItem, DrawnStratum
from registry.store.reach import FINISHED, SamplingCell, WaitingNames

LEAST_COVERAGE, DRAWS = 0.92, 2000
# What a name is, and what the classifier says of it.
KINDS = (("no-site",) * 2, ("parked",) * 2, ("wine",) * 2, ("wine", "other"), ("other",) * 2)
SITES = ("wine", "other")
LABELS = {"parked": 30, "wine": 120, "other": 350}
# Each host's names, and its shares of parked names and of wineries.
CROWDED = ((8000, 0.95, 0.0), (6000, 0.05, 0.4), (4000, 0.2, 0.002), (1000, 0.0, 0.1), (600, 0.6, 0.05))
SMALL_HOSTS, DEAD_NAMES = 400, 6000


@dataclass(frozen=True)
class Case:
    name: str
    visits: int  # A night, on one address.
    resolved: float = 1.0  # The share of the names never reached that a night resolves.
    nights: int = 1
    paused: int | None = None  # A crowded host that is never reached.


CASES = (
    Case("Crowded hosts", visits=400),
    Case("A very short night", visits=12),
    Case("A third resolved", visits=400, resolved=0.33),
    Case("Third night, with new names", visits=400, resolved=0.7, nights=3),
    Case("One host paused all night", visits=400, paused=3),
)


class Zone(NamedTuple):
    hosts: np.ndarray  # Of each name, or -1 for none.
    kinds: np.ndarray
    cohorts: np.ndarray


def make_zone(chance: np.random.Generator, nights: int) -> Zone:
    """Each later night adds 1,500 names to the second crowded host, most of them parked."""
    small = zip(chance.geometric(1 / 30, SMALL_HOSTS), *chance.beta((1, 0.3), (9, 9), (SMALL_HOSTS, 2)).T, strict=True)
    hosts = [(host, 1, *about) for host, about in enumerate((*CROWDED, *small))]
    hosts += [(1, night, 1500, 0.8, 0.05) for night in range(2, nights + 1)]
    parts = [np.tile([-1, 0, 1], (DEAD_NAMES, 1))]
    for host, cohort, names, parked, wine in hosts:
        shares = np.array([0, parked, *(1 - parked) * np.array([0.8 * wine, 0.2 * wine, 1 - wine])])
        parts.append(np.column_stack([[host] * names, chance.choice(len(KINDS), names, p=shares), [cohort] * names]))
    return Zone(*np.concatenate(parts).T)


def run_nights(zone: Zone, case: Case, chance: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Which names were ever resolved, and which were reached."""
    resolved, reached = np.zeros((2, len(zone.hosts)), dtype=bool)
    for night in range(1, case.nights + 1):
        order = chance.permutation(np.flatnonzero(~reached & (zone.cohorts <= night)))
        order = order[: round(case.resolved * len(order))]
        resolved[order] = True
        order = order[np.argsort(zone.hosts[order], kind="stable")]
        hosts = zone.hosts[order]
        turn = np.arange(len(order)) - np.searchsorted(hosts, hosts)
        reached[order[(hosts < 0) | ((turn < case.visits) & (hosts != case.paused))]] = True
    return resolved, reached


def weigh(
    zone: Zone, resolved: np.ndarray, reached: np.ndarray
) -> tuple[SamplingWeights, Counter[tuple[SamplingCell, int]]]:
    """The weights, and the reached names of each cell and kind, as the store would count them."""

    def count(which: np.ndarray, hosts: np.ndarray) -> Counter[tuple[int, int, int]]:
        return Counter(zip(*(column[which].tolist() for column in (hosts, zone.cohorts, zone.kinds)), strict=True))

    untried, cells, names = Counter[SamplingCell](), Counter[SamplingCell](), Counter[tuple[SamplingCell, int]]()
    for (host, cohort, _), number in count(~reached, np.where(resolved, zone.hosts, -1)).items():
        untried[SamplingCell(str(host) if host >= 0 else None, cohort)] += number
    waited_at = {cell.address for cell in untried}
    for (host, cohort, kind), number in count(reached, zone.hosts).items():
        cell = SamplingCell(None if host < 0 else str(host) if str(host) in waited_at else FINISHED, cohort)
        cells[cell] += number
        names[cell, kind] += number
    return SamplingWeights(WaitingNames(untried, Counter()), cells), names


def audit(weights: SamplingWeights, names: Counter[tuple[SamplingCell, int]], chance: random.Random) -> Estimate:
    """The corrected wineries."""
    truths: dict[tuple[str, float], list[str]] = defaultdict(list)
    counts: dict[str, Counter[Weight]] = defaultdict(Counter)
    for (cell, kind), number in names.items():
        truth, said = KINDS[kind]
        truths[said, weights.of(cell).total] += [truth] * number
        counts[said][weights.of(cell)] += number
    sizes = {said: {key[1]: len(some) for key, some in truths.items() if key[0] == said} for said in LABELS}
    strata = [Stratum(said, (said,), sizes[said], said, False, 0, 0) for said in LABELS]
    plan = AuditPlan(strata, [min(LABELS[stratum.name], stratum.reached) for stratum in strata], 0, 0)
    items = [
        AuditItem(1, "", *(one.position, at.stratum, one.probability, True, True), truths[at[:2]][at.rank])
        for at, one in choose(plan, chance).items()
    ]
    drawn = [DrawnStratum(said, LABELS[said], {}) for said in LABELS]
    for stratum in drawn:
        set_sizes(stratum, NAMES, counts[stratum.name])
    stored = Audit(1, "", 1, [], "agrifood", None, 0, drawn, {}, 0, weights.unsampled)
    return AuditAnswers(stored, items).survey(lambda item: item.answer).estimate({"wine"}, SITES, DRAWS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, source, coverages = np.random.default_rng(options.seed), random.Random(options.seed), []
    print(f"{'case':28}{'figure':16}reached   truth   plain  estimate  margin  covered")
    for case in CASES:
        zone, found, plain, reach = make_zone(chance, case.nights), defaultdict(list), defaultdict(list), []
        for _ in range(options.trials):
            resolved, reached = run_nights(zone, case, chance)
            weights, names = weigh(zone, resolved, reached)
            survey = weights.survey(((cell, KINDS[kind][1], n) for (cell, kind), n in names.items()), tried=None)
            found["parked"].append(survey.estimate({"parked"}, None, DRAWS))
            found["wine"].append(survey.estimate({"wine"}, SITES, DRAWS))
            found["wine, audited"].append(audit(weights, names, source))
            reach.append(reached.mean())
            for figure, share in shares_of(zone.kinds[reached]).items():
                plain[figure].append(share)
        for figure, truth in shares_of(zone.kinds).items():
            some = found[figure]
            coverages.append(fmean(one.share_low <= truth <= one.share_high for one in some))
            print(
                f"{case.name:28}{figure:16}{fmean(reach):7.0%}{truth:8.1%}{fmean(plain[figure]):8.1%}"
                f"{fmean(one.share for one in some):10.1%}"
                f"{fmean(50 * (one.share_high - one.share_low) for one in some):8.1f}{coverages[-1]:9.1%}",
                flush=True,
            )
    sys.exit(f"under {LEAST_COVERAGE:.0%}" if min(coverages) < LEAST_COVERAGE else 0)


def shares_of(kinds: np.ndarray) -> dict[str, float]:
    _, parked, found, missed, other = np.bincount(kinds, minlength=len(KINDS)).tolist()
    sites = found + missed + other
    return {"parked": parked / len(kinds), "wine": found / sites, "wine, audited": (found + missed) / sites}


if __name__ == "__main__":
    main()

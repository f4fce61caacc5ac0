"""How often an audit's 95% intervals hold the truth, on simulated names whose true categories are known.

python benchmarks/audit_coverage.py [--trials 1000] [--seed 0]

The strata, the plan, the draw and the estimate are the product's own. The classifier is simulated, with the errors that
the paper implies: it counts 82% too many breeders and half the oil makers, and each is 0.5% of the sites. Where its
scores are `blind`, the sites that it misses look like any other, which is the hardest case. Reviewers never err.
"""

import argparse
import math
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import fmean

from sqlalchemy import insert

from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD, load_taxonomy
from registry.audit.drawing import choose
from registry.audit.interval import Sample, Survey
from registry.audit.planning import AuditPlan, Goal, plan_audit
from registry.audit.strata import Frame, read_strata
from registry.store import Store
from registry.store.audit_frame import read_frame
from registry.store.records import PARKED_LABEL
from registry.store.tables.records import records

NAMES, PARKED_SHARE, LEAST_COVERAGE = 200_000, 0.07, 0.93
# The true share of the sites, the classifier's recall and its precision.
CATEGORIES = {
    "breeding": (0.005, 0.91, 0.5),
    "oil": (0.005, 0.45, 0.9),
    "wine": (0.012, 0.85, 0.9),
    "farmhouse": (0.015, 0.9, 0.85),
    "restaurant": (0.03, 0.85, 0.9),
}
# The labels, the category that they were planned for, and the part of them that is answered.
AUDITS = ((500, None, 1.0), (2000, None, 1.0), (2000, "oil", 1.0), (10_000, None, 0.5))
MEASURED = ("breeding", "oil", "agrifood")


def population(chance: random.Random, blind: bool) -> Iterator[tuple[str, str | None, float, float]]:
    """Each name's truth, and the machine's category (None for parked), confidence and score."""
    sites = round(NAMES * (1 - PARKED_SHARE))

    def other(missed: bool) -> tuple[str, float, float]:
        score = chance.betavariate(1, 5) / 2 if missed and not blind else chance.betavariate(0.2, 20)
        return NON_AGRIFOOD, 1 - score, score

    made = 0
    for category, (share, recall, precision) in CATEGORIES.items():
        true = round(share * sites)
        found = round(true * recall)
        wrong = round(found / precision) - found
        for number in range(true + wrong):
            sure = 0.5 + chance.betavariate(*((5, 1) if number < found or blind else (2, 2))) / 2
            if found <= number < true:
                yield (category, None, 0, 0) if chance.random() < 0.05 else (category, *other(missed=True))
            else:
                yield category if number < true else NON_AGRIFOOD, category, sure, sure
        made += true + wrong
    for number in range(made, NAMES):
        truth = PARKED_LABEL if chance.random() < (0.01 if number < sites else 0.95) else NON_AGRIFOOD
        yield (truth, *other(missed=False)) if number < sites else (truth, None, 0, 0)


def stratified(seed: int, blind: bool) -> tuple[Frame, dict[str, list[str]]]:
    """The product's strata, and the truths in each."""
    names = list(population(random.Random(seed), blind))
    rows = [
        {"domain": str(number), "listed": True, "shuffle": 0, "status": "active" if said else "parked"}
        | {"reason": "read" if said else "blank", "category": said, "confidence": sure, "agrifood_score": score}
        for number, (_, said, sure, score) in enumerate(names)
    ]
    truths = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Store.open(Path(folder) / "census.db", create=True) as store:  # noqa: SIM117
        with store.write() as connection:
            connection.execute(insert(records), rows)
            frame = read_strata(connection, load_taxonomy(AGRIFOOD))
            for domain, stratum, _ in read_frame(connection, frame.taxonomy, frame.weights.waiting):
                truths[stratum].append(names[int(domain)][0])
            return frame, truths


def audit(plan: AuditPlan, truths: dict[str, list[str]], answered: float, chance: random.Random) -> Survey:
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for place, chosen in choose(plan, chance).items():
        if chosen.position <= answered * sum(plan.drawn):
            answers[place.stratum][truths[place.stratum][place.rank]] += 1
    samples = [Sample() for _ in plan.strata]
    for stratum, sample in zip(plan.strata, samples, strict=True):
        for answer, count in answers[stratum.name].items():
            sample.add(answer, count, stratum.size / answers[stratum.name].total())
    return Survey(samples)


def textbook(survey: Survey, hits: Collection[str]) -> tuple[float, float]:
    """The estimate plus and minus 1.96 standard errors, to compare with."""
    total = variance = 0.0
    for sample in survey.samples:
        size, n = sample.size, sample.answers
        rate = min(sum(sample.names.get(answer, 0) for answer in hits) / size, 1)
        total += size * rate
        variance += size * max(size - n, 0) * rate * (1 - rate) / max(n - 1, 1)
    return total - 1.96 * math.sqrt(variance), total + 1.96 * math.sqrt(variance)


def score(audits: list[Survey], truth: Counter[str], subject: str) -> tuple[float, ...]:
    """Coverage of the count, of the share and by the textbook; mean estimate over truth; mean margin in points."""
    hits = list(CATEGORIES) if subject == "agrifood" else [subject]
    count = sum(truth[category] for category in hits)
    share = count / (truth.total() - truth[PARKED_LABEL])
    found = [survey.estimate(hits, truth.keys() - {PARKED_LABEL}) for survey in audits]
    return (
        fmean(one.low <= count <= one.high for one in found),
        fmean(one.share_low <= share <= one.share_high for one in found),
        fmean(low <= count <= high for low, high in (textbook(survey, hits) for survey in audits)),
        fmean(one.count / count for one in found),
        fmean(50 * (one.share_high - one.share_low) for one in found),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, coverages = random.Random(options.seed), []
    print("scores   labels  for       subject    count   share  textbook  estimate/truth  margin  planned")
    for blind in (False, True):
        frame, by_part = stratified(options.seed, blind)
        truth = Counter(category for some in by_part.values() for category in some)
        for size, category, answered in AUDITS:
            plan = plan_audit(frame, Goal(size=size, category=category))
            truths = {s.name: [one for part in s.parts for one in by_part[part]] for s in plan.strata}
            audits = [audit(plan, truths, answered, chance) for _ in range(options.trials)]
            for subject in [category] if category else MEASURED:
                count, share, usual, ratio, margin = score(audits, truth, subject)
                planned = f"{plan.margin:8.2f}" if subject == (category or "agrifood") and answered == 1 else ""
                print(
                    f"{'blind' if blind else 'telling':8} {size * answered:6.0f}  {category or 'agrifood':9} "
                    f"{subject:9} {count:6.1%} {share:7.1%} {usual:9.1%} {ratio:15.3f} {margin:7.2f} {planned}",
                    flush=True,
                )
                coverages += [count, share]
    print(f"Coverage: mean {fmean(coverages):.1%}, from {min(coverages):.1%} to {max(coverages):.1%}")
    sys.exit(f"under {LEAST_COVERAGE:.0%}" if min(coverages) < LEAST_COVERAGE else 0)


if __name__ == "__main__":
    main()

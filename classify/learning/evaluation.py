"""How well a model does: the paper's tables 4 to 6, each figure with its 95% interval."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from classify.answers import Answer
from classify.classifier import Classification, SiteClassifier
from classify.learning.examples import Example
from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD, NONE, Taxonomy

Z = 1.96
SIGNIFICANT = 0.05
BANDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)
Report = dict[str, Any]


@dataclass(frozen=True)
class Prediction:
    example: Example
    result: Classification
    weight: float = 1.0  # In a stratified sample, how many sites this one stands for.

    taxonomy: str = AGRIFOOD
    negative: str = NON_AGRIFOOD  # The class that stands for no category.

    @property
    def said(self) -> Answer:
        return self.result.answers[self.taxonomy]

    @property
    def is_right(self) -> bool:
        return self.example.accepts(self.answer("final"))

    def answer(self, classifier: str) -> str:
        """Where both name a category and differ, union and intersection take the surer one."""
        verdicts = self.said.verdicts
        if classifier == "final":
            return self.said.category or self.negative
        if classifier in verdicts:
            return verdicts[classifier].category or self.negative
        named = [verdict for verdict in verdicts.values() if verdict.category not in (None, self.negative)]
        if len(named) < {"union": 1, "intersection": 2}[classifier]:
            return self.negative
        return max(named, key=lambda verdict: verdict.confidence).category or self.negative


def predictions(taxonomy: Taxonomy, examples: Iterable[Example], classifier: SiteClassifier) -> list[Prediction]:
    negative = taxonomy.fallback or NONE
    return [
        Prediction(example, classifier.classify(example.site), example.weight, taxonomy.id, negative)
        for example in examples
    ]


def proportion(trials: Iterable[tuple[bool, float]]) -> Report | None:
    """A weighted share with Wilson's interval, on the effective sample size. None without trials."""
    pairs = list(trials)
    if not pairs:
        return None
    total = sum(weight for _, weight in pairs)
    share = sum(weight for success, weight in pairs if success) / total
    size = total**2 / sum(weight**2 for _, weight in pairs)
    centre = share + Z**2 / (2 * size)
    margin = Z * math.sqrt(max(share * (1 - share), 0) / size + Z**2 / (4 * size**2))
    low, high = ((centre + sign * margin) / (1 + Z**2 / size) for sign in (-1, 1))
    return {"value": share, "low": max(low, 0.0), "high": min(high, 1.0)}


def _scores(cases: Iterable[tuple[str | None, str | None, float]]) -> Report:
    """From (truth, answer, weight), where None is the negative class."""
    hits, false, missed = [], [], []
    for truth, answer, weight in cases:
        if truth and truth == answer:
            hits.append((True, weight))
            continue
        if answer:
            false.append((False, weight))
        if truth:
            missed.append((False, weight))
    # F1 rises with the share of hits among hits and mistakes, so it takes its interval from that share.
    overlap = proportion(hits + false + missed)
    return {
        "sites": len(hits) + len(missed),
        "precision": proportion(hits + false),
        "recall": proportion(hits + missed),
        "f1": overlap and {name: 2 * share / (1 + share) for name, share in overlap.items()},
    }


def _classifier_tables(outcomes: Sequence[Prediction], classifier: str) -> Report:
    cases, taxonomy, negative = [], outcomes[0].taxonomy, outcomes[0].negative
    for outcome in outcomes:
        truth, answer = outcome.example.category, outcome.answer(classifier)
        if negative not in (truth, answer) and outcome.example.accepts(answer):
            answer = truth
        cases.append((truth, answer, outcome.weight))

    def seen_as(name: Callable[[str], str | None]) -> Report:
        return _scores((name(truth), name(answer), weight) for truth, answer, weight in cases)

    def only(wanted: str) -> Report:
        return seen_as(lambda category: category if category == wanted else None)

    return {
        taxonomy: seen_as(lambda category: None if category == negative else taxonomy),
        "categories": seen_as(lambda category: None if category == negative else category),
        "each": {name: only(name) for name in sorted({name for case in cases for name in case[:2]} - {negative})},
    }


def _mean_confidence(outcomes: Sequence[Prediction]) -> float | None:
    total = sum(outcome.weight for outcome in outcomes)
    return sum(outcome.weight * outcome.said.confidence for outcome in outcomes) / total if outcomes else None


def _calibration(outcomes: Sequence[Prediction]) -> list[Report]:
    bands = [(low, high, [o for o in outcomes if low < o.said.confidence <= high]) for low, high in pairwise(BANDS)]
    return [
        {
            "above": low,
            "up_to": high,
            "sites": len(inside),
            "confidence": _mean_confidence(inside),
            "accuracy": proportion((outcome.is_right, outcome.weight) for outcome in inside),
        }
        for low, high, inside in bands
        if inside
    ]


def evaluate(outcomes: Sequence[Prediction]) -> Report:
    wrong = [outcome for outcome in outcomes if not outcome.is_right]
    confusion: dict[str, Counter[str]] = {}
    for outcome in outcomes:
        confusion.setdefault(outcome.example.category, Counter())[outcome.answer("final")] += 1
    trained = outcomes[0].said.svm is not None
    names = ("dictionary", "svm", "union", "intersection", "final") if trained else ("dictionary", "final")
    return {
        "taxonomy": outcomes[0].taxonomy,
        "negative": outcomes[0].negative,
        "sites": len(outcomes),
        "weighted": len({outcome.weight for outcome in outcomes}) > 1,
        "classifiers": {name: _classifier_tables(outcomes, name) for name in names},
        "accuracy": proportion((o.is_right, o.weight) for o in outcomes),
        "sector_accuracy": proportion(
            (o.result.sector == o.example.sector, o.weight) for o in outcomes if o.example.sector
        ),
        "disagreements": proportion((not o.said.agreement, o.weight) for o in outcomes if trained),
        "errors_among_disagreements": proportion((not o.said.agreement, o.weight) for o in wrong if trained),
        "mean_confidence": _mean_confidence(outcomes),
        "mean_confidence_when_wrong": _mean_confidence(wrong),
        "calibration": _calibration(outcomes),
        "confusion": {truth: dict(sorted(answers.items())) for truth, answers in sorted(confusion.items())},
    }


def compare(first: Sequence[Prediction], second: Sequence[Prediction]) -> Report:
    """Two models on the same sites, by McNemar's exact test."""
    pairs = Counter((a.is_right, b.is_right) for a, b in zip(first, second, strict=True))
    only_first, only_second = pairs[True, False], pairs[False, True]
    differing = only_first + only_second
    tail = sum(math.comb(differing, count) for count in range(min(only_first, only_second) + 1))
    return {
        "only_first_right": only_first,
        "only_second_right": only_second,
        "p_value": min(1.0, 2 * tail / 2**differing),
    }

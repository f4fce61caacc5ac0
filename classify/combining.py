"""From margins and dictionary scores to probabilities. Training fits the coefficients on sites held out."""

import math
from dataclasses import dataclass

import numpy as np

from classify.arrays import Array
from classify.taxonomy import NON_AGRIFOOD
from classify.wordtable import Scores

Coefficients = dict[str, list[float]]


@dataclass(frozen=True)
class Signals:
    """All that the two classifiers make of a site."""

    classes: list[str]  # The SVM's agrifood categories.
    agrifood_margin: float
    margins: Array
    scores: Scores
    length: int

    @property
    def size(self) -> float:
        return size_of(self.length)


def size_of(words: int) -> float:
    """From -1 for a line of text to 1 for a whole site."""
    return min(math.log(max(words, 10) / 100) / math.log(10), 1.0)


def chance(coefficients: list[float], inputs: list[float]) -> float:
    """A logistic regression, with its intercept first."""
    odds = coefficients[0] + sum(weight * value for weight, value in zip(coefficients[1:], inputs, strict=True))
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, odds))))


def shares(coefficients: list[float], inputs: Array) -> Array:
    """A conditional logit: one row of inputs for each choice."""
    odds = inputs @ coefficients
    odds = np.exp(odds - odds.max())
    return np.asarray(odds / odds.sum())


def svm_first_stage(signals: Signals) -> list[float]:
    return [signals.agrifood_margin, float(signals.margins.max()), signals.size]


def svm_choice(signals: Signals) -> Array:
    return signals.margins[:, None]


def final_first_stage(signals: Signals) -> list[float]:
    scores, best = signals.scores, signals.scores.best
    return [
        *svm_first_stage(signals),
        float(scores.passes[best]),
        math.log1p(scores.positive[best] / scores.needed),
        math.log1p(scores.negative[best] / scores.needed),
    ]


def list_inputs(scores: Scores) -> Array:
    """Two rows, with a column for each word list: its points, and its points as a share of the best list's."""
    net = np.maximum(scores.net, 0)
    return np.array((np.log1p(net / scores.needed), net / (net.max() + scores.needed)))


def final_choice(signals: Signals) -> Array:
    """For each of the SVM's classes: its margin, and how its word list fared."""
    return np.vstack((signals.margins, signals.scores.by_category(list_inputs(signals.scores), signals.classes))).T


def _probabilities(signals: Signals, agrifood: float, within: Array) -> dict[str, float]:
    return dict(zip(signals.classes, (agrifood * within).tolist(), strict=True)) | {NON_AGRIFOOD: 1 - agrifood}


def svm_probabilities(fitted: Coefficients, signals: Signals) -> dict[str, float]:
    agrifood = chance(fitted["svm_gate"], svm_first_stage(signals))
    return _probabilities(signals, agrifood, shares(fitted["svm_choice"], svm_choice(signals)))


def final_probabilities(fitted: Coefficients, signals: Signals) -> dict[str, float]:
    agrifood = chance(fitted["final_gate"], final_first_stage(signals))
    return _probabilities(signals, agrifood, shares(fitted["final_choice"], final_choice(signals)))


def guess_probabilities(fitted: Coefficients, signals: Signals) -> dict[str, float]:
    """For a site known only by its name and URLs, where silence says less."""
    agrifood = chance(fitted["guess_gate"], final_first_stage(signals))
    return _probabilities(signals, agrifood, shares(fitted["guess_choice"], final_choice(signals)))


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def dictionary_sureness(scores: Scores) -> list[float]:
    """Inputs for the chance that the dictionaries' answer is right."""
    best = scores.best
    strength = math.log1p(max(scores.net[best], 0) / scores.needed)
    if not scores.passes[best]:
        return [0.0, 0.0, 0.0, strength]
    nets = scores.net.tolist()
    first = nets.pop(best)
    return [1.0, strength, max(1 - max([0.0, *nets]) / max(first, 1), 0.0), 0.0]

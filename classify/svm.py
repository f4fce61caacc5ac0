"""Prediction from libsvm's models, each folded into one matrix of weights."""

from dataclasses import dataclass

import numpy as np

from classify.arrays import Array
from classify.features import Features
from classify.text import Evidence

MIN_PULL = 0.005


@dataclass(frozen=True)
class Setup:
    """What the wrapper search chooses."""

    groups: tuple[str, ...]
    cutoff: int = 1  # A word counts if this many training sites have it.
    stop_words: bool = False  # Whether they are kept.


@dataclass(frozen=True)
class Stage:
    """One linear SVM for each class, against the rest."""

    classes: list[str]
    setup: Setup
    weights: dict[str, Array]  # For each group, a row for each column and a column for each class.
    bias: Array

    def margins(self, features: Features) -> Array:
        total = self.bias.astype(float)
        for name in self.setup.groups:
            columns, values, _ = features.group(name, self.setup.stop_words)
            total += values @ self.weights[name].take(columns, axis=0)
        return total

    def evidence(self, features: Features, column: int, sign: int, most: int) -> list[Evidence]:
        """The words that did most to raise a class's margin, or with a sign of -1 to lower it."""
        text = features.text
        pull = np.zeros(len(text.words))
        for name in self.setup.groups:
            columns, values, words = features.group(name, self.setup.stop_words)
            if name == "vectors":
                pull[text.with_vector] += features.along(self.weights[name][:, column])
            elif words is not None:
                pull[words] += values * self.weights[name][columns, column]
        pull *= sign * (text.weights > 0)
        strongest = sorted(np.flatnonzero(pull >= MIN_PULL).tolist(), key=pull.item, reverse=True)[:most]
        return [text.evidence(text.first_places[word], 1, float(pull[word])) for word in strongest]

"""Prediction from libsvm's models, each folded into one matrix of weights."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classify.answers import Evidence
from classify.arrays import Array
from classify.features import WORD_GROUPS, Features

MIN_PULL = 0.005


def quantised(weights: Array) -> tuple[Array, float]:
    """Weights as bytes, and the power of two that they are multiples of. Bytes load far sooner than packed floats."""
    step = 2.0 ** math.ceil(math.log2(float(np.abs(weights).max(initial=1e-6)) / 127))
    return np.rint(weights / step).astype(np.int8), step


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

    @cached_property
    def _word_groups(self) -> list[int]:
        return [row for row, name in enumerate(WORD_GROUPS) if name in self.setup.groups]

    @cached_property
    def _word_weights(self) -> Array:
        """By term, group and class, so that all of a word's weights lie together in memory."""
        groups = [self.weights[WORD_GROUPS[row]] for row in self._word_groups]
        return np.stack(groups, axis=1) if len(groups) > 1 else groups[0][:, None]

    def margins(self, features: Features) -> Array:
        total, stop_words = self.bias, self.setup.stop_words
        if self._word_groups:
            weights = self._word_weights.take(features.terms, axis=0).reshape(-1, len(total))
            total = total + features.words(stop_words)[self._word_groups].T.ravel() @ weights
        if "clusters" in self.weights:
            clusters, values = features.clusters(stop_words)
            total = total + values @ self.weights["clusters"].take(clusters, axis=0)
        if "dictionary" in self.weights:
            total = total + features.dictionary() @ self.weights["dictionary"]
        if "vectors" in self.weights:
            total = total + features.vector @ self.weights["vectors"]
        return total

    def evidence(self, features: Features, column: int, sign: int, most: int) -> list[Evidence]:
        """The words that did most to raise a class's margin, or with a sign of -1 to lower it."""
        text, stop_words = features.text, self.setup.stop_words
        pull = np.zeros(len(text.words))
        if self._word_groups:
            weights = self._word_weights[features.terms, :, column]
            pull += (features.words(stop_words)[self._word_groups] * weights.T).sum(0)
        if "clusters" in self.weights:
            clusters, values = features.clusters(stop_words)
            pull += values * self.weights["clusters"][clusters, column]
        if "vectors" in self.weights:
            pull[text.with_vector] += features.along(self.weights["vectors"][:, column])
        pull *= sign * (text.weights > 0)
        strongest = [word for word in (-pull).argsort(kind="stable")[:most].tolist() if pull.item(word) >= MIN_PULL]
        return [text.evidence(text.first_places.item(word), 1, pull.item(word)) for word in strongest]

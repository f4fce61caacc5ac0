"""Scores a site by how near its words are, in meaning, to each class's most telling words.

This reaches words that no list or training text holds, such as a rare synonym or the same word in another language.
"""

import math
from dataclasses import dataclass

import numpy as np

from classify.arrays import Array
from classify.features import Features

FULL = 255  # The nearness of a word to itself.


@dataclass(frozen=True)
class Neighbours:
    """For each word that is near any class: its few nearest classes, and how near each is."""

    words: Array  # Numbers of lemmas, sorted.
    classes: Array  # A row for each word, of indexes into the model's classes.
    nearness: Array  # In the same shape, from 0 to FULL.

    def scores(self, features: Features, size: int) -> Array:
        """For each of `size` classes, the site's TF-IDF weights summed by their words' nearness to it."""
        text, weights = features.text, features.vector_weights
        if not len(self.words) or not len(weights):
            return np.zeros(size)
        words = text.words[text.with_vector]
        rows = np.minimum(self.words.searchsorted(words), len(self.words) - 1)
        points = self.nearness.take(rows, axis=0) * (weights * (self.words[rows] == words))[:, None]
        totals = np.bincount(self.classes.take(rows, axis=0).ravel(), points.ravel(), size)
        return totals / (FULL * (math.sqrt(weights @ weights) or 1.0))

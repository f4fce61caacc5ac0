"""The paper's rule over positive, negative and other words, for one taxonomy and one language."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classify.answers import Evidence
from classify.arrays import Array
from classify.taxonomy import Taxonomy
from classify.text import REPETITION, SiteText
from classify.wordlists import WordKind

STRONG = 3.0
OTHER = 0.2


@dataclass(frozen=True)
class WordMatches:
    """The entries that a site holds, of any taxonomy."""

    rows: Array  # In the word tables.
    totals: Array  # Weighted counts.
    places: list[tuple[int, int]]  # Where each first stands, and its length.
    phrases: Array  # With `parts`: pairs of an entry and a shorter one inside it.
    parts: Array


@dataclass(frozen=True)
class Scores:
    """How a site fares in one taxonomy. Each array has a value for each category."""

    categories: list[str]
    positive: Array
    negative: Array
    net: Array
    passes: Array
    needed: float
    _places: list[tuple[int, int]]
    _cells: tuple[Array, Array, Array]  # An entry, a category, and the points that the one gave the other.

    @cached_property
    def best(self) -> int:
        """The highest-scoring category among those that pass the rule, or among all if none does."""
        return int((np.where(self.passes, self.net, -np.inf) if self.passes.any() else self.net).argmax())

    @property
    def winner(self) -> str | None:
        return self.categories[self.best] if self.passes[self.best] else None

    def by_category(self, table: Array, wanted: list[str]) -> Array:
        """A table's columns in the order of other categories, with zeros for those that this taxonomy lacks."""
        if wanted == self.categories:
            return table
        padded = np.pad(table, ((0, 0), (0, 1)))
        return padded[:, [self.categories.index(name) if name in self.categories else -1 for name in wanted]]

    def evidence(self, text: SiteText, most: int) -> list[Evidence]:
        """The words that weighed most for and against the best category."""
        entries, columns, points = self._cells
        inside = columns == self.best
        found = zip(entries[inside].tolist(), points[inside].tolist(), strict=True)
        strongest = sorted(found, key=lambda item: -abs(item[1]))[:most]
        places = [(self._places[entry], weight) for entry, weight in strongest if abs(weight) > 0.01]
        return [text.evidence(position, length, weight) for (position, length), weight in places]


class WordTable:
    def __init__(self, taxonomy: Taxonomy, kinds: Array) -> None:
        """`kinds` has a row for each entry and a column for each category."""
        self._rule, self.categories, self.kinds = taxonomy.rule, taxonomy.listed, kinds
        # A column for each kind, at its own index: the negative ones count from the end.
        self._worth = np.zeros((7, 2 * max(WordKind) + 1))
        for kind in WordKind:
            self._worth[:, kind] = self._worth_of(kind)
        self._offsets = np.arange(len(self._worth))[:, None] * len(self.categories)

    def _worth_of(self, kind: WordKind) -> list[float]:
        """What an entry adds to each of the sums in `score`."""
        strength = STRONG if abs(kind) == WordKind.STRONG_POSITIVE else 1.0
        positive, negative = strength * (kind >= WordKind.POSITIVE), strength * (kind < 0)
        net, balance = positive - negative + OTHER * (kind == WordKind.OTHER), positive - self._rule.ratio * negative
        strong_for, strong_against = kind == WordKind.STRONG_POSITIVE, kind == WordKind.STRONG_NEGATIVE
        return [
            positive,
            negative,
            net,
            balance,
            strong_against,
            balance,
            strong_for - self._rule.ratio * strong_against,
        ]

    def score(self, found: WordMatches, length: int) -> Scores:
        kinds = self.kinds.take(found.rows, axis=0)
        entries, columns = kinds.nonzero()
        counts = found.totals[entries]
        if len(found.phrases):
            counts = np.maximum(counts - _used_by_phrases(found, kinds)[entries, columns], 0)
        points = self._worth.take(kinds[entries, columns], axis=1)
        points[:3] *= counts**REPETITION
        points[3:5] *= np.minimum(counts, 1)
        points[5:] *= counts
        size = len(points) * len(self.categories)
        sums = np.bincount((self._offsets + columns).ravel(), points.ravel(), size).reshape(len(points), -1)
        positive, negative, net, by_number, strong_against, by_occurrence, strong_balance = sums

        needed = self._rule.enough + self._rule.per_length * math.sqrt(length)
        passes = (positive >= needed) & (np.minimum(by_number, by_occurrence) > 0)
        passes &= (strong_against < self._rule.strong_negatives) & (strong_balance >= 0)
        cells = (entries, columns, points[2])
        return Scores(self.categories, positive, negative, net, passes, needed, found.places, cells)


def _used_by_phrases(found: WordMatches, kinds: Array) -> Array:
    """A phrase uses up its words, in the categories that list it: "olio motore" is no mention of "olio"."""
    outer, inner = kinds.take(found.phrases, axis=0), kinds.take(found.parts, axis=0)
    pairs, columns = ((outer != 0) & ((np.abs(outer) >= np.abs(inner)) | (outer * inner < 0))).nonzero()
    used = np.zeros(kinds.shape)
    np.maximum.at(used, (found.parts[pairs], columns), found.totals[found.phrases[pairs]])
    return used

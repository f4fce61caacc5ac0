"""Brings related taxonomies into agreement.

A taxonomy with a parent divides the parent's categories, as `activity` divides `industry`. Each activity also names
its sector and the agrifood categories that go with it. Both sides of such a link inform each other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from classify.arrays import Array
from classify.combining import shares, size_of
from classify.predictor import Reading
from classify.taxonomy import NON_AGRIFOOD, Taxonomy
from classify.traits import TRAITS

USUAL_SHARE = 0.8  # Of an activity's sites, in the first of its agrifood categories.
FLOOR = 1e-5  # Neither side may rule an answer out alone.
# Coefficients of `ClassMapping.inputs`, until labelled sites say otherwise.
DEFAULT_POOL = [0.5, 0.5, 0.0, 0.0, 6.0]


@dataclass(frozen=True)
class ClassMapping:
    """How the classes of a fine taxonomy fall into those of a coarse one."""

    shares: Array  # A row for each fine class, which adds up to 1 at most, and a column for each coarse one.
    is_default: Array  # For each coarse class.
    base_rates: Array  # What the fine classes imply of a site of which nothing is known.

    @classmethod
    def _of(cls, table: Array, fine: Taxonomy, is_default: list[bool]) -> Self:
        frequencies = np.array(fine.frequencies)
        return cls(table, np.array(is_default), frequencies @ table / frequencies.sum())

    @classmethod
    def to_parent(cls, child: Taxonomy, parent: Taxonomy) -> Self:
        parents = [child.categories[name].parent if name in child.categories else None for name in child.classes]
        table = np.array([[name == (its or parent.fallback) for name in parent.classes] for its in parents], float)
        return cls._of(table, child, [name == parent.fallback for name in parent.classes])

    @classmethod
    def to_agrifood(cls, activities: Taxonomy, categories: list[str]) -> Self:
        table = np.zeros((len(activities.classes), len(categories)))
        for row, activity in enumerate(activities.categories.values()):
            usual, *others = [categories.index(name) for name in activity.agrifood if name in categories] or [-1]
            table[row, others] = (1 - USUAL_SHARE) / max(len(others), 1)
            table[row, usual] = USUAL_SHARE if others else 1
        return cls._of(table, activities, [name == NON_AGRIFOOD for name in categories])

    def inputs(self, coarse: Array, fine: Array, reading: Reading) -> Array:
        """For each coarse class: its own log-probability, the fine classes' evidence for it, and the default's bias.

        The bias depends on the site's size, and on its being made of articles: such a site writes about its subject.
        """
        bias = (1.0, size_of(reading.text.length), reading.traits.values[TRAITS.index("articles")] ** 2)
        evidence = np.log((fine @ self.shares + FLOOR) / (self.base_rates + FLOOR))
        return np.array((np.log(coarse + FLOOR), evidence, *np.outer(bias, self.is_default))).T

    def pooled(self, coefficients: list[float] | None, coarse: Array, fine: Array, reading: Reading) -> Array:
        """The coarse probabilities, given both opinions. With no coefficients they stay as they are."""
        return shares(coefficients, self.inputs(coarse, fine, reading)) if coefficients else coarse

    def joint(self, coarse: Array, fine: Array) -> Array:
        """The probability of each pair of a fine and a coarse class, with `coarse` as the columns' totals."""
        pairs = (fine[:, None] + 1e-12) * self.shares
        return np.asarray(pairs * (coarse / np.maximum(pairs.sum(axis=0), 1e-300)))

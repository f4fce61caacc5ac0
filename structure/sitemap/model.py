"""The learnt score of a candidate edge, and its calibration. `python -m training.sitemap` writes the weights."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from structure.sitemap.features import AT, Table

SHIPPED = Path(__file__).with_name("weights.json")
MAX_CONFIDENCE = 0.99
# What a page declares of its own place is the truth that the weights are learnt from, so these scores are set.
# They are far above what all other evidence adds up to.
DECLARED_SCORES = {"language": 30.0, "breadcrumb": 30.0, "up-link": 20.0, "pagination": 20.0, "breadcrumb.above": 15.0}


class ParentWeights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each key is a term: the product of up to three features, joined by ` * `."""

    draft: dict[str, float]
    final: dict[str, float]
    confidence: dict[str, float]  # Of a logistic regression on whether a chosen edge is right.


class FeatureProducts:
    """Computes products of features for each row of a table."""

    def __init__(self, terms: Iterable[str]) -> None:
        factors = [[*term.split(" * "), "one", "one"][:3] for term in terms]
        self._columns = np.array([[AT[name] for name in names] for names in factors], np.intp).T

    def of(self, table: Table) -> Table:
        first, second, third = self._columns
        return table[:, first] * table[:, second] * table[:, third]


class Scorer:
    def __init__(self, weights: Mapping[str, float]) -> None:
        weights = {**weights, **DECLARED_SCORES}
        self._terms, self._weights = FeatureProducts(weights), np.array([*weights.values()])

    def scores(self, table: Table) -> Table:
        scores: Table = self._terms.of(table) @ self._weights
        return scores


class ParentModel:
    def __init__(self, weights: ParentWeights) -> None:
        self.draft, self.final = Scorer(weights.draft), Scorer(weights.final)
        self._confidence = Scorer(weights.confidence)

    def confidences(self, table: Table) -> Table:
        """The chance that each edge is right, if it is chosen."""
        chances: Table = np.minimum(1 / (1 + np.exp(-self._confidence.scores(table))), MAX_CONFIDENCE)
        return chances


@cache
def shipped_model() -> ParentModel:
    return ParentModel(msgspec.json.decode(SHIPPED.read_bytes(), type=ParentWeights))

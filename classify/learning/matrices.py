"""Examples as matrices, and a stage of the SVM trained on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from classify.arrays import Array
from classify.features import WORD_GROUPS, Clusters, Features, Space
from classify.learning.examples import Prepared
from classify.learning.solver import Discriminant, ManyClassSolver, Solver
from classify.learning.trained import FOLDS
from classify.lexicon import DIGITS, UNLISTED
from classify.svm import Setup, Stage, quantised

MAX_TERMS = 60_000
COST = 1.0
# Every group has length 1 or so. These say how much each counts beside the others.
SCALES = {
    "title": 0.4,
    "meta": 0.3,
    "image": 0.2,
    "anchors": 0.2,
    "body": 0.7,
    "name": 0.2,
    "tfidf": 1.0,
    "clusters": 0.3,
    "dictionary": 0.45,
    "vectors": 0.2,
}


def make_space(
    prepared: Sequence[Prepared], clusters: Clusters | None, taxonomies: Sequence[str], most: int = MAX_TERMS
) -> Space:
    # Numbers, and odd words that one owner alone uses, teach nothing and could identify that owner.
    documents = [item.text.words.tolist() for item in prepared]
    owners: dict[int, set[str]] = defaultdict(set)
    for item, words in zip(prepared, documents, strict=True):
        for word in words:
            owners[word].add(item.example.owner)
    kept = {word for word, users in owners.items() if word < UNLISTED or (word < DIGITS and len(users) > 1)}
    counter = TfidfVectorizer(analyzer=lambda words: filter(kept.__contains__, words), max_features=most)
    counter.fit(documents)
    idf = np.append(counter.idf_, counter.idf_.max()).astype(np.float32)
    listed = {name: prepared[0].scores[name].categories for name in taxonomies}
    return Space(counter.get_feature_names_out().astype(np.int64), idf, clusters, listed)


class Matrices:
    def __init__(self, space: Space, prepared: Sequence[Prepared], scales: Mapping[str, float] = SCALES) -> None:
        self.space, self._group_scales = space, scales
        self._prepared = prepared
        self._groups: dict[tuple[str, bool], sparse.csr_matrix] = {}

    def _compute(self, groups: list[str], stop_words: bool) -> None:
        sites = (Features(self.space, item.text, item.scores) for item in self._prepared)
        rows = [[site.group(name, stop_words) for name in groups] for site in sites]
        for name, features in zip(groups, zip(*rows, strict=True), strict=True):
            starts = np.cumsum([0, *(len(columns) for columns, _ in features)])
            values = np.concatenate([values for _, values in features]).astype(float)
            columns = np.concatenate([columns for columns, _ in features])
            matrix = sparse.csr_matrix((values, columns, starts), (len(features), self.space.width(name)))
            matrix.sum_duplicates()
            self._groups[name, stop_words] = matrix

    def _scales(self, name: str, setup: Setup) -> Array:
        matrix = self._groups[name, setup.stop_words]
        cutoff = setup.cutoff if name in WORD_GROUPS else 0
        return np.asarray(self._group_scales[name] * (matrix.getnnz(axis=0) >= cutoff))

    def solver(self, setup: Setup) -> Solver:
        return Solver(self.matrix(setup), COST)

    def matrix(self, setup: Setup) -> sparse.csr_matrix:
        if missing := [name for name in setup.groups if (name, setup.stop_words) not in self._groups]:
            self._compute(missing, setup.stop_words)
        parts = [
            self._groups[name, setup.stop_words] @ sparse.diags(self._scales(name, setup)) for name in setup.groups
        ]
        return sparse.hstack(parts, format="csr")

    def train(
        self,
        solver: Solver | ManyClassSolver | Discriminant,
        setup: Setup,
        labels: Array,
        classes: list[str],
        folds: Array,
    ) -> tuple[list[Stage], Array]:
        """The stage of all rows, then one without each fold; and each row's margins from the one that did not see it.

        Rows of fold -1 are never held out.
        """
        held_out = np.zeros((len(labels), len(classes)))
        whole = self._stage(setup, classes, *solver.one_against_rest(np.arange(len(labels)), labels, classes))
        stages = [whole] * (FOLDS + 1)
        for fold in np.unique(folds[folds >= 0]):
            weights, bias = solver.one_against_rest(np.flatnonzero(folds != fold), labels, classes)
            held_out[folds == fold] = solver.matrix[folds == fold] @ weights + bias
            stages[fold + 1] = self._stage(setup, classes, weights, bias)
        return stages, held_out

    def _stage(self, setup: Setup, classes: list[str], weights: Array, bias: Array) -> Stage:
        ends = np.cumsum([self.space.width(name) for name in setup.groups])
        by_group = {}
        for name, part in zip(setup.groups, np.split(weights, ends[:-1]), strict=True):
            scaled = part * self._scales(name, setup)[:, None]
            # Rounded as the file stores them, so that a model answers alike before and after saving.
            rounded = np.multiply(*quantised(scaled)) if name in WORD_GROUPS else scaled.astype(np.float16)
            by_group[name] = np.ascontiguousarray(rounded, np.float32)
        return Stage(classes, setup, by_group, bias)

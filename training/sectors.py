"""The SVM for NACE sections. A registry's labels name no section, so only the shipped one exists."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from classify.combining import listed_choice
from classify.learning.calibration import fit_shares, weights_of
from classify.learning.examples import Prepared, fold_of
from classify.learning.matrices import Matrices, make_space
from classify.learning.trainer import FOLDS
from classify.model import Model
from classify.svm import Setup
from classify.taxonomy import NACE, NON_AGRIFOOD

SETUP = Setup(("tfidf", "vectors"))


def train_sectors(sites: Sequence[Prepared], notes: Sequence[Prepared], seed: int = 0) -> Model:
    sites = [item for item in sites if item.example.sector]
    prepared = [*sites, *notes]
    labels = np.array([item.example.sector for item in prepared])
    # Households and embassies (T and U) have no word list, and next to no sites.
    classes = sites[0].scores[NACE].categories
    folds = np.array([fold_of(item.example.owner, FOLDS, seed) for item in sites] + [-1] * len(notes))
    matrices = Matrices(make_space(prepared, None, ()), prepared)
    stage, margins = matrices.train(SETUP, labels, classes, folds)

    rows = [row for row in range(len(sites)) if labels[row] in classes]
    inputs = [listed_choice(classes, margins[row], sites[row].scores[NACE]) for row in rows]
    weights = weights_of([sites[row].example for row in rows])
    coefficients = {"sector": fit_shares(inputs, [classes.index(labels[row]) for row in rows], weights)}
    pairs = Counter((item.example.category, item.example.sector) for item in sites)
    for category in sorted({category for category, _ in pairs} - {NON_AGRIFOOD}):
        coefficients[f"given {category}"] = [pairs[category, sector] + 0.01 for sector in classes]
    coefficients[f"given {NON_AGRIFOOD}"] = [1.0] * len(classes)
    return Model(matrices.space, {"sector": stage}, coefficients, np.array([], np.uint64), {"seed": seed})

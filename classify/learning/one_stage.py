"""Trains the model of any taxonomy but agrifood: an SVM on the words, and a discriminant on their mean vector."""

from collections.abc import Sequence

import numpy as np

from classify import combining
from classify.combining import Coefficients
from classify.learning.calibration import refit_shares, site_weights
from classify.learning.examples import Origin, Prepared, fold_of
from classify.learning.matrices import MAX_TERMS, Matrices, make_space
from classify.learning.solver import Discriminant, ManyClassSolver
from classify.learning.trained import FOLDS, Trained
from classify.model import STAGE
from classify.predictor import INPUTS, VECTOR_STAGE, Predictor
from classify.svm import Setup
from classify.taxonomy import Taxonomy
from crawler.core.errors import InputError

WORDS, VECTORS = Setup(("tfidf",)), Setup(("vectors",))
SCALES = {"tfidf": 1.0, "vectors": 1.0}
COST = 0.6
MAX_WEIGHTS = 6_000_000  # Terms times classes. It bounds the memory that a model takes.


def train_one_stage(taxonomy: Taxonomy, prepared: Sequence[Prepared], inherited: Coefficients, seed: int) -> Trained:
    """The coefficients are fitted on the real sites alone, and stay near `inherited` while those are few."""
    examples = [item.example for item in prepared]
    labels = np.array([example.category for example in examples])
    classes = [name for name in taxonomy.classes if name in labels]
    if len(classes) < 2:
        raise InputError(f"{taxonomy.id} needs labels or word lists for at least two answers")
    folds = np.array([-1 if it.origin is Origin.WRITTEN else fold_of(it.owner, FOLDS, seed) for it in examples])
    matrices = Matrices(make_space(prepared, None, (), min(MAX_TERMS, MAX_WEIGHTS // len(classes))), prepared, SCALES)
    stages = {}
    stages[STAGE], by_words = matrices.train(
        ManyClassSolver(matrices.matrix(WORDS), COST), WORDS, labels, classes, folds
    )
    discriminant = Discriminant(matrices.matrix(VECTORS))
    stages[VECTOR_STAGE], by_vectors = matrices.train(discriminant, VECTORS, labels, classes, folds)
    margins = np.stack((by_words, by_vectors), axis=1)
    trained = Trained.of(matrices.space, stages, inherited, prepared, {"seed": seed})

    predictor = Predictor(taxonomy, trained.model)
    rows: list[int] = np.flatnonzero(folds >= 0).tolist()
    sites, weights = [prepared[row] for row in rows], site_weights([examples[row] for row in rows])
    final = [predictor.inputs(prepared[row].reading, margins[row]) for row in rows]
    # The word lists' verdict is a choice between its being right and its being wrong.
    listed = [site.scores[taxonomy.id] for site in sites]
    sureness = [np.array([[1.0, *combining.dictionary_sureness(scores)]]) * [[1], [0]] for scores in listed]
    right = [site.example.accepts(it.winner or taxonomy.fallback) for site, it in zip(sites, listed, strict=True)]
    accepted = [site.example.accepted(taxonomy.classes) for site in sites]
    # As a site would look in a language with neither word lists nor training text.
    without_words = np.array(["margin" not in name and "list" not in name for name in INPUTS])
    cases = {
        "final_choice": (final, accepted),
        "vector_choice": ([inputs * without_words for inputs in final], accepted),
        "svm_choice": ([margins[row].T for row in rows], [site.example.accepted(classes) for site in sites]),
        "dictionary": (sureness, [[is_right, not is_right] for is_right in right]),
    }
    return trained.with_coefficients({name: refit_shares(*cases[name], weights, inherited[name]) for name in cases})

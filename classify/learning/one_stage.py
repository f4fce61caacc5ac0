"""Trains the model of any taxonomy but agrifood: an SVM on the words, and a discriminant on their mean vector."""

from collections.abc import Sequence

import numpy as np

from classify import combining
from classify.combining import Coefficients
from classify.features import Features
from classify.learning.calibration import refit_shares, site_weights
from classify.learning.examples import Origin, Prepared, fold_of
from classify.learning.matrices import MAX_TERMS, Matrices, make_space
from classify.learning.nearness import build_neighbours
from classify.learning.solver import Discriminant, ManyClassSolver
from classify.learning.trained import FOLDS, Trained
from classify.lexicon import Lexicon
from classify.model import STAGE
from classify.predictor import INPUTS, VECTOR_STAGE, Predictor
from classify.svm import Setup
from classify.taxonomy import Taxonomy
from crawler.core.errors import InputError

WORDS, VECTORS = Setup(("tfidf",)), Setup(("vectors",))
SCALES = {"tfidf": 1.0, "vectors": 1.0}
COST = 0.6
MAX_WEIGHTS = 6_000_000  # Terms times classes. It bounds the memory that a model takes.


def train_one_stage(
    taxonomy: Taxonomy, prepared: Sequence[Prepared], lexicon: Lexicon, inherited: Coefficients, seed: int
) -> Trained:
    """The coefficients are fitted on the real sites alone, and stay near `inherited` while those are few."""
    examples = [item.example for item in prepared]
    labels = np.array([example.category for example in examples])
    classes = [name for name in taxonomy.classes if name in labels]
    if len(classes) < 2:
        raise InputError(f"{taxonomy.id} needs labels or word lists for at least two answers")
    folds = np.array([-1 if it.origin is Origin.WRITTEN else fold_of(it.owner, FOLDS, seed) for it in examples])
    matrices = Matrices(make_space(prepared, None, (), min(MAX_TERMS, MAX_WEIGHTS // len(classes))), prepared, SCALES)
    stages, space, tfidf = {}, matrices.space, matrices.matrix(WORDS)
    stages[STAGE], by_words = matrices.train(ManyClassSolver(tfidf, COST), WORDS, labels, classes, folds)
    discriminant = Discriminant(matrices.matrix(VECTORS))
    stages[VECTOR_STAGE], by_vectors = matrices.train(discriminant, VECTORS, labels, classes, folds)
    # From the written text alone, so that one table serves every fold.
    neighbours = build_neighbours(tfidf[folds < 0], space.terms, labels[folds < 0], classes, lexicon)
    trained = Trained.of(space, stages, inherited, prepared, {"seed": seed}, neighbours)

    predictor = Predictor(taxonomy, trained.model)
    rows: list[int] = np.flatnonzero(folds >= 0).tolist()
    sites, weights = [prepared[row] for row in rows], site_weights([examples[row] for row in rows])
    near = [neighbours.scores(Features(space, site.text, site.scores), len(classes)) for site in sites]
    margins = np.stack((by_words[rows], by_vectors[rows], np.reshape(near, (len(rows), len(classes)))), axis=1)
    final = [predictor.inputs(site.reading, its) for site, its in zip(sites, margins, strict=True)]
    # The word lists' verdict is a choice between its being right and its being wrong.
    listed = [site.scores[taxonomy.id] for site in sites]
    sureness = [np.array([[1.0, *combining.dictionary_sureness(scores)]]) * [[1], [0]] for scores in listed]
    right = [site.example.accepts(it.winner or taxonomy.fallback) for site, it in zip(sites, listed, strict=True)]
    accepted = [site.example.accepted(taxonomy.classes) for site in sites]
    # As a site would look in a language with neither word lists nor training text.
    without_words = np.array([not any(part in name for part in ("margin", "list", "near")) for name in INPUTS])
    cases = {
        "final_choice": (final, accepted),
        "vector_choice": ([inputs * without_words for inputs in final], accepted),
        "svm_choice": ([its[:2].T for its in margins], [site.example.accepted(classes) for site in sites]),
        "dictionary": (sureness, [[is_right, not is_right] for is_right in right]),
    }
    return trained.with_coefficients({name: refit_shares(*cases[name], weights, inherited[name]) for name in cases})

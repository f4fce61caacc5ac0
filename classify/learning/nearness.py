"""Builds the table of `classify.neighbours` from training text and the lexicon's vectors."""

import numpy as np
from scipy import sparse

from classify.arrays import Array
from classify.lexicon import Lexicon
from classify.neighbours import FULL, Neighbours

ANCHORS = 100  # The most telling words of a class.
CLASSES_PER_WORD = 3
MIN_SIMILARITY = 0.5
MIN_NEARNESS = 8  # Of FULL. A word that is no nearer to any class is left out.
_SPECIFICITY = 0.75
_BATCH = 2_000


def build_neighbours(
    tfidf: sparse.csr_matrix, terms: Array, labels: Array, classes: list[str], lexicon: Lexicon
) -> Neighbours:
    """`tfidf` has a row for each of `labels` and a column for each of `terms`."""
    columns, vectors = lexicon.vectors_of(terms)
    totals = (sparse.csr_matrix(labels == np.array(classes)[:, None], dtype=float) @ tfidf)[:, columns].toarray()
    # A telling word is common in its class and rare in the others.
    telling = np.sqrt(totals) * (totals / (totals.sum(axis=0) + 0.3)) ** _SPECIFICITY
    best = (-telling).argsort(axis=1, kind="stable")[:, :ANCHORS]
    anchors = _unit(vectors[best.T.ravel()]) * (np.take_along_axis(telling, best, 1).T.reshape(-1, 1) > 0)

    words = np.concatenate((np.arange(len(lexicon.words)), lexicon.added))
    nearest, nearness = [], []
    for start in range(0, len(words), _BATCH):
        batch = _unit(lexicon.vectors_of(words[start : start + _BATCH])[1])
        similarity = (batch @ anchors.T).reshape(len(batch), best.shape[1], len(classes)).max(axis=1, initial=0)
        nearest.append((-similarity).argsort(axis=1, kind="stable")[:, :CLASSES_PER_WORD])
        above = (np.take_along_axis(similarity, nearest[-1], 1) - MIN_SIMILARITY) / (1 - MIN_SIMILARITY)
        nearness.append(np.rint(FULL * above.clip(0, 1) ** 2).astype(np.uint8))
    table = np.concatenate(nearness)
    kept = table[:, 0] >= MIN_NEARNESS
    return Neighbours(words[kept], np.concatenate(nearest)[kept].astype(np.uint16), table[kept])


def _unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6)))

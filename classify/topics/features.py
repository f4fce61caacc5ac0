"""The features that a topic is learnt on.

There are five groups: the TF-IDF of all words and of title words, the mean multilingual vector of each, and a latent
semantic analysis (LSA) of the zone's own text. The last three let a label speak for sites that use other words.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from classify.arrays import Array
from classify.lexicon import Lexicon
from classify.profiles import Profiles

MAX_TERMS = 30_000
LSA_DIMENSIONS = 100
# The square of each is the group's share of the similarity of two sites.
WORDS, TITLE, VECTOR, TITLE_VECTOR, LSA = np.sqrt(np.array([4, 2, 2, 1, 2], np.float32) / 11)
Matrix = Any  # A SciPy sparse array.


@dataclass(frozen=True)
class TopicFeatures:
    """A row for each site."""

    words: Matrix  # A column for each term, and then for each term in a title.
    dense: Array

    def __getitem__(self, rows: Array | slice) -> "TopicFeatures":
        return TopicFeatures(self.words[rows], self.dense[rows])

    def similarity(self, other: "TopicFeatures") -> Array:
        return np.asarray((self.words @ other.words.T).toarray() + self.dense @ other.dense.T)


@dataclass(frozen=True)
class TermSpace:
    """The terms and statistics of one sample of sites."""

    terms: Array  # Numbers of lemmas, sorted.
    idf: Array  # One more than the terms: the last is for any other lemma.
    components: Array  # For each term, its LSA vector.
    means: Array  # Of the dense groups, which are centred.

    @classmethod
    def fit(cls, profiles: Profiles, random: slice, lexicon: Lexicon) -> Self:
        """Take the terms from all these sites, and their frequencies from the `random` ones, which are unbiased."""
        sites = np.bincount(profiles.columns, minlength=len(profiles.lemmas))
        kept = np.sort(np.argsort(-sites, kind="stable")[: min(MAX_TERMS, int((sites > 1).sum()))])
        first, last, _ = random.indices(len(profiles))
        sampled = np.bincount(profiles.columns[profiles.starts[first] : profiles.starts[last]], minlength=len(sites))
        idf = (np.log((last - first + 1) / (np.append(sampled[kept], 1) + 1)) + 1).astype(np.float32)
        bare = cls(profiles.lemmas[kept], np.maximum(idf, 1), np.zeros((len(kept), 0), np.float32), np.zeros(0))
        words, _, vectors = bare._groups(profiles, lexicon)
        components = _lsa(words)
        dense = np.hstack([*vectors, _unit(words @ components)])
        # With few sites, a mean would take away what each has of its own.
        return cls(bare.terms, bare.idf, components, dense[random].sum(axis=0) / np.float32(last - first + 10))

    def features(self, profiles: Profiles, lexicon: Lexicon) -> TopicFeatures:
        words, title, vectors = self._groups(profiles, lexicon)
        groups = [*vectors, _unit(words @ self.components)]
        means = np.split(self.means, np.cumsum([group.shape[1] for group in vectors]))
        dense = [
            share * _unit(group - mean * group.any(axis=1, keepdims=True))
            for share, group, mean in zip((VECTOR, TITLE_VECTOR, LSA), groups, means, strict=True)
        ]
        return TopicFeatures(sparse.hstack([WORDS * words, TITLE * title], "csr"), np.hstack(dense))

    def columns(self, lemmas: Array) -> Array:
        """Each lemma's place among the terms, or the number of terms for one that is no term."""
        places = self.terms.searchsorted(lemmas)
        return np.where(np.append(self.terms, -1)[places] == lemmas, places, len(self.terms))

    def _groups(self, profiles: Profiles, lexicon: Lexicon) -> tuple[Matrix, Matrix, list[Array]]:
        columns, vectors = self.columns(profiles.lemmas), lemma_vectors(profiles.lemmas, lexicon)
        idf, sites = self.idf[columns][profiles.columns], len(profiles)
        bags, means = [], []
        for values in (profiles.weights * idf, profiles.in_title * idf):
            by_lemma = sparse.csr_array((values, profiles.columns, profiles.starts), (sites, len(columns)))
            means.append(_unit(by_lemma @ vectors))
            by_term = sparse.csr_array((values, columns[profiles.columns], profiles.starts), (sites, len(self.idf)))
            bag = by_term[:, :-1]
            bag.eliminate_zeros()
            bag.data /= np.sqrt(bag.power(2).sum(axis=1)).repeat(np.diff(bag.indptr))
            bags.append(bag)
        return bags[0], bags[1], means


def lemma_vectors(lemmas: Array, lexicon: Lexicon) -> Array:
    """A row for each lemma, of zeros for one that has no vector."""
    places, found = lexicon.vectors_of(lemmas)
    vectors = np.zeros((len(lemmas), lexicon.vectors.shape[1]), np.float32)
    vectors[places] = found
    return vectors


def _lsa(words: Matrix) -> Array:
    """Each term's weight in the main components of the sites, by a randomised SVD, half whitened."""
    from scipy.linalg import lu, qr, svd  # scikit-learn's would take a second to import.

    size = min(LSA_DIMENSIONS + 10, *words.shape)
    if not size:
        return np.zeros((words.shape[1], 0), np.float32)
    sample = words @ np.random.default_rng(0).standard_normal((words.shape[1], size), np.float32)
    for _ in range(3):
        sample = words @ (words.T @ lu(sample, permute_l=True)[0])
    components, lengths, _ = svd(words.T @ qr(sample, mode="economic")[0], full_matrices=False)
    kept = min(LSA_DIMENSIONS, int((lengths > 1e-3).sum()))
    # Stored at half precision, and so used at that too.
    return np.asarray((components[:, :kept] / np.sqrt(lengths[:kept])).astype(np.float16), np.float32)


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))

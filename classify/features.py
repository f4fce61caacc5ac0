"""The SVM's feature groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from classify.arrays import Array
from classify.dictionary import REPETITION, Scores
from classify.lexicon import load_lexicon
from classify.text import Field, SiteText

# Groups that say which words stand in some part of the site.
PLACES = {
    "title": [Field.TITLE],
    "meta": [Field.META],
    "image": [Field.IMAGE],
    "anchors": [Field.ANCHOR],
    "body": [Field.HEADING, Field.BODY, Field.MARGIN],
    "name": [Field.NAME, Field.NGRAM],
}
WORD_GROUPS = (*PLACES, "tfidf")
GROUPS = (*WORD_GROUPS, "clusters", "dictionary", "vectors")
PER_CATEGORY = 3  # Dictionary features.


@dataclass(frozen=True)
class Clusters:
    """The word2vec cluster of each word, or -1."""

    count: int
    of_lexicon: Array
    of_others: dict[str, int]

    def of(self, text: SiteText) -> Array:
        return text.look_up(self.of_lexicon, self.of_others)


@dataclass(frozen=True)
class Space:
    """What the columns of each group stand for."""

    terms: dict[str, int]
    idf: Array  # One more than the terms: the last is for words never seen.
    clusters: Clusters | None
    listed: list[tuple[str, str]]  # The taxonomy and category of each set of dictionary features.

    @cached_property
    def term_of_lexicon(self) -> Array:
        """The same as `terms`, by lexicon row: an array is far quicker to consult than a large dict."""
        words = load_lexicon().words
        return np.fromiter(map(self.terms.get, words, repeat(-1)), np.int32, len(words))

    def width(self, group: str) -> int:
        if group == "clusters":
            return self.clusters.count if self.clusters else 0
        if group == "vectors":
            return int(load_lexicon().vectors.shape[1])
        return PER_CATEGORY * len(self.listed) if group == "dictionary" else len(self.terms)


class Feature(NamedTuple):
    """One group's values. A column may come more than once, and then its values add up."""

    columns: Array
    values: Array
    words: Array | None = None  # For each value, the column in the site's text of the word behind it.


class Features:
    """A site in one space. Each group is computed when first asked for."""

    def __init__(self, space: Space, text: SiteText, scores: dict[str, Scores]) -> None:
        self._space, self.text, self._scores = space, text, scores
        self._terms = text.look_up(space.term_of_lexicon, space.terms)
        self._idf = space.idf[self._terms]
        self._tfidf = text.weights.astype(np.float32) ** REPETITION * self._idf
        self._known: dict[tuple[str, bool], Feature] = {}

    def group(self, name: str, stop_words: bool) -> Feature:
        """`stop_words` says whether they are kept."""
        if (name, stop_words) not in self._known:
            self._known[name, stop_words] = self._compute(name, ~self.text.is_stop_word | stop_words)
        return self._known[name, stop_words]

    def _compute(self, name: str, kept: Array) -> Feature:
        if name == "dictionary":
            return self._dictionary()
        if name == "vectors":
            total = self._tfidf[self.text.with_vector] @ self.text.vectors
            return Feature(np.arange(len(total)), total / _length(total))
        if name == "clusters":
            assert self._space.clusters
            clusters = self._space.clusters.of(self.text)
            words = np.flatnonzero(kept & (clusters >= 0) & (self._tfidf > 0))
            values = self._tfidf[words] ** 2
            return Feature(clusters[words], values / _length(np.bincount(clusters[words], values)), words)
        amounts = self._tfidf if name == "tfidf" else self.text.counts[PLACES[name]].sum(0)
        words = (kept & (self._terms >= 0) & (amounts > 0)).nonzero()[0]
        values = amounts[words] if name == "tfidf" else np.log1p(amounts[words], dtype=np.float32) * self._idf[words]
        return Feature(self._terms[words], values / _length(values), words)

    def along(self, direction: Array) -> Array:
        """For each word with a vector, its part in the product of the site's vector and a direction."""
        weights, vectors = self._tfidf[self.text.with_vector], self.text.vectors
        return np.asarray(weights * (vectors @ direction) / _length(weights @ vectors))

    def _dictionary(self) -> Feature:
        by_category = {}
        for taxonomy in {taxonomy for taxonomy, _ in self._space.listed}:
            scores = self._scores[taxonomy]
            share = scores.positive / (scores.positive.max() + scores.needed)
            table = np.array(
                [np.log1p(scores.positive / scores.needed), share**2, np.log1p(scores.negative / scores.needed)]
            )
            for category, values in zip(scores.categories, table.T.tolist(), strict=True):
                by_category[taxonomy, category] = values
        values = np.array([by_category.get(listed, [0.0] * PER_CATEGORY) for listed in self._space.listed]).ravel()
        return Feature(np.arange(len(values)), values)


def _length(values: Array) -> float:
    return float(np.sqrt(values @ values)) or 1.0

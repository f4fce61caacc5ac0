"""The SVM's feature groups."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classify.arrays import Array
from classify.lexicon import WordMap, base_lexicon
from classify.text import Field, SiteText
from classify.wordtable import Scores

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
_IN_PLACE = np.array([[field in fields for field in Field] for fields in PLACES.values()], np.float32)


@dataclass(frozen=True)
class Clusters:
    count: int
    of_word: WordMap


@dataclass(frozen=True)
class Space:
    """What the columns of each group stand for."""

    terms: Array  # Numbers of words, sorted.
    idf: Array  # One more than the terms: the last is for words never seen.
    clusters: Clusters | None
    listed: dict[str, list[str]]  # By taxonomy, the categories that have dictionary features.

    @cached_property
    def columns(self) -> WordMap:
        return WordMap.of(self.terms, np.arange(len(self.terms)))

    def width(self, group: str) -> int:
        if group == "clusters":
            return self.clusters.count if self.clusters else 0
        if group == "vectors":
            return int(base_lexicon().vectors.shape[1])
        return PER_CATEGORY * sum(map(len, self.listed.values())) if group == "dictionary" else len(self.terms)


class Features:
    """A site in one space. `stop_words` says whether they are kept."""

    def __init__(self, space: Space, text: SiteText, scores: dict[str, Scores]) -> None:
        self._space, self.text, self._scores = space, text, scores
        self.terms = text.look_up(space.columns)
        self._idf = space.idf.take(self.terms)
        self._tfidf = text.damped_weights * self._idf
        self._words: dict[bool, Array] = {}
        self.vector_weights = self._tfidf[text.with_vector]
        total = self.vector_weights @ text.vectors.astype(np.float32)
        self._vector_length = _length(total)
        self.vector: Array = total / self._vector_length

    def words(self, stop_words: bool) -> Array:
        """A row for each of WORD_GROUPS, and a column for each of the site's words."""
        if stop_words not in self._words:
            values = np.empty((len(WORD_GROUPS), len(self.terms)), np.float32)
            values[:-1] = np.log1p(_IN_PLACE @ self.text.counts.astype(np.float32))
            values[-1] = self.text.damped_weights
            values *= self._idf * ((self.terms >= 0) & (self.text.is_content | stop_words))
            lengths = np.sqrt(np.einsum("gw,gw->g", values, values))[:, None]
            self._words[stop_words] = values / np.maximum(lengths, 1e-9)
        return self._words[stop_words]

    def clusters(self, stop_words: bool) -> tuple[Array, Array]:
        """Each word's cluster, and what it adds to that cluster's value."""
        assert self._space.clusters
        clusters = self.text.look_up(self._space.clusters.of_word)
        values = self._tfidf**2 * ((clusters >= 0) & (self.text.is_content | stop_words))
        clusters = np.maximum(clusters, 0)
        return clusters, values / _length(np.bincount(clusters, values))

    def along(self, direction: Array) -> Array:
        """For each word with a vector, its part in the product of the site's vector and a direction."""
        return np.asarray(self.vector_weights * (self.text.vectors @ direction) / self._vector_length)

    def dictionary(self) -> Array:
        parts = []
        for taxonomy, categories in self._space.listed.items():
            scores = self._scores[taxonomy]
            table = np.empty((PER_CATEGORY, len(scores.categories)))
            table[:2] = np.log1p(np.array((scores.positive, scores.negative)) / scores.needed)
            table[2] = (scores.positive / (scores.positive.max() + scores.needed)) ** 2
            parts.append(scores.by_category(table, categories).ravel())
        return np.concatenate(parts)

    def group(self, name: str, stop_words: bool) -> tuple[Array, Array]:
        """One group's columns and values. A column may come more than once, and then its values add up."""
        if name in WORD_GROUPS:
            columns, values = self.terms, self.words(stop_words)[WORD_GROUPS.index(name)]
        elif name == "clusters":
            columns, values = self.clusters(stop_words)
        else:
            values = self.vector if name == "vectors" else self.dictionary()
            columns = np.arange(len(values))
        return columns[values != 0], values[values != 0]


def _length(values: Array) -> float:
    return math.sqrt(values @ values) or 1.0

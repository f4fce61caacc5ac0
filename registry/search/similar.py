"""Compare sites by their indexed terms: which words tell most of a site, and how close two sites are."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from classify.arrays import Array
from registry.core.search_terms import END, term_reader
from registry.search.related import related_words
from registry.store.search_index import StoredTerms, TermQuery

KEY_WORDS, LEADING_WORDS = 12, 3
_HEAD_WEIGHT = 4
_OPENING_CHARACTERS = 6_000  # Of the body's terms. What a site is, it says on its first pages.
_REPETITION = 0.7  # The power of a word's count.
_COMMONEST_RARITY, _UNLISTED_RARITY = 30, 55  # In -10 log10 of a word's share of running text.
_MEANING_SHARE = 0.6  # Of a similarity. The rest is from words in common.


class WordBag(NamedTuple):
    """A text's content words, as weights and as a multilingual vector. Each has length 1."""

    weights: dict[str, float]
    vector: Array

    def similarity(self, other: "WordBag") -> float:
        shared = sum(self.weights[word] * other.weights[word] for word in self.weights.keys() & other.weights.keys())
        return _MEANING_SHARE * float(self.vector @ other.vector) + (1 - _MEANING_SHARE) * shared


@lru_cache(100_000)
def _importance(lemma: str) -> tuple[float, int]:
    """How much a word tells, by its rarity, and its number in the lexicon. A stop-word or a number tells nothing."""
    reader = term_reader()
    is_stop_word = any(lemma in language.lemmatiser.stop_words for language in reader.languages.values())
    if is_stop_word or lemma == END or lemma.isdigit() or len(lemma) < 3:
        return 0.0, 0
    known = (forms.rarity[key] for forms in reader.lexicon.forms.values() if (key := forms.trie.get(lemma)) is not None)
    rarity = min(min(known, default=_UNLISTED_RARITY), _UNLISTED_RARITY)
    return max(1.0, rarity - _COMMONEST_RARITY), reader.lexicon.number(lemma)


def bag_of(terms: StoredTerms) -> WordBag:
    counts = Counter(terms.head.split() * _HEAD_WEIGHT + terms.body[:_OPENING_CHARACTERS].split())
    words = [word for word in counts if _importance(word)[0]]
    weights = np.array([counts[word] ** _REPETITION * _importance(word)[0] for word in words], np.float32)
    weights /= np.linalg.norm(weights) or 1
    places, vectors = term_reader().lexicon.vectors_of(np.array([_importance(word)[1] for word in words], np.int64))
    vector = weights[places] @ vectors.astype(np.float32)
    return WordBag(dict(zip(words, weights.tolist(), strict=True)), vector / (np.linalg.norm(vector) or 1))


def key_words(bag: WordBag) -> list[str]:
    """The words that weigh most and fit the whole. Those that the lexicon lacks, mostly names, come last."""
    words = list(bag.weights)
    places, vectors = term_reader().lexicon.vectors_of(np.array([_importance(word)[1] for word in words], np.int64))
    vectors, fit = vectors.astype(np.float32), np.full(len(words), 0.01)
    fit[places] = np.maximum(vectors @ bag.vector / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9), 0.02)
    merit = dict(zip(words, fit * np.array(list(bag.weights.values())), strict=True))
    return sorted(words, key=lambda word: (-merit[word], word))[:KEY_WORDS]


def candidate_queries(words: list[str]) -> list[TermQuery]:
    """Queries for sites that may be alike. The first is narrow, so that it is ranked whole even in a large store."""
    leading = [(word,) for word in words[:LEADING_WORDS]]
    others = [(word,) for word in words[LEADING_WORDS:]]
    translated = [(other,) for (word,) in leading for other in related_words(term_reader().lexicon, word)]
    thirds = [tuple(clause) for clause in (leading, others[0::2], others[1::2]) if clause]
    return [TermQuery(tuple(thirds)), TermQuery((tuple(dict.fromkeys(leading + others + translated)),))]

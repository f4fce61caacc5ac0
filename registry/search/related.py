"""Words close in meaning to a word, in every language of the lexicon."""

from functools import cache

import numpy as np

from classify.arrays import Array
from classify.lexicon import Lexicon

MIN_SIMILARITY = 0.75
WORDS_A_LANGUAGE = 3
_CANDIDATES = 60
_MARGIN = 0.08  # A language's further words must score within this of its best.
# A rare word's vector is often that of its first letters, as with `bicipite` beside `bici`, so common words go first.
_RARITY_PENALTY = 0.006


@cache
def _unit_vectors(lexicon: Lexicon) -> tuple[list[str], Array]:
    """Every lemma that has a vector, and those vectors."""
    added = (forms.words for code, forms in lexicon.forms.items() if code not in lexicon.base_languages)
    further = sorted({word for words in added for word in words}.difference(lexicon.rows))
    places, further_vectors = lexicon.vectors_of(np.array([lexicon.number(word) for word in further], np.int64))
    vectors = np.concatenate((lexicon.vectors, further_vectors), dtype=np.float32)
    vectors /= np.maximum(np.sqrt(np.einsum("wd,wd->w", vectors, vectors)), 1e-9)[:, None]
    return [*lexicon.words, *(further[place] for place in places)], vectors


def related_words(lexicon: Lexicon, lemma: str) -> list[str]:
    """The few nearest lemmas of each language, nearest first. Empty for a word that the lexicon lacks."""
    found, vector = lexicon.vectors_of(np.array([lexicon.number(lemma)], np.int64))
    if not len(found) or not vector.any():
        return []
    words, vectors = _unit_vectors(lexicon)
    similarity = vectors @ (vector[0] / np.linalg.norm(vector[0].astype(np.float32))).astype(np.float32)
    rows = np.argpartition(-similarity, _CANDIDATES)[:_CANDIDATES]
    near = {words[row]: float(similarity[row]) for row in rows if similarity[row] >= MIN_SIMILARITY}
    near.pop(lemma, None)
    chosen: set[str] = set()
    for forms in lexicon.forms.values():
        keys = {word: key for word in near if (key := forms.trie.get(word)) is not None}
        scores = {word: near[word] - _RARITY_PENALTY * forms.rarity[key] for word, key in keys.items()}
        best = sorted(scores, key=lambda word: (-scores[word], word))[:WORDS_A_LANGUAGE]
        chosen.update(word for word in best if scores[word] >= scores[best[0]] - _MARGIN)
    return sorted(chosen, key=lambda word: (-near[word], word))

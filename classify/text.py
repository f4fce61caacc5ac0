"""A site's text as both classifiers see it: one sequence of lemmas, each with its field, page and weight."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, chain, compress, repeat

import numpy as np

from classify.arrays import Array
from classify.lemmas import Lemmatiser
from classify.lexicon import Lexicon

_WRITTEN_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u00ad])+|\d+")


class Field(IntEnum):
    TITLE = 0
    HEADING = 1
    BODY = 2
    META = 3
    MARGIN = 4  # Menus, sidebars and footers.
    IMAGE = 5
    NOTICE = 6
    NAME = 7
    ANCHOR = 8
    NGRAM = 9


@dataclass
class Passage:
    field: Field
    page: str | None  # None for the domain name.
    weight: float
    text: str
    lemmatiser: Lemmatiser

    def __post_init__(self) -> None:
        self._chunks = self.text.split()
        self._by_chunk = list(map(self.lemmatiser.__getitem__, self._chunks))
        self.lemmas = [*chain.from_iterable(self._by_chunk), ""]

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._by_chunk)))

    def written(self, start: int, length: int) -> str:
        """Some of the lemmas as the page spells them."""
        first, last = bisect_right(self._ends, start), bisect_right(self._ends, start + length - 1)
        text = " ".join(self._chunks[first : last + 1])
        words = [(match, self.lemmatiser[match[0]]) for match in _WRITTEN_WORD.finditer(text)]
        begin = next((match.start() for match, lemmas in words if self.lemmas[start] in lemmas), 0)
        ends = [match.end() for match, lemmas in words if self.lemmas[start + length - 1] in lemmas]
        return text[begin : ends[-1 if length > 1 else 0] if ends else None]


@dataclass(frozen=True)
class Evidence:
    word: str
    weight: float
    page: str | None


class SiteText:
    def __init__(self, passages: list[Passage], language: str, unreadable: bool, lexicon: Lexicon) -> None:
        self.passages = sorted(passages, key=lambda passage: passage.field)
        self.language = language
        self.unreadable = unreadable
        sizes = [len(passage.lemmas) for passage in self.passages]
        self._starts = [0, *accumulate(sizes)]
        self.sequence = list(chain.from_iterable(passage.lemmas for passage in self.passages))
        self.sequence_weights = np.repeat([passage.weight for passage in self.passages], sizes)

        # The arrays below have one column for each distinct lemma, in the order of `words`.
        self.words = list(dict.fromkeys(self.sequence))
        self.columns = dict(zip(self.words, range(len(self.words)), strict=True))
        columns = np.fromiter(map(self.columns.__getitem__, self.sequence), np.intp, len(self.sequence))
        fields = np.repeat(np.array([passage.field for passage in self.passages], np.intp), sizes)
        size = len(self.words)
        # Columns are numbered in order of first appearance, so each new maximum is a first place.
        self.first_places = np.flatnonzero(np.diff(np.maximum.accumulate(columns), prepend=-1)).tolist()
        self.counts = np.bincount(fields * size + columns, minlength=len(Field) * size).reshape(len(Field), size)
        self.weights = np.bincount(columns, self.sequence_weights, size)
        if size:
            self.counts[:, self.columns[""]] = self.weights[self.columns[""]] = 0
        self.length = int(self.counts[: Field.NOTICE].sum())
        self.lexicon_rows = np.fromiter(map(lexicon.rows.get, self.words, repeat(-1)), np.intp, size)
        self._unlisted: list[int] = np.flatnonzero(self.lexicon_rows < 0).tolist()
        self.is_stop_word = np.zeros(size, bool)
        self.is_stop_word[[column for column in self._unlisted if self.words[column].isdigit()]] = True
        for lemmatiser in {passage.lemmatiser.language.code: passage.lemmatiser for passage in passages}.values():
            self.is_stop_word[[self.columns[word] for word in self.columns.keys() & lemmatiser.stop_words]] = True
        self.with_vector = np.flatnonzero(~self.is_stop_word & (self.lexicon_rows >= 0))
        self.vectors = lexicon.vectors.take(self.lexicon_rows[self.with_vector], axis=0)

    def look_up(self, of_lexicon: Array, of_others: dict[str, int]) -> Array:
        """A number for each word, or -1."""
        found = of_lexicon.take(self.lexicon_rows)
        found[self._unlisted] = [of_others.get(self.words[column], -1) for column in self._unlisted]
        return found

    def content_words(self) -> list[str]:
        """The running text without its stop-words, for word2vec."""
        kept = set(compress(self.words, ~self.is_stop_word & (self.weights > 0)))
        return [word for passage in self.passages if passage.weight for word in passage.lemmas if word in kept]

    def evidence(self, position: int, length: int, weight: float) -> Evidence:
        """For some lemmas of the sequence."""
        index = bisect_right(self._starts, position) - 1
        passage = self.passages[index]
        return Evidence(passage.written(position - self._starts[index], length), round(weight, 2), passage.page)

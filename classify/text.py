"""A site's text as both classifiers see it: one sequence of numbered lemmas, each with its field, page and weight."""

import re
from bisect import bisect_right
from enum import IntEnum
from itertools import accumulate, repeat
from operator import attrgetter

import numpy as np

from classify.answers import Evidence
from classify.arrays import Array
from classify.lemmas import END, NUMBER_BYTES, Lemmatiser
from classify.lexicon import DIGITS, Lexicon, WordMap

REPETITION = 0.7  # A word said ten times is worth five said once.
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


FIELD_COUNT = len(Field)


class Passage:
    __slots__ = ("_by_chunk", "_chunks", "_ends", "field", "lemmatiser", "numbers", "page", "weight")

    def __init__(self, field: Field, page: str | None, weight: float, text: str, lemmatiser: Lemmatiser) -> None:
        """The domain name has no page."""
        self.field, self.page, self.weight, self.lemmatiser = field, page, weight, lemmatiser
        self._chunks = text.split()
        self._ends: list[int] = []
        self._by_chunk = list(map(lemmatiser.__getitem__, self._chunks))
        self.numbers = b"".join(self._by_chunk) + END

    def written(self, start: int, length: int) -> str:
        """Some of the lemmas as the page spells them."""
        start, last = start * NUMBER_BYTES, (start + length - 1) * NUMBER_BYTES
        self._ends = self._ends or list(accumulate(map(len, self._by_chunk)))
        text = " ".join(self._chunks[bisect_right(self._ends, start) : bisect_right(self._ends, last) + 1])
        if (bare := text.strip(".,:;!?()")).isalpha():
            return bare
        opening, closing = self.numbers[start : start + NUMBER_BYTES], self.numbers[last : last + NUMBER_BYTES]
        words = [(match, self.lemmatiser[match[0]]) for match in _WRITTEN_WORD.finditer(text)]
        begin = next((match.start() for match, numbers in words if opening in numbers), 0)
        ends = [match.end() for match, numbers in words if closing in numbers]
        return text[begin : ends[-1 if length > 1 else 0] if ends else None]


class SiteText:
    def __init__(
        self, passages: list[Passage], language: str, unreadable: bool, lexicon: Lexicon, lead: Passage | None = None
    ) -> None:
        """The `lead` repeats some words of another passage, to give them more weight."""
        passages = [*passages, lead] if lead else passages
        self._passages = passages = sorted(passages, key=attrgetter("field"))
        self.language = language
        self.unreadable = unreadable
        sizes = [len(passage.numbers) // NUMBER_BYTES for passage in passages]
        self._starts = [0, *accumulate(sizes)]
        self.sequence = np.frombuffer(b"".join([passage.numbers for passage in passages]), np.int64)
        self.sequence_weights = np.array([passage.weight for passage in passages]).repeat(sizes)
        fields = np.array([passage.field for passage in passages], np.intp).repeat(sizes)

        # The arrays below have one column for each distinct lemma, in the order of `words`. Breaks sort last.
        order = self.sequence.argsort()
        ordered = self.sequence[order]
        ends = (ordered[1:] != ordered[:-1]).nonzero()[0] + 1
        edges = np.concatenate(([0], ends))
        self.words, size = ordered[edges[:-1]], len(ends)
        self.first_places = np.minimum.reduceat(order, edges)[:-1]
        order, columns = order[: edges[-1]], np.arange(size).repeat(ends - edges[:-1])
        self.counts = np.bincount(fields[order] * size + columns, None, FIELD_COUNT * size).reshape(FIELD_COUNT, size)
        self.weights = np.bincount(columns, self.sequence_weights[order], size)
        self.damped_weights = self.weights.astype(np.float32) ** REPETITION
        self.length = int(self.counts[: Field.NOTICE].sum())
        self.words_read = self.length - (len(lead.numbers) // NUMBER_BYTES - 1 if lead else 0)

        listed, digits = self.words.searchsorted((len(lexicon.words), DIGITS))
        self._listed, self._unlisted = self.words[:listed], self.words[listed:].tolist()
        self.is_content = np.arange(size) < digits
        for lemmatiser in {id(passage.lemmatiser): passage.lemmatiser for passage in passages}.values():
            self.is_content &= self.look_up(lemmatiser.stop_numbers) < 0
        content = self.is_content.nonzero()[0]
        positions, self.vectors = lexicon.vectors_of(self.words[content])
        self.with_vector = content[positions]

    def look_up(self, table: WordMap) -> Array:
        """The table's value for each word, or -1."""
        found = np.empty(len(self.words), np.intp)
        found[: len(self._listed)] = table.of_lexicon.take(self._listed)
        found[len(self._listed) :] = list(map(table.of_others.get, self._unlisted, repeat(-1)))
        return found

    def content_words(self) -> list[int]:
        """The running text without its stop-words."""
        kept = np.isin(self.sequence, self.words[self.is_content]) & (self.sequence_weights > 0)
        return list(self.sequence[kept].tolist())

    def evidence(self, position: int, length: int, weight: float) -> Evidence:
        """For some lemmas of the sequence."""
        index = bisect_right(self._starts, position) - 1
        passage = self._passages[index]
        return Evidence(passage.written(position - self._starts[index], length), round(weight, 2), passage.page)

"""The shipped lexicon: for each language its word forms, and for each lemma a multilingual vector."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import marisa_trie
import numpy as np

from classify import arrays
from classify.arrays import Array

SHIPPED = Path(__file__).parent / "shipped"
FILE = SHIPPED / "lexicon.npz"
# A lemma's number is its row. One that the lexicon lacks gets a hash with one of these bits, which sort it last.
UNLISTED, DIGITS = 1 << 60, 1 << 61


@dataclass(frozen=True)
class Forms:
    """One language's forms. The trie numbers them, and the two sequences follow that numbering."""

    trie: marisa_trie.Trie
    lemmas: memoryview  # Rows of Lexicon.words.
    rarity: bytes  # -10 log10 of the form's share of running text.


@dataclass(frozen=True)
class Lexicon:
    digest: str
    words: list[str]
    rows: dict[str, int]
    vectors: Array
    forms: dict[str, Forms]

    def lemma(self, form: str, language: str) -> str | None:
        forms = self.forms.get(language)
        if forms is None or (key := forms.trie.get(form)) is None:
            return None
        row: int = forms.lemmas[key]
        return self.words[row]

    def number(self, lemma: str) -> int:
        if (row := self.rows.get(lemma)) is not None:
            return row
        digest = hashlib.blake2s(lemma.encode(), digest_size=7).digest()
        return int.from_bytes(digest) | (DIGITS if lemma.isdigit() else UNLISTED)


@dataclass(frozen=True)
class WordMap:
    """From the numbers of lemmas to small values, or to -1. An array is far quicker to consult than a large dict."""

    of_lexicon: Array
    of_others: dict[int, int]

    @classmethod
    def of(cls, numbers: Array, values: Array) -> Self:
        of_lexicon = np.full(len(load_lexicon().words), -1, values.dtype)
        listed = numbers < UNLISTED
        of_lexicon[numbers[listed]] = values[listed]
        return cls(of_lexicon, dict(zip(numbers[~listed].tolist(), values[~listed].tolist(), strict=True)))


@cache
def load_lexicon() -> Lexicon:
    header, content = arrays.read(FILE)
    words = arrays.to_words(content["words"])
    forms = {
        language: Forms(
            marisa_trie.Trie().frombytes(content[f"{language}.forms"].tobytes()),
            content[f"{language}.lemmas"].data,
            content[f"{language}.rarity"].tobytes(),
        )
        for language in header["languages"]
    }
    rows = dict(zip(words, range(len(words)), strict=True))
    return Lexicon(header["digest"], words, rows, content["vectors"], forms)

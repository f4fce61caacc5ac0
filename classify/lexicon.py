"""The lexicon: each language's word forms with their lemmas, and a multilingual vector for each lemma.

The base lexicon, `shipped/lexicon.npz`, never changes, since trained models refer to its lemmas by row. Each further
language has a file of its own, `languages/<code>.npz` in a dictionaries folder. Its lemmas are numbered by a hash, as
any unknown word is, so adding a language changes no number and every model keeps working.
"""

import hashlib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import marisa_trie
import numpy as np

from classify import arrays
from classify.arrays import Array
from crawler.core import dictionaries
from crawler.core.errors import InputError

SHIPPED = Path(__file__).parent / "shipped"
FILE = SHIPPED / "lexicon.npz"
ADDED_FILES = "languages/[a-z][a-z].npz"
# A lemma's number is its row in the base lexicon. Any other gets a hash with one of these bits, which sort it last.
UNLISTED, DIGITS = 1 << 60, 1 << 61


@dataclass(frozen=True)
class Forms:
    """One language's word forms. The trie numbers them, and `lemmas` and `rarity` follow that numbering."""

    trie: marisa_trie.Trie
    lemmas: memoryview  # Indexes into `words`.
    rarity: bytes  # -10 log10 of the form's share of running text.
    words: list[str]


@dataclass(frozen=True, eq=False)
class Lexicon:
    digest: str  # Of the base lexicon.
    words: list[str]  # The base lexicon's lemmas.
    rows: dict[str, int]
    vectors: Array  # A row for each of `words`.
    forms: dict[str, Forms]
    base_languages: tuple[str, ...]
    added: Array  # The numbers of the further languages' lemmas, sorted.
    added_vectors: Array

    def lemma(self, form: str, language: str) -> str | None:
        forms = self.forms.get(language)
        if forms is None or (key := forms.trie.get(form)) is None:
            return None
        row: int = forms.lemmas[key]
        return forms.words[row]

    def number(self, lemma: str) -> int:
        if (row := self.rows.get(lemma)) is not None:
            return row
        digest = hashlib.blake2s(lemma.encode(), digest_size=7).digest()
        return int.from_bytes(digest) | (DIGITS if lemma.isdigit() else UNLISTED)

    def vectors_of(self, numbers: Array) -> tuple[Array, Array]:
        """The positions of the lemma numbers that have a vector, and those vectors."""
        listed = (numbers < UNLISTED).nonzero()[0]
        vectors = self.vectors.take(numbers[listed], axis=0)
        if len(listed) == len(numbers) or not len(self.added):
            return listed, vectors
        others = (numbers >= UNLISTED).nonzero()[0]
        rows = self.added.searchsorted(numbers[others])
        found = self.added.take(rows, mode="clip") == numbers[others]
        return np.concatenate((listed, others[found])), np.concatenate((vectors, self.added_vectors[rows[found]]))


@dataclass(frozen=True)
class WordMap:
    """Maps the numbers of lemmas to small values, or to -1. An array is far quicker to consult than a large dict."""

    of_lexicon: Array
    of_others: dict[int, int]

    @classmethod
    def of(cls, numbers: Array, values: Array) -> Self:
        of_lexicon = np.full(len(base_lexicon().words), -1, values.dtype)
        listed = numbers < UNLISTED
        of_lexicon[numbers[listed]] = values[listed]
        return cls(of_lexicon, dict(zip(numbers[~listed].tolist(), values[~listed].tolist(), strict=True)))


def _forms(language: str, content: dict[str, Array], words: list[str]) -> Forms:
    trie = marisa_trie.Trie().frombytes(content[f"{language}.forms"].tobytes())
    return Forms(trie, content[f"{language}.lemmas"].data, content[f"{language}.rarity"].tobytes(), words)


@cache
def base_lexicon() -> Lexicon:
    """The lexicon without any further language."""
    header, content = arrays.read(FILE)
    words, vectors = arrays.to_words(content["words"]), content["vectors"]
    forms = {language: _forms(language, content, words) for language in header["languages"]}
    rows = dict(zip(words, range(len(words)), strict=True))
    return Lexicon(header["digest"], words, rows, vectors, forms, tuple(forms), np.empty(0, np.int64), vectors[:0])


def load_lexicon(own: Path | None = None) -> Lexicon:
    """The base lexicon, with the further languages of the shipped dictionaries and of an own folder."""
    return _with_languages(tuple((path, path.stat().st_mtime_ns) for path in dictionaries.find(ADDED_FILES, own)))


@lru_cache(2)
def _with_languages(files: tuple[tuple[Path, int], ...]) -> Lexicon:
    base = base_lexicon()
    forms, numbers, vectors = dict(base.forms), [base.added], [base.added_vectors]
    for path, _ in files:
        header, content = arrays.read(path)
        if header.get("extends") != base.digest or header.get("language") != path.stem:
            raise InputError(f"{path}: not a lexicon that `tld-census language {path.stem}` made")
        forms[path.stem] = _forms(path.stem, content, arrays.to_words(content["words"]))
        numbers.append(content["numbers"])
        vectors.append(content["vectors"])
    added, firsts = np.unique(np.concatenate(numbers), return_index=True)
    added_vectors = np.concatenate(vectors)[firsts]
    return Lexicon(base.digest, base.words, base.rows, base.vectors, forms, base.base_languages, added, added_vectors)

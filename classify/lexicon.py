"""The shipped lexicon: for each language its word forms, and for each lemma a multilingual vector."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import marisa_trie

from classify import arrays
from classify.arrays import Array

SHIPPED = Path(__file__).parent / "shipped"
FILE = SHIPPED / "lexicon.npz"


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
        return self.words[forms.lemmas[key]]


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
    return Lexicon(header["digest"], words, {word: row for row, word in enumerate(words)}, content["vectors"], forms)

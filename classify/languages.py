"""The languages that can be read: one file each in dictionaries/languages."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from classify.tokens import fold_word, tokens
from crawler.core import dictionaries
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml

FILES = "languages/*.toml"


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    tlds: list[str] = []
    endings: list[str] = []
    compounds: bool = False
    stop_words: str = ""
    own_lemmas: str = ""
    lemmas: dict[str, str] = {}


@dataclass(frozen=True)
class Language:
    code: str
    tlds: frozenset[str]
    endings: tuple[str, ...]  # Longest first.
    compounds: bool
    stop_words: frozenset[str]
    lemmas: dict[str, str]  # Form to lemma, ahead of the lexicon.


def load_languages(own: Path | None = None) -> dict[str, Language]:
    """An own file for a shipped language adds to it."""
    files: dict[str, list[_File]] = {}
    for path in dictionaries.find(FILES, own):
        if path.name.startswith("."):
            continue
        if len(path.stem) != 2 or not path.stem.isalpha():
            raise InputError(f"{path}: name a language's file by its two-letter ISO 639-1 code")
        try:
            files.setdefault(path.stem.lower(), []).append(msgspec.convert(read_toml(path), _File))
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: {error}") from error
    return {code: _merged(code, parts) for code, parts in files.items()}


def _merged(code: str, parts: list[_File]) -> Language:
    lemmas: dict[str, str] = {}
    for part in parts:
        lemmas |= {form: form for form in tokens(part.own_lemmas)}
        lemmas |= {form: fold_word(lemma) for lemma, forms in part.lemmas.items() for form in tokens(forms)}
    return Language(
        code,
        tlds=frozenset(tld for part in parts for tld in part.tlds),
        endings=tuple(sorted((fold_word(end) for part in parts for end in part.endings if end), key=len, reverse=True)),
        compounds=any(part.compounds for part in parts),
        stop_words=frozenset(word for part in parts for word in tokens(part.stop_words)),
        lemmas=lemmas,
    )

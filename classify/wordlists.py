"""A category's word list, as an analyst writes it."""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from classify.languages import load_languages
from classify.taxonomy import Taxonomy, load_taxonomies
from classify.tokens import tokens
from crawler.core import dictionaries
from crawler.core.errors import InputError
from crawler.core.textfile import read_entries

SHARED = "_shared"
ANY = "any"
MAX_PHRASE_WORDS = 6
MAX_ENTRIES = 200_000
_SEPARATORS = re.compile("[,;\t]")


class WordKind(IntEnum):
    STRONG_NEGATIVE = -3
    NEGATIVE = -2
    IGNORE = 0  # Takes a shipped entry back.
    OTHER = 1
    POSITIVE = 2
    STRONG_POSITIVE = 3


_KINDS = {
    "positive": (WordKind.POSITIVE, WordKind.STRONG_POSITIVE),
    "negative": (WordKind.NEGATIVE, WordKind.STRONG_NEGATIVE),
    "other": (WordKind.OTHER, WordKind.OTHER),
    "ignore": (WordKind.IGNORE, WordKind.IGNORE),
}


class WordEntry(NamedTuple):
    text: str
    forms: list[str]
    language: str
    kind: WordKind
    category: str  # Or SHARED.
    path: Path
    line: int
    is_own: bool


def read_wordlists(taxonomy: Taxonomy, languages: Collection[str], own: Path | None) -> list[WordEntry]:
    """Shipped entries first."""
    entries = []
    for path in dictionaries.find(f"taxonomies/{taxonomy.id}/*.txt", own):
        if path.name.startswith((".", "~")):  # What editors and macOS leave beside a file.
            continue
        if path.stem != SHARED and path.stem not in taxonomy.listed:
            raise InputError(f"{path}: taxonomy.toml has no category {path.stem!r} that takes words")
        for entry in _read(path, languages):
            entries.append(entry)
            if len(entries) > MAX_ENTRIES:
                raise InputError(f"{path}, line {entry.line}: more than {MAX_ENTRIES:,} entries in one taxonomy")
    return entries


def listed_forms(language: str, own: Path) -> set[str]:
    """The words of every list's entries in one language."""
    languages = {*load_languages(own), language}
    entries = (entry for it in load_taxonomies(own).values() for entry in read_wordlists(it, languages, own))
    return {form for entry in entries if entry.language == language for form in entry.forms}


def _read(path: Path, languages: Collection[str]) -> Iterator[WordEntry]:
    category, language, kinds = path.stem, "", None
    is_own = not path.is_relative_to(dictionaries.SHIPPED)
    for number, line in read_entries(path):
        if line.lstrip('"').startswith("["):
            language, _, name = " ".join(line.strip('[],;\t "').lower().split()).partition(" ")
            if name not in _KINDS:
                raise InputError(f"{path}, line {number}: a section is [<language> {'|'.join(_KINDS)}]")
            if language != ANY and language not in languages:
                raise InputError(f"{path}, line {number}: no language {language!r}; add languages/<code>.toml")
            kinds = _KINDS[name]
            continue
        if kinds is None:
            raise InputError(f"{path}, line {number}: words before any section, such as [it positive]")
        for cell in _SEPARATORS.split(line):
            if text := cell.strip().strip('"'):
                yield WordEntry(
                    text, tokens(text), language, kinds[text.startswith("+")], category, path, number, is_own
                )

"""Classify a link by the words of its URL and anchor, with the phrases in skip.txt, pages.txt and the packs."""

import re
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from crawler.core.countries import Countries, Country
from crawler.core.dictionaries import find
from crawler.core.errors import InputError
from crawler.core.text import fold
from crawler.core.textfile import read_entries

_WORDS = re.compile(r"[^\W\d_]+")
_SEGMENTS = re.compile(r"[/?&=]")
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm)$")


class PageKind(StrEnum):
    """The sections of the two files. Where a link fits several, the first holds."""

    ACTION = "action"
    SKIP = "skip"
    CONTACT = "contact"
    MINOR = "minor"
    TELLING = "telling"
    ENTRANCE = "entrance"
    FIRST_LANGUAGE = "first-language"
    LANGUAGE = "language"


_KINDS_IN_PACKS = {
    "version": PageKind.LANGUAGE,
    "contact": PageKind.CONTACT,
    "legal": PageKind.SKIP,
    "account": PageKind.SKIP,
    "cart": PageKind.SKIP,
    "add_to_cart": PageKind.ACTION,
}


def _phrase(text: str) -> str:
    return " ".join(_WORDS.findall(fold(text)))


class PageWords:
    def __init__(self, dictionaries: Path | None = None, country: Country | None = None) -> None:
        """Links to a version in the language of `country` are FIRST_LANGUAGE."""
        self._whole: dict[str, PageKind] = {}
        self._starts: dict[str, PageKind] = {}
        countries = Countries(dictionaries)
        for field, kind in _KINDS_IN_PACKS.items():
            for entry in countries.words(field):
                self._add(entry, kind)
        for path in (*find("pages.txt", dictionaries), *find("skip.txt", dictionaries)):
            self._load(path, PageKind.SKIP if path.name == "skip.txt" else PageKind.TELLING)
        for entry in (*country.pack.languages, *country.pack.words.version) if country else ():
            self._add(entry, PageKind.FIRST_LANGUAGE)
        self.kind_of_text = lru_cache(maxsize=20_000)(self._kind_of_text)

    def _load(self, path: Path, kind: PageKind) -> None:
        for number, line in read_entries(path):
            if line.startswith("["):
                try:
                    kind = PageKind(line.strip("[],; \t").lower())
                except ValueError:
                    raise InputError(f"{path}, line {number}: {line} is not one of {', '.join(PageKind)}") from None
                continue
            for entry in filter(None, (part.strip(' "') for part in re.split(r"[,;\t]", line))):
                if not self._add(entry, kind):
                    raise InputError(f"{path}, line {number}: {entry!r} has no word in it")

    def _add(self, entry: str, kind: PageKind) -> bool:
        """False if the entry has no word."""
        if phrase := _phrase(entry):
            (self._starts if entry.endswith("*") else self._whole)[phrase] = kind
        return bool(phrase)

    def _kind_of_text(self, text: str) -> PageKind | None:
        phrase = _phrase(_EXTENSION.sub("", unquote(text).lower()))
        if phrase in self._whole:
            return self._whole[phrase]
        while phrase and phrase not in self._starts:
            phrase = phrase.rpartition(" ")[0]
        return self._starts.get(phrase)

    def kinds(self, target: str, anchor: str = "") -> set[PageKind | None]:
        """The kind of each part of a path and query, and of the anchor."""
        return {self.kind_of_text(text[:80]) for text in (*_SEGMENTS.split(target, 12), anchor) if text}

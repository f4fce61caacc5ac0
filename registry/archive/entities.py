"""Places, persons and organisations in a URL's words, from gazetteers and the words beside a name."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from crawler.core import dictionaries
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml
from registry.archive.language import Languages
from registry.archive.url_words import MIN_LETTERS, Phrase, name_words, read_names, read_words

MAX_ENTITY_WORDS = 2
ORDINARY_ZIPF = 3.0  # A word this common is not taken for an unlisted name.
_CUES = ("place", "not_a_name", "organisation_before", "organisation_of_place", "organisation_after")
_WITHOUT_UMLAUTS = str.maketrans("äöüÄÖÜ", "aouaou")  # URLs have both "suedtirol" and "sudtirol".
_OF = frozenset({"di", "of"})


class EntityKind(StrEnum):
    PLACE = "place"
    PERSON = "person"
    ORGANISATION = "organisation"


class Entity(NamedTuple):
    name: str
    kind: EntityKind


def label(words: Phrase) -> str | None:
    """The name as it is stored, or None if it is too long. As in the paper, short words do not count."""
    if len(words) > MAX_ENTITY_WORDS:
        words = tuple(word for word in words if len(word) >= MIN_LETTERS)
    return " ".join(words) if 0 < len(words) <= MAX_ENTITY_WORDS else None


def stored_spellings(name: str) -> list[str]:
    """How a name that a user typed may be stored."""
    stored = label(name_words(name))
    if stored is None:
        raise InputError(f"{name!r} cannot be an entity: a name has one or two words")
    return sorted({stored, label(name_words(name.translate(_WITHOUT_UMLAUTS))) or stored})


def _read_cues(own: Path | None) -> dict[str, set[Phrase]]:
    cues: dict[str, set[Phrase]] = {key: set() for key in _CUES}
    for path in dictionaries.find("entities/cues.toml", own):
        for key, entries in read_toml(path).items():
            if key not in cues or not isinstance(entries, list) or not all(isinstance(text, str) for text in entries):
                raise InputError(f"{path}: {key!r} must be a list of words, named one of {', '.join(_CUES)}")
            cues[key].update(map(name_words, entries))
    return cues


class EntityFinder:
    def __init__(self, languages: Languages, stop_words: frozenset[str], own: Path | None = None) -> None:
        self._languages, self._stop_words, self._cues = languages, stop_words, _read_cues(own)
        self._first_names = read_words("entities/first-names*.txt", own)
        self._first_names -= read_words("entities/not-first-names*.txt", own)
        self._surnames = read_words("entities/surnames*.txt", own)
        self._cued = read_names("entities/cued-places*.txt", own)
        self._cued -= read_names("entities/places.txt", own) - read_names("entities/cued-places.txt", own)
        self._names = dict.fromkeys(read_names("entities/places*.txt", own) | self._cued, EntityKind.PLACE)
        self._names |= dict.fromkeys(read_names("entities/persons*.txt", own), EntityKind.PERSON)
        self._names |= dict.fromkeys(read_names("entities/organisations*.txt", own), EntityKind.ORGANISATION)
        for name in read_names("entities/not-entities*.txt", own) | {(word,) for word in stop_words}:
            self._names.pop(name, None)
        self._surnames |= {name[-1] for name, kind in self._names.items() if kind is EntityKind.PERSON}
        self._longest: dict[str, int] = {}  # By first word.
        for name in self._names:
            self._longest[name[0]] = max(len(name), self._longest.get(name[0], 0))

    def find(self, phrase: Phrase) -> list[Entity]:
        """The entities in a phrase. The longest match wins, so that a name too long to keep leaves no part behind."""
        found, start = [], 0
        while start < len(phrase):
            matches = [
                match for rule in (self._listed, self._organisation, self._person) if (match := rule(phrase, start))
            ]
            length, kind = max(matches, key=lambda match: match[0]) if matches else (1, None)
            if (
                kind
                and not self._follows("not_a_name", phrase, start)
                and (name := label(phrase[start : start + length]))
            ):
                found.append(Entity(name, kind))
            start += length
        return found

    def _follows(self, cue: str, phrase: Phrase, start: int) -> bool:
        return any(start >= length and phrase[start - length : start] in self._cues[cue] for length in (1, 2))

    def _is_uncommon(self, word: str) -> bool:
        return len(word) > MIN_LETTERS and word not in self._stop_words and self._languages.zipf(word) < ORDINARY_ZIPF

    def _listed(self, phrase: Phrase, start: int) -> tuple[int, EntityKind] | None:
        for length in range(min(self._longest.get(phrase[start], 0), len(phrase) - start), 0, -1):
            name = phrase[start : start + length]
            if kind := self._names.get(name):
                needs_cue = kind is EntityKind.PLACE and name in self._cued
                return None if needs_cue and not self._follows("place", phrase, start) else (length, kind)
        return None

    def _organisation(self, phrase: Phrase, start: int) -> tuple[int, EntityKind] | None:
        if start + 1 == len(phrase):
            return None
        first, second = phrase[start : start + 2]
        if (second,) in self._cues["organisation_after"] and (self._is_uncommon(first) or (first,) in self._names):
            return 2, EntityKind.ORGANISATION
        if (first,) in self._cues["organisation_before"] and (second,) not in self._names:
            is_name = self._is_uncommon(second) or (second in self._surnames and second not in self._first_names)
            return (2, EntityKind.ORGANISATION) if is_name else None
        if (first,) in self._cues["organisation_of_place"]:
            length = 3 if second in _OF else 2
            if self._names.get(phrase[start + length - 1 : start + length]) is EntityKind.PLACE:
                return length, EntityKind.ORGANISATION
        return None

    def _person(self, phrase: Phrase, start: int) -> tuple[int, EntityKind] | None:
        if phrase[start] not in self._first_names or start + 1 == len(phrase):
            return None
        if phrase[start + 1] in self._first_names and self._is_surname(phrase[start + 2 : start + 3]):
            return 3, EntityKind.PERSON
        return (2, EntityKind.PERSON) if self._is_surname(phrase[start + 1 : start + 2]) else None

    def _is_surname(self, words: Phrase) -> bool:
        return any(
            (word in self._surnames and word not in self._stop_words) or self._is_uncommon(word) for word in words
        )

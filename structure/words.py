"""The word lists of dictionaries/structure/words.toml."""

from functools import cache
from pathlib import Path

import msgspec

import dictionaries
from dictionaries.errors import InputError
from dictionaries.textfile import read_toml

SHIPPED = Path(dictionaries.__file__).parent / "structure" / "words.toml"


class Words(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    overview: tuple[str, ...]
    back: tuple[str, ...]
    either_way: tuple[str, ...]
    onward: tuple[str, ...]
    filler: tuple[str, ...]
    cross_listings: frozenset[str]
    categories: frozenset[str]
    paging: frozenset[str]
    tracking: frozenset[str]
    sessions: frozenset[str]
    files: frozenset[str]
    languages: frozenset[str]
    by: tuple[str, ...]
    staff: frozenset[str]
    profiles: frozenset[str]
    people: frozenset[str]
    published: tuple[str, ...]
    updated: tuple[str, ...]
    months: tuple[str, ...]


def read_words(path: Path) -> Words:
    try:
        found = msgspec.convert(read_toml(path), Words)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from error
    if len(found.months) != 12:
        raise InputError(f"{path}: `months` needs twelve entries")
    return found


@cache
def words() -> Words:
    return read_words(SHIPPED)


def begins_with(text: str, phrases: tuple[str, ...]) -> bool:
    """Whether the text opens with one of the phrases as whole words, arrows and brackets aside."""
    text = text[:40].lower().lstrip(" «‹<←→↑[(")
    if not text.startswith(phrases):
        return False
    return any(text.startswith(phrase) and not text[len(phrase) : len(phrase) + 1].isalpha() for phrase in phrases)

"""The word lists of dictionaries/structure/words.toml."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from crawler.core import dictionaries
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml

SHIPPED = dictionaries.SHIPPED / "structure" / "words.toml"

Opening = Callable[[str], object]


class StructureWords(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    overview: tuple[str, ...]
    back: tuple[str, ...]
    either_way: tuple[str, ...]
    onward: tuple[str, ...]
    filler: tuple[str, ...]
    cross_listings: frozenset[str]
    machinery: frozenset[str]
    categories: frozenset[str]
    products: frozenset[str]
    shops: frozenset[str]
    blogs: frozenset[str]
    utility: frozenset[str]
    body_classes: dict[str, tuple[str, ...]]
    paging: frozenset[str]
    languages: frozenset[str]
    by: tuple[str, ...]
    staff: frozenset[str]
    profiles: frozenset[str]
    people: frozenset[str]
    published: tuple[str, ...]
    updated: tuple[str, ...]
    months: tuple[str, ...]


def read_words(path: Path) -> StructureWords:
    try:
        found = msgspec.convert(read_toml(path), StructureWords)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from error
    if len(found.months) != 12:
        raise InputError(f"{path}: `months` needs twelve entries")
    return found


@cache
def words() -> StructureWords:
    return read_words(SHIPPED)


class Openings(NamedTuple):
    """Each tells whether a text opens with one of its list's phrases as whole words, arrows and brackets aside."""

    overview: Opening
    back: Opening
    either_way: Opening
    onward: Opening
    filler: Opening


@cache
def opens() -> Openings:
    lists = ("|".join(map(re.escape, getattr(words(), name))) or "(?!)" for name in Openings._fields)
    return Openings(*(re.compile(rf"[ «‹<←→↑\[(]{{0,9}}(?:{phrases})(?![^\W\d_])", re.I).match for phrases in lists))

"""Match typed words against names and titles, whatever their case, accents, apostrophes and order."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, false, or_, select

from crawler.core.errors import InputError
from crawler.core.names import normalise
from crawler.core.text import fold
from registry.store.database import is_among
from registry.store.tables.records import records

MAX_WORDS = 8
_BETWEEN_WORDS = re.compile(r"[\s'’‘ʼ`´]+")
_LAST_LETTER = 0x52F  # The end of Latin, Greek and Cyrillic.


def matching(
    connection: Connection, typed: str, domain: ColumnElement[Any], title: ColumnElement[Any]
) -> ColumnElement[bool]:
    """The condition that each word is part of the name or of the title, or that the text is the name or its URL."""
    words = list(dict.fromkeys(filter(None, _BETWEEN_WORDS.split(typed))))
    if len(words) > MAX_WORDS:
        raise InputError(f"a search of names and titles takes up to {MAX_WORDS} words")
    international = _international_names(connection)

    def holds(word: str) -> ColumnElement[bool]:
        folded = fold(word)
        named = [name for name, spelt in international.items() if folded in spelt]
        return or_(
            domain.contains(folded, autoescape=True),
            is_among(connection, domain, named) if named else false(),
            # "Straße" folds to "strasse", so both spellings are tried.
            *(_contains(connection, title, text) for text in {folded, word.lower(), folded.replace("ss", "ß")}),
        )

    found = and_(*map(holds, words)) if words else false()
    with suppress(InputError):
        return or_(found, domain == normalise(typed).removeprefix("www."))
    return found


def _international_names(connection: Connection) -> dict[str, str]:
    """Each name that is stored in Punycode, with its folded spelling."""
    query = select(records.c.domain).where(records.c.domain > "xn--", records.c.domain < "xn-.")
    return {name: _spelt(name) for name in connection.scalars(query)}


@lru_cache(100_000)
def _spelt(name: str) -> str:
    label, dot, rest = name.removeprefix("xn--").partition(".")
    with suppress(UnicodeError):
        return fold(label.encode().decode("punycode")) + dot + rest
    return name


@cache
def _spellings() -> dict[str, str]:
    """For each plain letter, all the letters that fold to it."""
    found = defaultdict[str, str](str)
    for letter in map(chr, range(_LAST_LETTER + 1)):
        if letter.isalpha():
            found[fold(letter)] += letter
    return dict(found)


def _contains(connection: Connection, column: ColumnElement[Any], word: str) -> ColumnElement[bool]:
    """Neither database folds accents by itself, so each letter becomes a class of its spellings."""
    is_sqlite = connection.dialect.name == "sqlite"

    def pattern(character: str) -> str:
        if letters := _spellings().get(fold(character)):
            return f"[{letters}]"
        if is_sqlite:
            return f"[{character}]" if character in "*?[" else character
        return re.escape(character)

    whole = "".join(map(pattern, word))
    return column.bool_op("GLOB")(f"*{whole}*") if is_sqlite else column.bool_op("~")(whole)

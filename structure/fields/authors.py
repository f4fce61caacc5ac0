"""People's names in bylines."""

import re
from functools import cache

from structure.fields.dates import find_dates
from structure.words import words

_NAME_END = re.compile(r" [|•·»–—/-]|[,(|•·»]| (?:on|il|am|le|in|at|el)(?: |$)")
_PARTS = re.compile(r"[|•·»–—/,]| - ")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:['’.-][^\W\d_]+){0,2}\.?")


@cache
def _by() -> re.Pattern[str]:
    phrases = "|".join(map(re.escape, sorted(words().by, key=len, reverse=True)))
    return re.compile(rf"(?:^|[\d|•·»,–—-] ?)(?:{phrases})(?: ?: ?| )", re.IGNORECASE)


def is_author_label(text: str) -> bool:
    return text.rstrip(" :").lower() in words().by


def signed_name(text: str, *, is_marked: bool) -> str:
    """The name after "by" or, where the markup says that the text is an author, at its start."""
    match = _by().search(text)
    if not match and not is_marked:
        return ""
    name = text[match.end() :] if match else text
    if dates := find_dates(name):
        name = name[: dates[0].start] or (name[dates[0].end :] if len(dates) == 1 else "")
    name = _NAME_END.split(name.strip(" :-|•·"), maxsplit=1)[0].strip(" :-")
    name = name.removesuffix(".") if find_dates(text) and name[-3:-1].islower() else name
    parts = name.split()
    if not 0 < len(parts) <= 5 or not name[0].isalpha() or is_author_label(name):
        return ""
    # "Di" and "by" open many a sentence.
    is_proper = parts[0][0].isupper() and parts[-1][0].isupper() and name[-1] not in ".!?"
    return name if is_marked or is_proper or is_staff(name) or (len(parts) == 1 and find_dates(text)) else ""


def bare_names(text: str) -> list[str]:
    """The parts of a short text, dates aside, that look like a name though nothing says that they are one."""
    for date in reversed(find_dates(text)):
        text = f"{text[: date.start]}|{text[date.end :]}"
    return [" ".join(parts) for part in _PARTS.split(text) if (parts := part.split()) and _looks_like_name(parts)]


def is_staff(name: str) -> bool:
    return name.partition(" ")[0].lower() in words().staff


def _looks_like_name(parts: list[str]) -> bool:
    if len(parts) > 4 or not all(map(_NAME_WORD.fullmatch, parts)):
        return False
    is_proper = len(parts) > 1 and parts[0][0].isupper() and parts[-1][0].isupper()
    return is_staff(parts[0]) or (is_proper and all(part[0].isupper() or len(part) <= 3 for part in parts))

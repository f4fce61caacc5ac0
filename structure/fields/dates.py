"""Dates as sites write them, in the languages of the word lists."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from structure.words import words

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[°º.])?"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_END = r"(?=\D|$|\d\d? ?min)"  # A reading time may follow with no space.
_NUMERIC = re.compile(r"(?<![\d./-])(?P<day>\d\d?)([./-])(?P<month>\d\d?)\2(?P<year>(?:19|20)\d\d)(?!\d)")
_FORMS = (
    re.compile(rf"(?<!\d){_YEAR}([./-])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?<![\d:]){_DAY}[ /-]?(?:of |de )?{_NAME},?[ /-]?(?:del? )?{_YEAR}{_END}"),
    re.compile(rf"(?<![\d:]){_DAY}[ -]{_NAME}[ -]['’]?(?P<year>\d\d)$"),
    re.compile(rf"(?<![^\W\d_]){_NAME} {_DAY},? {_YEAR}{_END}"),
    re.compile(rf"(?<!\d){_YEAR} {_DAY} {_NAME}"),
    _NUMERIC,
    re.compile(r"(?<![\d./-])(?P<day>\d\d)(/)(?P<month>\d\d)\2(?P<year>\d\d)(?![\d/])"),
)
_DIGITS = re.compile(r"\d\d")


class Date(NamedTuple):
    start: int
    end: int
    iso: str


@cache
def month_numbers() -> dict[str, int]:
    numbers: dict[str, set[int]] = {}
    for number, names in enumerate(words().months, 1):
        for name in names.split():
            for form in (name, name[:3], name[:4]):
                numbers.setdefault(form, set()).add(number)
    return {form: min(found) for form, found in numbers.items() if len(found) == 1}


def find_dates(text: str, *, month_first: bool = False) -> list[Date]:
    """The dates in a short text, in order."""
    found = []
    for form in _FORMS if _DIGITS.search(text) else ():
        for match in form.finditer(text):
            parts = match.groupdict()
            year, day = int(parts["year"]), int(parts["day"])
            month = int(parts["month"]) if "month" in parts else month_numbers().get(parts["name"].lower(), 0)
            if "month" in parts and match.start("day") < match.start("year"):
                is_swapped = day <= 12 and (month_first or month > 12)
                day, month = (month, day) if is_swapped else (day, month)
            try:
                found.append(Date(*match.span(), date(year + 2000 * (year < 100), month, day).isoformat()))
            except ValueError:
                continue
    apart: list[Date] = []
    for candidate in sorted(found):
        if not apart or candidate.start >= apart[-1].end:
            apart.append(candidate)
    return apart


def writes_month_first(texts: Iterable[str]) -> bool:
    """Whether a site's 03/04/2024 is in March. Its dates past the twelfth tell."""
    matches = [match for text in texts if (match := _NUMERIC.search(text))]
    return sum([(int(match["month"]) > 12) - (int(match["day"]) > 12) for match in matches]) > 0

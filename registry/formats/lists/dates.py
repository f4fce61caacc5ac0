"""Registration dates, however a database or a spreadsheet wrote them."""

import logging
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from registry.formats.lists.entries import ListEntry

log = logging.getLogger(__name__)

ROWS_TO_TELL_ORDER = 50_000
FIRST_YEAR, LAST_YEAR = 1985, 2084  # No domain is older, so a year of two digits has one meaning.
_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ITALIAN = ("gen", "feb", "mar", "apr", "mag", "giu", "lug", "ago", "set", "ott", "nov", "dic")
_MONTHS = {name: number for names in (_ENGLISH, _ITALIAN) for number, name in enumerate(names, 1)}
_TIME = re.compile(r"[T\s]\d{1,2}[:.]\d\d[:.]\d\d.*|[T\s]\d{1,2}:\d\d.*")
_PART = re.compile(r"([0-9]+)(?:st|nd|rd|th)?|([a-z]+)")
_SPREADSHEET_DAY = re.compile(r"([0-9]{5})(?:[.,][0-9]+)?")


def with_dates(entries: Iterator[tuple[int, ListEntry]], path: Path) -> Iterator[ListEntry]:
    """The entries with ISO dates. One whose date cannot be read is kept without it."""
    head = list(islice(entries, ROWS_TO_TELL_ORDER))
    day_first = _is_day_first({entry.registered_on: line for line, entry in reversed(head)}, path)
    unread, first = 0, ""
    for line, (domain, registrant, region, written, registrar, kept) in chain(head, entries):
        day = written and parse_date(written, day_first)
        if written and not day:
            unread += 1
            first = first or f"line {line}: {written[:40]!r}"
        yield ListEntry(domain, registrant, region, day, registrar, kept)
    if unread:
        log.warning("%s, %s is not a date; %s name(s) are kept without one", path, first, f"{unread:,}")


def _is_day_first(lines: dict[str | None, int], path: Path) -> bool:
    """By the dates that can be read only one way."""
    readings = {text: (parse_date(text, True), parse_date(text, False)) for text in lines if text}
    lead = sum(bool(day_first) - bool(month_first) for day_first, month_first in readings.values())
    if not lead and (unsure := [text for text, (one, other) in readings.items() if one != other]):
        text = min(unsure, key=lines.__getitem__)
        log.warning("%s, line %d: %r is read as day, month, year; YYYY-MM-DD leaves no doubt", path, lines[text], text)
    return lead >= 0


def parse_date(text: str, day_first: bool) -> str | None:
    # Without its time of day, a date recurs often enough to be worth remembering.
    return _parse_day(_TIME.sub("", text) if len(text) > 10 else text, day_first)


@lru_cache(maxsize=32_768)
def _parse_day(text: str, day_first: bool) -> str | None:
    try:
        if serial := _SPREADSHEET_DAY.fullmatch(text):
            found = date(1899, 12, 30) + timedelta(int(serial[1]))
        else:
            found = date(*_year_month_day(text, day_first))
    except (ValueError, OverflowError):
        return None
    return found.isoformat() if FIRST_YEAR <= found.year <= LAST_YEAR else None


def _year_month_day(text: str, day_first: bool) -> tuple[int, int, int]:
    parts = _PART.findall(text.lower())
    numbers = [number for number, _ in parts if number]
    # The last, since Italian's Tuesday starts like its March.
    months = [_MONTHS[word[:3]] for _, word in parts if word[:3] in _MONTHS][-1:]
    if len(numbers) == 1 and len(numbers[0]) in (8, 14):
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:8]]
    if len(numbers) + len(months) != 3:
        raise ValueError(text)
    if len(numbers[0]) == 4:
        return int(numbers[0]), months[0] if months else int(numbers[1]), int(numbers[-1])
    day, month = int(numbers[0]), months[0] if months else int(numbers[1])
    if not (months or day_first or "." in text):
        day, month = month, day
    year = int(numbers[-1])
    return (FIRST_YEAR + (year - FIRST_YEAR) % 100 if len(numbers[-1]) == 2 else year), month, day

"""From an ATECO or NACE code, as spreadsheets leave it, to its NACE Rev. 2 section.

Only the digits count, since ATECO 2025 changed the letters. No class has moved between sections under one number.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from crawler.core.textfile import read_entries

# A spreadsheet may have made 01.21.00 a time, and 01.21 a decimal. A description may follow.
_DOTTED = re.compile(r"(?:[A-V][ .-]{0,3})?(\d\d?)((?:[.,: ]\d\d?){1,2})(?:\s(?![AP]M\b).*|-\D.*)?", re.I | re.A)
_BARE = re.compile(r"(?:[A-V][ .-]{0,3})?(\d{1,6})(?:[.,]0)?(?:\s(?!days?,).*|-\D.*)?", re.I | re.A)


class AmbiguousCodeError(ValueError):
    """Its argument is the code."""


@cache
def _sections() -> dict[str, str]:
    """By division, group and class. A division or group has the section of its first class."""
    sections = {}
    for _, line in read_entries(Path(__file__).with_name("classes.txt")):
        section, *classes = line.replace(".", "").split()
        sections.update(dict.fromkeys(classes, section))
    for digits, section in sorted(sections.items()):
        sections.setdefault(digits[:2], section)
        sections.setdefault(digits[:3], section)
    return sections


def _section(digits: str) -> str | None:
    return _sections().get(digits[:4]) if len(digits) <= 6 else None


def sections_of(codes: Collection[str]) -> dict[str, str | None]:
    """The section of each code of one file, or None where it is no code."""
    found, bare = dict.fromkeys(codes), {}
    for code in codes:
        text = code[:200].strip("='\" ")
        if match := _DOTTED.fullmatch(text):
            digits = match[1].zfill(2) + re.sub(r"\D", "", match[2])
            found[code] = _section(digits) or _section(digits.rstrip("0"))
        elif match := _BARE.fullmatch(text):
            bare[code] = match[1]
    return found | _bare_sections(bare)


def _bare_sections(bare: dict[str, str]) -> dict[str, str | None]:
    """A spreadsheet drops a farm's leading zero, so 1412 is 14.12 or 01.41.2. The file's other codes say which."""
    kept_zeros = any(digits[0] == "0" for digits in bare.values())
    readings = {
        code: [one for one in ((digits,) if kept_zeros else (digits, f"0{digits}")) if _section(one)]
        for code, digits in bare.items()
    }
    widths = {len(options[0]) for options in readings.values() if len(options) == 1}
    for code, options in readings.items():
        if len(options) > 1:
            readings[code] = [one for one in options if {len(one)} == widths]
            if not readings[code]:
                raise AmbiguousCodeError(code)
    return {code: _section(options[0]) if options else None for code, options in readings.items()}

"""Converts NACE and ATECO codes, as spreadsheets leave them, to sections of NACE Rev. 2, the revision of records.

A code's digits decide its section. No class has moved between sections under one number, so the digits mean the same
in every revision. The letters do not: Rev. 2.1 and ATECO 2025 moved them.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from crawler.core.errors import InputError
from crawler.core.textfile import read_entries

# ATECO 2007 and its 2022 update extend NACE Rev. 2, and ATECO 2025 extends Rev. 2.1.
REVISIONS = {
    "nace2": "2",
    "ateco2007": "2",
    "ateco2022": "2",
    "nace2.1": "2.1",
    "ateco2025": "2.1",
}
CLASSES = Path(__file__).parent / "shipped" / "nace-classes.txt"
# The first division of each section, from A on.
_FIRST_DIVISIONS = {
    "2": (1, 5, 10, 35, 36, 41, 45, 49, 55, 58, 64, 68, 69, 77, 84, 85, 86, 90, 94, 97, 99),
    "2.1": (1, 5, 10, 35, 36, 41, 46, 49, 55, 58, 61, 64, 68, 69, 77, 84, 85, 86, 90, 94, 97, 99),
}
_DROPPED_IN_2_1 = "45"
SECTIONS_2_1 = {
    "A": "Agriculture, forestry and fishing",
    "B": "Mining and quarrying",
    "C": "Manufacturing",
    "D": "Electricity, gas, steam and air conditioning supply",
    "E": "Water supply, sewerage, waste management and remediation",
    "F": "Construction",
    "G": "Wholesale and retail trade",
    "H": "Transportation and storage",
    "I": "Accommodation and food service",
    "J": "Publishing, broadcasting, and content production and distribution",
    "K": "Telecommunication, computer programming and information services",
    "L": "Financial and insurance activities",
    "M": "Real estate",
    "N": "Professional, scientific and technical activities",
    "O": "Administrative and support services",
    "P": "Public administration and defence",
    "Q": "Education",
    "R": "Human health and social work",
    "S": "Arts, sports and recreation",
    "T": "Other service activities",
}
# A spreadsheet may have made 01.21.00 a time, and 01.21 a decimal. A description may follow.
_DOTTED = re.compile(r"(?:[A-V][ .-]{0,3})?(\d\d?)((?:[.,: ]\d\d?){1,2})(?:\s(?![AP]M\b).*|-\D.*)?", re.I | re.A)
_BARE = re.compile(r"(?:[A-V][ .-]{0,3})?(\d{1,6})(?:[.,]0)?(?:\s(?!days?,).*|-\D.*)?", re.I | re.A)


class AmbiguousCodeError(InputError):
    """A code that means one section as it stands, and another with a leading zero."""

    def __init__(self, code: str) -> None:
        super().__init__(
            f"the code {code[:40]!r} may have lost a leading zero; save the codes as text, or with their dots"
        )
        self.code = code


@cache
def _sections() -> dict[str, str]:
    """The section of each division, group and class. A division or group has the section of its first class."""
    sections = {}
    for _, line in read_entries(CLASSES):
        section, *classes = line.replace(".", "").split()
        sections.update(dict.fromkeys(classes, section))
    for digits, section in sorted(sections.items()):
        sections.setdefault(digits[:2], section)
        sections.setdefault(digits[:3], section)
    return sections


def _nace_revision(revision: str) -> str:
    name = re.sub(r"rev\.?|[ _-]", "", revision.lower())
    found = REVISIONS.get(name) or REVISIONS.get(f"ateco{name}") or REVISIONS.get(f"nace{name}")
    if found is None:
        raise InputError(f"unknown revision {revision!r}; use one of {', '.join(REVISIONS)}")
    return found


def division_section(division: str, revision: str = "2") -> str | None:
    """The letter that a two-digit division has in Rev. `2` or `2.1`. None if that revision lacks the division."""
    if len(division) != 2 or division not in _sections() or (revision, division) == ("2.1", _DROPPED_IN_2_1):
        return None
    return ascii_uppercase[sum(first <= int(division) for first in _FIRST_DIVISIONS[revision]) - 1]


def sections_of(codes: Collection[str], revision: str | None = None) -> dict[str, str | None]:
    """The Rev. 2 section of each code of one file, or None where it is no code.

    A code is written 01.21, 012100, 12100 or C 11.02. With a `revision`, it may be a section's letter too.
    """
    family = _nace_revision(revision) if revision else None
    letters = dict(zip(ascii_uppercase, _FIRST_DIVISIONS[family], strict=False)) if family else {}
    digits, bare = dict.fromkeys(codes, ""), {}
    for code in codes:
        text = code[:200].strip("='\" ")
        if text.upper() in letters:
            digits[code] = f"{letters[text.upper()]:02}"
        elif match := _DOTTED.fullmatch(text):
            whole = match[1].zfill(2) + re.sub(r"\D", "", match[2])
            digits[code] = whole if _section(whole) else whole.rstrip("0")
        elif match := _BARE.fullmatch(text):
            bare[code] = match[1]
    return {
        code: _section(found) if not family or division_section(found[:2], family) else None
        for code, found in (digits | _with_lost_zeros(bare)).items()
    }


def _section(digits: str) -> str | None:
    return _sections().get(digits[:4]) if len(digits) <= 6 else None


def _with_lost_zeros(bare: dict[str, str]) -> dict[str, str]:
    """Restores the leading zero that a spreadsheet drops: 1412 is 14.12 or 01.41.2, and the other codes say which."""
    kept_zeros = any(digits[0] == "0" for digits in bare.values())
    candidates = {
        code: [one for one in ((digits,) if kept_zeros else (digits, f"0{digits}")) if _section(one)]
        for code, digits in bare.items()
    }
    widths = {len(options[0]) for options in candidates.values() if len(options) == 1} or {2}
    for code, options in candidates.items():
        if len(options) > 1:
            candidates[code] = [one for one in options if {len(one)} == widths]
            if not candidates[code]:
                raise AmbiguousCodeError(code)
    return {code: options[0] if options else "" for code, options in candidates.items()}

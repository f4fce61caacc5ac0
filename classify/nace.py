"""From an activity code to its section in NACE Rev. 2, the revision that records use."""

import json
import re
from functools import cache
from pathlib import Path

from crawler.core.errors import InputError

# ATECO 2007 and its 2022 update extend NACE Rev. 2. ATECO 2025 extends Rev. 2.1, which moved letters and trades.
REVISIONS = {
    "nace2": "2",
    "ateco2007": "2",
    "ateco2022": "2",
    "nace2.1": "2.1",
    "ateco2025": "2.1",
}
TABLE = Path(__file__).parent / "shipped" / "nace.json"
_CODE = re.compile(r"([A-V]?)[ .-]?(\d[\d. ,]{0,9})?")


@cache
def _tables() -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = json.loads(TABLE.read_text("utf-8"))["sections"]
    return tables


def sections_of(code: str, revision: str = "nace2") -> str:
    """Every Rev. 2 section that the official table allows, the main one first. Empty for an unknown code."""
    name = re.sub(r"rev\.?|[ _-]", "", revision.lower())
    family = REVISIONS.get(name) or REVISIONS.get(f"ateco{name}") or REVISIONS.get(f"nace{name}")
    if family is None:
        raise InputError(f"unknown revision {revision!r}; use one of {', '.join(REVISIONS)}")
    table = _tables()[family]
    match = _CODE.fullmatch(code.strip().upper())
    if not match:
        return ""
    if not match[2]:
        return table.get(match[1], "")
    parts = re.split("[., ]", match[2])
    # A spreadsheet drops the zero of 01.21.
    digits = "".join([parts[0].zfill(2), *parts[1:]])
    return next((table[digits[:size]] for size in range(len(digits), 1, -1) if digits[:size] in table), "")


def section_of(code: str, revision: str = "nace2") -> str | None:
    """Takes 01.21, 012100, C 11.02 or a section's letter. None for a code that the revision lacks."""
    return sections_of(code, revision)[:1] or None

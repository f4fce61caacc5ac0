"""Read a business register: each business's VAT number, activity code and region."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stdnum.eu import vat as european_vat
from stdnum.it import iva

from classify.nace import AmbiguousCodeError, sections_of
from crawler.core.errors import InputError
from crawler.facts.places import region_named
from registry.core.terminal import warn
from registry.formats.sheets import read_table

FAULTS_SHOWN = 10
_YEARS = ("", " 2025", " 2022", " 2007")
COLUMNS = {
    "vat": ("vat number", "vat no", "vat id", "vat code", "partita iva", "p iva", "part iva", "numero partita iva"),
    "code": (
        *(f"{name}{year}" for name in ("ateco", "codice ateco", "cod ateco", "ateco code") for year in _YEARS),
        *("ateco primario", "nace", "nace code", "codice nace", "activity code", "codice attività"),
    ),
    "region": ("regione", "regione sede", "province", "provincia", "prov", "sigla provincia", "postcode", "cap"),
}


class Business(NamedTuple):
    sections: str  # Of NACE Rev. 2, one for each of its lines, the main one first. Empty if it has no code.
    region: str | None


@dataclass(frozen=True)
class Register:
    name: str
    businesses: dict[str, Business]  # By VAT number.
    bad_lines: int
    repeated: int


def vat_number(cell: str) -> str | None:
    """As records hold it: an Italian one as eleven digits, and any other with its country's letters."""
    if len(cell) == 11 and cell.isascii() and cell.isdigit():
        return cell
    text = re.sub(r"[\s.,'’\"=-]", "", re.sub(r"[.,]0\Z|\.00\Z|,00\Z", "", cell[:40])).upper().removeprefix("IT")
    if text.isascii() and text.isdigit():
        # A spreadsheet drops leading zeros. The check digit tells that from a number cut short.
        return text.zfill(11) if len(text) == 11 or iva.is_valid(text.zfill(11)) else None
    return str(european_vat.compact(text)) if european_vat.is_valid(text) else None


class _Faults:
    """Of one kind, with the first line of each value."""

    def __init__(self, path: Path, problem: str, outcome: str) -> None:
        self._path, self._problem, self._outcome = path, problem, outcome
        self.first: list[str] = []
        self.count = 0

    def add(self, line: int, value: str) -> None:
        self.count += 1
        if self.count <= FAULTS_SHOWN:
            self.first.append(f"{self._path}, line {line}: {value[:40]!r} is {self._problem}")

    def report(self) -> None:
        for fault in self.first:
            warn(f"{fault}; {self._outcome}")
        if self.count > FAULTS_SHOWN:
            warn(f"{self._path}: {self.count - FAULTS_SHOWN:,} more like these")


def read_register(path: Path) -> Register:
    """A business's first line gives its sector and region. Further lines are its other activities."""
    bad = _Faults(path, "no VAT number", "the line is skipped")
    lines: dict[str, tuple[str, str]] = {}
    further: dict[str, list[str]] = defaultdict(list)
    # Millions of businesses have a few thousand of these, so each is kept once, with its first line.
    kinds: dict[tuple[str, str], tuple[tuple[str, str], int]] = {}
    for line, row in read_table(path, COLUMNS, required=("vat",), without_header=tuple(COLUMNS)):
        if not (vat := vat_number(row["vat"])):
            bad.add(line, row["vat"])
            continue
        kind = row["code"], row["region"]
        kind, _ = kinds.setdefault(kind, (kind, line))
        if vat in lines:
            further[vat].append(row["code"])
        else:
            lines[vat] = kind
    if not lines or bad.count > max(len(lines), FAULTS_SHOWN):
        cause = bad.first[-1] if bad.first else f"{path}: has no business"
        raise InputError(f"{cause}; a register has the columns VAT number, ATECO code and region, as text")
    bad.report()
    sections, regions = _understood(path, dict(kinds.values()))

    @cache
    def business(code: str, place: str, *more: str) -> Business:
        return Business("".join(dict.fromkeys(sections[one] or "" for one in (code, *more))), regions[place])

    businesses = {vat: business(*kind, *further.get(vat, ())) for vat, kind in lines.items()}
    return Register(path.name, businesses, bad.count, sum(map(len, further.values())))


def _understood(path: Path, kinds: dict[tuple[str, str], int]) -> tuple[dict[str, str | None], dict[str, str | None]]:
    """The section of each code, and the region of each place."""
    codes: dict[str, int] = {}
    places: dict[str, int] = {}
    for (code, place), line in kinds.items():
        codes.setdefault(code, line)
        places.setdefault(place, line)
    try:
        sections = sections_of(codes)
    except AmbiguousCodeError as error:
        raise InputError(f"{path}, line {codes[error.code]}: {error}") from error
    regions = {place: region_named(place.zfill(5) if _is_short_postcode(place) else place) for place in places}
    for what, lines, found in (("ATECO code", codes, sections), ("region", places, regions)):
        faults = _Faults(path, f"no {what}", "it counts as unknown")
        for value, line in lines.items():
            if value and not found[value]:
                faults.add(line, value)
        faults.report()
        if not any(lines):
            warn(f"{path}: no column gives the {what}")
    return sections, regions


def _is_short_postcode(place: str) -> bool:
    """One that lost its zeros. Two digits may be a region's number."""
    return place.isdigit() and len(place) > 2

"""A country's postcodes, towns, provinces and regions, from a postal file in GeoNames' format."""

import csv
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from crawler.core.countries import Countries, Country
from crawler.core.errors import InputError
from crawler.core.text import fold
from crawler.core.textfile import read_lines

AREA_CHARACTERS = 2  # Postcodes that start with the same so many are one area.
_WORD = re.compile(r"[^\W_]+")
_SAINT = {"st": "s", "ste": "s", "san": "s", "sant": "s", "santa": "s", "santo": "s", "saint": "s", "sainte": "s"}
_SAINT |= {"sankt": "s", "sint": "s"}
_AS_FORM = str.maketrans("123456789BCDEFGHIJKLMNOPQRSTUVWXYZ", "0" * 9 + "A" * 25)
_SEPARATORS = str.maketrans("", "", " -")


class Division(NamedTuple):
    """A region, and the province within it where the country has provinces."""

    region: str
    code: str | None = None
    name: str | None = None


class _Row(NamedTuple):
    towns: str  # Separated by "/".
    division: Division


def name_words(name: str) -> tuple[str, ...]:
    """A place's name as it is compared: folded, and with one spelling for Saint."""
    return tuple([_SAINT.get(word, word) for word in _WORD.findall(fold(name[:100]))])


class Places:
    def __init__(self, country: Country) -> None:
        self._pack = country.pack
        self._code = country.code
        self._rows: dict[str, list[_Row]] = {}
        rows = list(_read_rows(country.postal_file, country.code)) if country.postal_file else []
        if all(postcode.isdigit() for postcode, _ in rows):  # A spreadsheet drops leading zeros.
            digits = max([len(postcode) for postcode, _ in rows], default=0)
            rows = [(postcode.zfill(digits), row) for postcode, row in rows]
        for postcode, row in rows:
            self._rows.setdefault(postcode.translate(_SEPARATORS), []).append(row)
        self.postcodes = sorted(self._rows)
        # Such as "00-000": 0 is a digit, and A a letter.
        self.forms = self._pack.postcode_forms or sorted({postcode.translate(_AS_FORM) for postcode, _ in rows})
        self._towns: dict[str, dict[tuple[str, ...], Division]] = {}

    @cached_property
    def divisions(self) -> list[Division]:
        return list(dict.fromkeys(row.division for rows in self._rows.values() for row in rows))

    def key(self, postcode: str) -> str:
        """The postcode as the table holds it, which may be only its first part."""
        whole = postcode.upper().translate(_SEPARATORS)
        return whole if whole in self._rows else whole[: len(self.postcodes[0])] if self.postcodes else ""

    def has(self, postcode: str) -> bool:
        return self.key(postcode) in self._rows

    def of_postcode(self, postcode: str) -> Division | None:
        """Where most of its towns are. A postcode that the table lacks goes with the next one of its area."""
        if (key := self.key(postcode)).startswith(tuple(self._pack.postcodes_abroad)):
            return None
        index = bisect_left(self.postcodes, key)
        near = [*self.postcodes[index : index + 1], *self.postcodes[max(0, index - 1) : index]]
        for shared in (len(key), AREA_CHARACTERS + 1, AREA_CHARACTERS):
            for other in near:
                if len(other) == len(key) and other[:shared] == key[:shared]:
                    return self._rows[other][0].division
        return None

    def towns(self, start: str) -> dict[tuple[str, ...], Division]:
        """The towns of the postcodes that start so, by `name_words`. "Frankfurt am Main" is there as Frankfurt too."""
        if (towns := self._towns.get(start)) is not None:
            return towns
        towns, shortened = {}, dict[tuple[str, ...], Division]()
        for postcode in self.postcodes[bisect_left(self.postcodes, start) : bisect_left(self.postcodes, start + "~")]:
            for row in self._rows[postcode]:
                for town in row.towns.split("/"):
                    for words in map(name_words, (town.partition(",")[0], *self._pack.places.get(town, ()))):
                        towns.setdefault(words, row.division)
                        towns.setdefault(("".join(_WORD.findall(fold(town))),), row.division)  # Sanremo.
                        for end in range(1, len(words)) if postcode == start else ():
                            if len(words[end - 1]) > 3:
                                shortened.setdefault(words[:end], row.division)
        if towns:
            towns = self._towns[start] = shortened | towns
        return towns

    def named(self, name: str) -> Division | None:
        """From "SI", "IT-SI", "Provincia di Siena" or "Tuscany". A name that both have means the province."""
        words = name_words(name[3:] if name[:3].lower() == f"{self._code}-" else name)
        while "".join(words) not in self._by_name:
            if not (title := next((title for title in self._titles if words[: len(title)] == title), None)):
                return None
            words = words[len(title) :]
        return self._by_name["".join(words)]

    @cached_property
    def _titles(self) -> list[tuple[str, ...]]:
        return sorted(map(name_words, self._pack.titles), key=len, reverse=True)

    @cached_property
    def _by_name(self) -> dict[str, Division]:
        names: dict[str, Division] = {}
        for region in dict.fromkeys(division.region for division in self.divisions):
            names |= dict.fromkeys((region, *self._pack.regions.get(region, ())), Division(region))
        for division in self.divisions:
            if division.code and division.name:
                others = self._pack.places.get(division.name, ())
                names |= dict.fromkeys((division.code, division.name, *others), division)
        return {"".join(name_words(name)): division for name, division in names.items()}


def _read_rows(path: Path, country: str) -> Iterator[tuple[str, _Row]]:
    """The columns are country, postcode, place, then a name and a code for each of region and province."""
    divisions: dict[tuple[str, ...], Division] = {}
    found, code = 0, country.upper()
    for number, line in read_lines(path):
        cells = line.split("\t")
        if len(cells) < 4 or '"' in line:  # Saved by a spreadsheet.
            cells = next(csv.reader([line[:10_000]], delimiter=max("\t;,", key=line.count)), [])
        if len(cells) < 4 or cells[0].strip().upper() != code:
            is_header = not found and not (len(cells) > 3 and any(map(str.isdigit, cells[1])))
            if not is_header and any(cell.strip(" \x1a") for cell in cells):
                raise InputError(f"{path}, line {number}: expected {code}, a postcode, a place and its region")
            continue  # An empty line, or a header.
        if (division := divisions.get(levels := tuple(cells[3:7]))) is None:
            region, _, province, province_code = (cell.strip() for cell in (*levels, "", "", "")[:4])
            division = divisions[levels] = (
                Division(region, province_code or province, province) if province else Division(region)
            )
        if division.region and (postcode := cells[1].upper().partition(" CEDEX")[0].strip()):
            found += 1
            yield postcode, _Row(cells[2], division)
    if not found:
        raise InputError(
            f"{path}: no line has {code}, a postcode, a place and its region, as GeoNames' postal files do"
        )


@cache
def default_places() -> Places:
    return Places(Countries().default)


def region_named(name: str) -> str | None:
    """The region that a name means: any pack's region, or a province or postcode of the default country."""
    places = default_places()
    if division := places.named(name) or (name.strip().isdigit() and _of_whole_postcode(places, name.strip())):
        return division.region
    return _regions().get("".join(name_words(name)))


def _of_whole_postcode(places: Places, postcode: str) -> Division | None:
    return places.of_postcode(postcode) if postcode.translate(_AS_FORM) in places.forms else None


@cache
def _regions() -> dict[str, str]:
    regions = (pair for country in Countries().by_code.values() for pair in country.pack.regions.items())
    return {"".join(name_words(name)): region for region, others in regions for name in (region, *others)}

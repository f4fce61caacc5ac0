"""Italian provinces and regions, from a postcode or from a name however it is spelt."""

import re
from dataclasses import dataclass
from functools import cache

import msgspec

from crawler.core.dictionaries import SHIPPED
from crawler.core.text import fold
from crawler.core.textfile import read_toml

_TITLE = re.compile(
    r"^(?:regione|provincia|prov|citta metropolitana|libero consorzio comunale|p a)\b"
    r"(?: autonoma)?(?: (?:di|della|del|dell)\b)?"
)


@dataclass(frozen=True, slots=True)
class Province:
    code: str
    name: str
    region: str


class _ProvinceEntry(msgspec.Struct):
    name: str
    postcodes: list[str]
    also: list[str] = []


class _RegionEntry(msgspec.Struct):
    provinces: dict[str, _ProvinceEntry]
    also: list[str] = []


@dataclass(frozen=True, slots=True)
class Places:
    regions: dict[str, str]
    provinces: dict[str, Province]
    postcodes: dict[str, Province]


@cache
def load_places() -> Places:
    places = Places({}, {}, {})
    regions = msgspec.convert(read_toml(SHIPPED / "facts" / "places.toml"), dict[str, _RegionEntry])
    for region, entry in regions.items():
        places.regions.update({_key(name): region for name in (region, *entry.also)})
        for code, details in entry.provinces.items():
            province = Province(code, details.name, region)
            places.provinces.update({_key(name): province for name in (code, details.name, *details.also)})
            places.postcodes.update(dict.fromkeys(details.postcodes, province))
    return places


def _key(name: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", fold(name[:100])))
    return _TITLE.sub("", words).replace(" ", "").removeprefix("it" if name[:3].upper() == "IT-" else "")


def province_named(name: str) -> Province | None:
    """From "SI", "Siena" or "Provincia di Siena"."""
    return load_places().provinces.get(_key(name))


def province_of_postcode(postcode: str) -> Province | None:
    if not (len(postcode) == 5 and postcode.isascii() and postcode.isdigit()) or postcode.endswith("000"):
        return None
    postcodes = load_places().postcodes
    return postcodes.get(postcode[:4]) or postcodes.get(postcode[:3]) or postcodes.get(postcode[:2])


def region_named(name: str) -> str | None:
    """The official name of the region that a region's name, a province or a postcode means."""
    if region := load_places().regions.get(_key(name)):
        return region
    province = province_named(name) or province_of_postcode(name.strip())
    return province.region if province else None

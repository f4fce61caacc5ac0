"""Country packs: the languages, page words, VAT labels and table of postcodes of one country's sites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from crawler.core.dictionaries import folders
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml

ANY_ENDING = "*"
_SHARED = "_shared"
_FILE_NAME = re.compile(r"([a-z]{2}|_shared)\.(toml|(?:txt|tsv|csv)(?:\.gz)?|zip)")

_Phrases = list[Annotated[str, msgspec.Meta(pattern=r"[^\s*]")]]


class CountryWords(msgspec.Struct, forbid_unknown_fields=True):
    version: _Phrases = []  # Of links to the site in this country's language.
    vat: _Phrases = []  # Before a VAT number.
    credit: _Phrases = []  # Before the name of whoever made the site.
    owner: _Phrases = []  # These end a credit.
    contact: _Phrases = []
    legal: _Phrases = []
    account: _Phrases = []
    cart: _Phrases = []  # As in a URL.
    add_to_cart: _Phrases = []


class Pack(msgspec.Struct, forbid_unknown_fields=True):
    """The content of countries/CODE.toml."""

    endings: list[str] = []
    languages: list[Annotated[str, msgspec.Meta(pattern=r"^[a-z]{2,3}(-[A-Za-z]{2,4})?\Z")]] = []
    names: _Phrases = []  # Of the country, in an address.
    postcode_prefixes: _Phrases = []
    postcode_forms: list[Annotated[str, msgspec.Meta(pattern=r"^[0A][0A -]{1,10}[0A]\Z")]] = []
    postcodes_abroad: _Phrases = []  # The starts of those that an enclave uses.
    bare_vat: bool = False  # Its VAT numbers are recorded without the country's letters.
    titles: _Phrases = []  # Words before the name of a region or province.
    words: CountryWords = msgspec.field(default_factory=CountryWords)
    regions: dict[str, _Phrases] = {}  # Each with its other names.
    places: dict[str, _Phrases] = {}  # Other names of provinces and towns.


@dataclass(frozen=True, eq=False)
class Country:
    code: str  # ISO 3166, in lower case.
    pack: Pack
    postal_file: Path | None

    @cached_property
    def accept_language(self) -> str:
        """Its languages in order, then English, then any."""
        first, *others = dict.fromkeys([*self.pack.languages, "en"])
        weighted = [f"{language};q=0.{max(6, 8 - rank)}" for rank, language in enumerate(others)]
        return ",".join([first, *weighted, "*;q=0.5"])

    @property
    def locale(self) -> str:
        """For a browser, such as it-IT."""
        language = next(iter(self.pack.languages), "en")
        return language if "-" in language else f"{language}-{self.code.upper()}"


class Countries:
    """The shipped packs, with the analyst's own added."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        packs: dict[str, Pack] = {}
        postal_files: dict[str, Path] = {}
        self._by_ending: dict[str, str] = {}
        for code, path in (found for folder in folders(dictionaries) for found in _files(folder / "countries")):
            pack = _read_pack(path, path.stat().st_mtime_ns) if path.suffix.lower() == ".toml" else None
            packs[code] = _merged(pack or Pack(), packs.get(code, Pack()))
            if pack is None:
                postal_files[code] = path
            for ending in (code, *(pack.endings if pack else ())):
                self._by_ending[ending.strip(". ").lower()] = code
        self._words = [pack.words for pack in packs.values()]
        self.by_code = {
            code: Country(code, pack, postal_files.get(code)) for code, pack in packs.items() if code != _SHARED
        }

    def __getitem__(self, code: str) -> Country:
        if (country := self.by_code.get(code.strip(". ").lower())) is None:
            raise InputError(
                f"there is no pack for the country {code!r}, only for {', '.join(sorted(self.by_code))}. "
                "Put its GeoNames postal file in the countries folder of --dictionaries"
            )
        return country

    @property
    def default(self) -> Country:
        """The country of names whose ending no pack has."""
        return self.by_code[self._by_ending[ANY_ENDING]]

    def of_name(self, host: str) -> Country:
        code = self._by_ending.get(host.rpartition(".")[2])
        return self.by_code.get(code or "") or self.default

    def words(self, kind: str) -> list[str]:
        """The phrases of that field of `CountryWords` in all packs, since a site may be in any language."""
        return list(dict.fromkeys(phrase for words in self._words for phrase in getattr(words, kind)))


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    paths = sorted(folder.glob("*"))
    for path in paths:
        name = path.name.lower()
        if not (named := _FILE_NAME.fullmatch(name)):
            if path.suffix.lower() in (".toml", ".txt") and not name.startswith((".", "~", "readme")):
                raise InputError(f"{path}: name it after its country's two letters, such as at{path.suffix}")
        elif named[2] != "zip":
            yield named[1], path
        elif path.with_suffix(".txt") not in paths:
            raise InputError(f"{path}: unpack it here")


@cache
def _read_pack(path: Path, modified: int) -> Pack:
    try:
        return msgspec.convert(read_toml(path), Pack)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from error


def _merged(first: Any, second: Any) -> Any:
    """Two packs, or two of their fields, as one. The entries of `first` lead."""
    if isinstance(first, msgspec.Struct):
        return type(first)(*map(_merged, msgspec.structs.astuple(first), msgspec.structs.astuple(second)))
    if isinstance(first, dict):
        return {name: first.get(name, []) + second.get(name, []) for name in first | second}
    return first + second if isinstance(first, list) else first or second

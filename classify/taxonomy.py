"""Taxonomies and their categories: dictionaries/taxonomies/<name>/taxonomy.toml."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from crawler.core import dictionaries as folders
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml

AGRIFOOD = "agrifood"
NACE = "nace"
NON_AGRIFOOD = "non-agrifood"
RESERVED = ("parked", "cannot-tell")
MAX_CATEGORIES = 500
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1000)]


class Category(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    definition: str = ""
    sector: str | None = None  # The NACE section that most of its businesses are in.


class DecisionRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The thresholds of the dictionary classifier."""

    enough: _Amount = 2.0  # The positive score that a short site needs.
    per_length: _Amount = 0.25  # What a longer one needs besides, times the square root of its words.
    ratio: _Amount = 2.0  # Positive words must outnumber negative ones by this much.
    strong_negatives: _Amount = 4.0  # This many distinct strong negative words rule a category out.


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    default: str | None = None
    rule: DecisionRule = DecisionRule()
    categories: dict[str, Category] = {}


@dataclass(frozen=True)
class Taxonomy:
    id: str
    name: str
    default: str | None  # The answer when no category's words are found.
    rule: DecisionRule
    categories: dict[str, Category]  # The default comes last.

    @property
    def listed(self) -> list[str]:
        """The categories that have word lists."""
        return [category for category in self.categories if category != self.default]


def load_taxonomy(name: str, dictionaries: Path | None = None) -> Taxonomy:
    merged: dict[str, Any] = {}
    paths = folders.find(f"taxonomies/{name}/taxonomy.toml", dictionaries)
    file = _File()
    for path in paths:
        merged = _overlaid(merged, read_toml(path))
        try:
            file = msgspec.convert(merged, _File)
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: {error}") from error
        _check(name, file, path)
    categories = dict(sorted(file.categories.items(), key=lambda item: item[0] == file.default))
    return Taxonomy(name, file.name or name, file.default, file.rule, categories)


def _overlaid(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    return below | {
        key: _overlaid(below[key], value) if isinstance(value, dict) and isinstance(below.get(key), dict) else value
        for key, value in above.items()
    }


def _check(name: str, file: _File, path: Path) -> None:
    if not 0 < len(file.categories.keys() - {file.default}) <= MAX_CATEGORIES:
        raise InputError(f"{path}: needs from 1 to {MAX_CATEGORIES} [categories.<id>] tables")
    for category in file.categories:
        if not _ID.fullmatch(category):
            raise InputError(f"{path}: the id {category!r} may hold only letters, digits, - and _, up to 40")
        if category in RESERVED:
            raise InputError(f"{path}: the id {category!r} is reserved for reviewers' labels")
        if name == NACE and not re.fullmatch("[A-U]", category):
            raise InputError(f"{path}: {category!r} is no NACE Rev. 2 section")
    if name == AGRIFOOD and file.default != NON_AGRIFOOD:
        raise InputError(f"{path}: the default of this taxonomy must stay {NON_AGRIFOOD!r}")


def load_taxonomies(dictionaries: Path | None = None) -> dict[str, Taxonomy]:
    paths = folders.find("taxonomies/*/*.t*", dictionaries)
    described = {path.parent.name for path in paths if path.name == "taxonomy.toml"}
    for path in paths:
        if not _ID.fullmatch(path.parent.name):
            raise InputError(f"{path.parent}: a taxonomy's name may hold only letters, digits, - and _, up to 40")
        if path.parent.name not in described:
            raise InputError(f"{path.parent}: has no taxonomy.toml")
    return {name: load_taxonomy(name, dictionaries) for name in sorted(described)}


def load_categories(dictionaries: Path | None = None) -> dict[str, Category]:
    """The agrifood categories, an analyst's own included, and `non-agrifood` last."""
    return load_taxonomy(AGRIFOOD, dictionaries).categories


def load_sectors(dictionaries: Path | None = None) -> dict[str, Category]:
    """The sections of NACE Rev. 2, by letter."""
    return load_taxonomy(NACE, dictionaries).categories

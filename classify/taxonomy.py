"""Taxonomies and their categories: dictionaries/taxonomies/<name>/taxonomy.toml."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from classify.nace import division_section
from crawler.core import dictionaries as folders
from crawler.core.errors import InputError
from crawler.core.textfile import read_toml

AGRIFOOD = DEFAULT_TAXONOMY = "agrifood"
INDUSTRY = "industry"
ACTIVITY = "activity"
NACE = "nace"  # Has word lists but no answer of its own: a site's sector is that of its activity.
NON_AGRIFOOD = "non-agrifood"
NONE = "none"  # The class of sites that fit no category, in a taxonomy that has no default.
RESERVED = ("parked", "cannot-tell")
MAX_CATEGORIES = 500
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1000)]


Trait = Literal["articles", "cart", "hours", "private"]


class Category(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    definition: str = ""
    key: Annotated[str, msgspec.Meta(pattern="^[a-z0-9]$")] | None = None  # Chooses it in the review app.
    parent: str | None = None  # Its category in the taxonomy's parent.
    sector: str | None = None  # The NACE Rev. 2 section of most of its businesses. By default, that of `division`.
    division: str | None = None  # In NACE Rev. 2.
    division_2_1: str | None = None
    agrifood: tuple[str, ...] = (NON_AGRIFOOD,)  # The agrifood categories that an activity goes with, usual one first.
    frequency: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 3.0  # How common it is, beside the others.
    traits: tuple[Trait, ...] = ()  # What its sites tend to be: see classify.traits.
    schema_types: tuple[str, ...] = ()  # The schema.org types that its sites declare.

    @property
    def sector_2_1(self) -> str | None:
        """Its section in NACE Rev. 2.1."""
        return division_section(self.division_2_1, "2.1") if self.division_2_1 else None


class DecisionRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The thresholds of the dictionary classifier."""

    enough: _Amount = 2.0  # The positive score that a short site needs.
    per_length: _Amount = 0.25  # What a longer one needs besides, times the square root of its words.
    ratio: _Amount = 2.0  # Positive words must outnumber negative ones by this much.
    strong_negatives: _Amount = 4.0  # This many distinct strong negative words rule a category out.


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    default: str | None = None
    exhaustive: bool = False
    parent: str | None = None
    rule: DecisionRule = DecisionRule()
    categories: dict[str, Category] = {}


@dataclass(frozen=True)
class Taxonomy:
    id: str
    name: str
    default: str | None  # The answer when no category's words are found.
    rule: DecisionRule
    categories: dict[str, Category]  # The default comes last.
    exhaustive: bool = False  # Every site belongs to one of its categories.
    parent: str | None = None  # The coarser taxonomy whose categories this one divides.

    @property
    def listed(self) -> list[str]:
        """The categories that have word lists."""
        return [category for category in self.categories if category != self.default]

    @property
    def fallback(self) -> str | None:
        """The class of a site that fits no listed category. None if every site fits one."""
        return self.default or (None if self.exhaustive else NONE)

    @property
    def classes(self) -> list[str]:
        """What a classifier chooses among."""
        return list(dict.fromkeys([*self.listed, *filter(None, [self.fallback])]))

    @property
    def frequencies(self) -> list[float]:
        """For each of `classes`."""
        return [self.categories.get(name, Category(name)).frequency for name in self.classes]

    def category_of(self, name: str | None) -> str | None:
        """One of `classes` as a record gives it. A category that is really named `none` keeps its name."""
        return None if name == NONE and name not in (self.default, *self.categories) else name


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
    categories = {
        id_: replace(category, sector=category.sector or division_section(category.division or ""))
        for id_, category in sorted(file.categories.items(), key=lambda item: item[0] == file.default)
    }
    return Taxonomy(name, file.name or name, file.default, file.rule, categories, file.exhaustive, file.parent)


def _overlaid(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    return below | {
        key: _overlaid(below[key], value) if isinstance(value, dict) and isinstance(below.get(key), dict) else value
        for key, value in above.items()
    }


def _check(name: str, file: _File, path: Path) -> None:
    if not 0 < len(file.categories.keys() - {file.default}) <= MAX_CATEGORIES:
        raise InputError(f"{path}: needs from 1 to {MAX_CATEGORIES} [categories.<id>] tables")
    for category, details in file.categories.items():
        for division, revision in ((details.division, "2"), (details.division_2_1, "2.1")):
            if division is not None and not division_section(division, revision):
                raise InputError(f"{path}: {division!r} is no division of NACE Rev. {revision}")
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
    taxonomies = {name: load_taxonomy(name, dictionaries) for name in sorted(described)}
    for taxonomy in taxonomies.values():
        _check_parent(taxonomy, taxonomies)
    return taxonomies


def _check_parent(taxonomy: Taxonomy, taxonomies: dict[str, Taxonomy]) -> None:
    where, parent = f"taxonomies/{taxonomy.id}/taxonomy.toml", taxonomies.get(taxonomy.parent or "")
    if taxonomy.parent and (parent is None or parent.parent or parent.id in (AGRIFOOD, NACE)):
        raise InputError(f"{where}: {taxonomy.parent!r} is no taxonomy that can be a parent")
    if (
        parent
        and (sibling := next(other.id for other in taxonomies.values() if other.parent == parent.id)) != taxonomy.id
    ):
        raise InputError(f"{where}: {parent.id!r} is already the parent of {sibling!r}")
    for id_, category in taxonomy.categories.items():
        if category.parent and not (parent and category.parent in parent.categories):
            raise InputError(f"{where}: the parent of {id_!r}, {category.parent!r}, is not in the parent taxonomy")


def load_categories(dictionaries: Path | None = None) -> dict[str, Category]:
    """The agrifood categories, an analyst's own included, and `non-agrifood` last."""
    return load_taxonomy(AGRIFOOD, dictionaries).categories


def load_sectors(dictionaries: Path | None = None) -> dict[str, Category]:
    """The sections of NACE Rev. 2, by letter."""
    return load_taxonomy(NACE, dictionaries).categories

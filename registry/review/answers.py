"""What a person can say of a site, and the key that says it."""

from dataclasses import dataclass
from pathlib import Path

from classify.taxonomy import load_categories, load_sectors
from crawler.core.errors import InputError
from registry.core.terminal import plain
from registry.store.records import CANNOT_TELL, PARKED_LABEL

MAX_NOTE = 1000
# Fixed, so that fingers keep their habits when an analyst adds a category. The review screen uses s, u, t, l, j, 1, 2.
_KEYS = {
    "agriculture": "a",
    "wine": "w",
    "oil": "o",
    "breeding": "b",
    "farmhouse": "f",
    "pasta-bread": "p",
    "fishing": "i",
    "meat": "m",
    "dairy": "d",
    "agrifood-other": "g",
    "beverages": "v",
    "restaurant": "r",
    "non-agrifood": "n",
    PARKED_LABEL: "x",
    CANNOT_TELL: "c",
}
_SPARE_KEYS = "ehkqyz34567890"


@dataclass(frozen=True)
class Answer:
    label: str  # A category, `parked` or `cannot-tell`.
    sector: str | None = None  # Only if the person chose it.
    note: str | None = None
    usual_sector: str | None = None


@dataclass(frozen=True)
class Choice:
    id: str
    name: str
    definition: str
    key: str | None
    sector: str | None = None


class Choices:
    def __init__(self, dictionaries: Path | None = None) -> None:
        spare = iter(_SPARE_KEYS)
        self.categories = {
            id_: Choice(id_, it.name, it.definition, _KEYS.get(id_) or next(spare, None), it.sector)
            for id_, it in load_categories(dictionaries).items()
        }
        parked = "No site of its own: for sale, under construction, suspended, a server's default page, or blank."
        unknown = "Too little to go on, even on the live site. The machine's answer stands, and audits count it apart."
        self.labels = self.categories | {
            PARKED_LABEL: Choice(PARKED_LABEL, "Parked", parked, _KEYS[PARKED_LABEL]),
            CANNOT_TELL: Choice(CANNOT_TELL, "Cannot tell", unknown, _KEYS[CANNOT_TELL]),
        }
        self.sectors = {
            letter: Choice(letter, it.name, it.definition, letter.lower())
            for letter, it in load_sectors(dictionaries).items()
        }

    def name(self, label: str | None) -> str:
        return self.labels[label].name if label in self.labels else label or ""

    def answer(self, label: str, sector: str | None = None, note: str | None = None) -> Answer:
        if label not in self.labels:
            raise InputError(f"unknown label {label[:60]!r}; use one of {', '.join(self.labels)}")
        if sector and sector not in self.sectors:
            raise InputError(f"{sector[:60]!r} is no NACE Rev. 2 section letter")
        if sector and label not in self.categories:
            raise InputError(f"{label} takes no sector")
        return Answer(label, sector or None, clean_note(note), self.labels[label].sector)

    def usual_sector(self, label: str) -> str | None:
        return self.labels[label].sector if label in self.labels else None


def clean_note(note: str | None) -> str | None:
    if len(note or "") > MAX_NOTE:
        raise InputError(f"a note has up to {MAX_NOTE:,} characters")
    return " ".join(plain(note or "").split()) or None

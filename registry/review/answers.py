"""The answers that a person can give in a taxonomy, each with its key on the review screen."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY, Taxonomy, load_sectors, load_taxonomy
from crawler.core.errors import InputError
from registry.core.terminal import plain
from registry.store.records import CANNOT_TELL, NONE_LABEL, PARKED_LABEL
from registry.store.taxonomies import find_taxonomy

MAX_NOTE = 1000
# For categories that set no key. The review screen itself uses s, u, t, l, j, x, c, 1 and 2.
_SPARE_KEYS = "ehkqyz34567890abdfgimnoprvw"
_NAMED_IN_ERRORS = 30


@dataclass(frozen=True)
class ReviewAnswer:
    taxonomy: str
    label: str  # A category, `none`, `parked` or `cannot-tell`.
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
    parent: str | None = None  # Its category in a coarser taxonomy.


_NONE = Choice(NONE_LABEL, "None of these", "A working site that fits no category of this taxonomy.", "n")
_PARKED = Choice(
    PARKED_LABEL,
    "Parked",
    "No site of its own: for sale, under construction, suspended, a server's default page, or blank.",
    "x",
)
_CANNOT_TELL = Choice(
    CANNOT_TELL,
    "Cannot tell",
    "Too little to go on, even on the live site. The machine's answer stands, and audits count it apart.",
    "c",
)


def _keys(taxonomy: Taxonomy, has_none: bool) -> dict[str, str]:
    """A key for each category: its own, or a spare one. Where the spare ones are too few, none is given out."""
    keys = {id_: it.key for id_, it in taxonomy.categories.items() if it.key}
    spare = [key for key in _SPARE_KEYS if key not in keys.values() and not (has_none and key == _NONE.key)]
    keyless = {id_: it.name.lower() for id_, it in taxonomy.categories.items() if id_ not in keys}
    if taxonomy.id == DEFAULT_TAXONOMY:  # Its reviewers know the order in which added categories get theirs.
        return keys | dict(zip(keyless, spare, strict=False))
    if len(keyless) > len(spare):
        return keys
    # An initial is the easiest to remember, and then any letter of the name.
    for letters in (lambda name: name[:1], lambda name: [word[0] for word in name.split()], list, lambda _: spare):
        for id_, name in keyless.items():
            if id_ not in keys and (key := next((letter for letter in letters(name) if letter in spare), None)):
                keys[id_] = key
                spare.remove(key)
    return keys


class Choices:
    """The labels of one taxonomy, by default the default one, and the sectors that may go with them."""

    def __init__(self, dictionaries: Path | None = None, taxonomy: Taxonomy | None = None) -> None:
        self.taxonomy = taxonomy = taxonomy or load_taxonomy(DEFAULT_TAXONOMY, dictionaries)
        has_none = taxonomy.default is None and not taxonomy.exhaustive
        keys = _keys(taxonomy, has_none)
        self.categories = {
            id_: Choice(id_, it.name, it.definition, keys.get(id_), it.sector, it.parent)
            for id_, it in taxonomy.categories.items()
        }
        if has_none:
            self.categories.setdefault(NONE_LABEL, _NONE)
        self.labels = self.categories | {PARKED_LABEL: _PARKED, CANNOT_TELL: _CANNOT_TELL}
        self.sectors = {
            letter: Choice(letter, it.name, it.definition, letter.lower())
            for letter, it in load_sectors(dictionaries).items()
        }

    def name(self, label: str | None) -> str:
        return self.labels[label].name if label in self.labels else label or ""

    def answer(self, label: str, sector: str | None = None, note: str | None = None) -> ReviewAnswer:
        """Check what a person said, and raise InputError if it is no answer in this taxonomy."""
        if label not in self.labels:
            some = ", ".join(list(self.labels)[:_NAMED_IN_ERRORS]) + ", ..." * (len(self.labels) > _NAMED_IN_ERRORS)
            raise InputError(f"unknown label {label[:60]!r} in {self.taxonomy.id}; use one of {some}")
        if sector and sector not in self.sectors:
            raise InputError(f"{sector[:60]!r} is no NACE Rev. 2 section letter")
        if sector and label not in self.categories:
            raise InputError(f"{label} takes no sector")
        return ReviewAnswer(self.taxonomy.id, label, sector or None, clean_note(note), self.labels[label].sector)


def load_choices(connection: Connection, taxonomy: str = DEFAULT_TAXONOMY, dictionaries: Path | None = None) -> Choices:
    """The choices of any taxonomy or topic that the dictionaries or the store know."""
    return Choices(dictionaries, find_taxonomy(connection, taxonomy, dictionaries))


def clean_note(note: str | None) -> str | None:
    if len(note or "") > MAX_NOTE:
        raise InputError(f"a note has up to {MAX_NOTE:,} characters")
    return " ".join(plain(note or "").split()) or None

"""Which records to export, and which of their fields."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from crawler.core.site import Site, Zone
from registry.core.packing import unpack
from registry.core.record import FIELD_TYPES, FIELDS
from registry.core.record_filter import RecordFilter
from registry.store import exporting
from registry.store.records import read_site

VERDICT_FIELDS = ("dictionary_category", "svm_category")
REGISTRANT_FIELDS = ("registrant", "list_region", "registered_on")
TEXT_FIELDS = ("text", "page_texts")
HISTORY_FIELDS = ("domain", "status", "reason", "category", "sector", "version")
# The fields whose column holds them as they are.
_PLAIN = exporting.COLUMNS - {name for name, field in FIELD_TYPES.items() if field.base in (tuple, dict)}


@dataclass(frozen=True)
class ExportSelection:
    wanted: RecordFilter
    as_of: int | None = None  # A night, whose answers are read from the history.
    registrants: bool = False
    text: bool = False
    chosen: tuple[str, ...] = ()

    def fields(self, *, flat: bool) -> tuple[str, ...]:
        """The fields to write. A `flat` format also has each classifier's category in a column of its own."""
        known: tuple[str, ...]
        usual: tuple[str, ...]
        if self.as_of is not None:
            others = replace(self.wanted, statuses=(), categories=(), taxonomy=None) != RecordFilter()
            if others or self.wanted.taxonomy not in (None, DEFAULT_TAXONOMY) or self.registrants or self.text:
                raise InputError("--as-of reads the history, which only --status, --category and --fields can narrow")
            known = usual = HISTORY_FIELDS
        else:
            asked = REGISTRANT_FIELDS * self.registrants
            known, usual = (*FIELDS, *VERDICT_FIELDS, *asked, *TEXT_FIELDS), (*FIELDS, *VERDICT_FIELDS * flat, *asked)
        for name in self.chosen:
            if name not in known:
                hint = "it needs --registrants" if name in REGISTRANT_FIELDS else f"there are {', '.join(known)}"
                raise InputError(f"no field {name!r}; {hint}")
        return tuple(dict.fromkeys((*(self.chosen or usual), *("text",) * self.text)))


def read(
    connection: Connection, selection: ExportSelection, fields: tuple[str, ...]
) -> Generator[dict[str, Any], None, None]:
    """The selected records with these fields, in order of domain, as a stream."""
    if selection.as_of is not None:
        yield from exporting.read_as_of(connection, selection.as_of, selection.wanted, fields)
    elif set(fields).isdisjoint(TEXT_FIELDS):
        yield from _records(connection, selection.wanted, fields)
    else:
        others = tuple(name for name in dict.fromkeys(("domain", *fields)) if name not in TEXT_FIELDS)
        for row in _records(connection, selection.wanted, others):
            row |= _texts(read_site(connection, row["domain"]))
            yield {name: row[name] for name in fields}


def _records(connection: Connection, wanted: RecordFilter, fields: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    if _PLAIN.issuperset(fields):
        yield from exporting.read_columns(connection, wanted, fields)
        return
    for row in exporting.read_whole(connection, wanted):
        record = unpack(row, row["packed"])
        yield {name: getattr(record, name) if name in FIELD_TYPES else row[name] for name in fields}


def _texts(site: Site | None) -> dict[str, Any]:
    """The text fields, with a line for each block. Cookie notices and other domains' pages are left out."""
    if site is None:
        return dict.fromkeys(TEXT_FIELDS)
    pages = [
        (page, [block.text for block in page.blocks if block.zone is not Zone.NOTICE])
        for page in site.pages
        if not page.outside
    ]
    return {
        "text": "\n".join(dict.fromkeys(line for _, lines in pages for line in lines)),
        "page_texts": [{"url": page.url, "title": page.title, "text": "\n".join(lines)} for page, lines in pages],
    }

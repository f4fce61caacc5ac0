"""The entries of a table. A plain list of names is a table of one column."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import msgspec

from crawler.core.errors import InputError
from registry.formats.lists.dates import with_dates
from registry.formats.lists.entries import ListEntry, OnBad, domain_of
from registry.formats.lists.layout import TableLayout, domain_in, find_layout, without_comment
from registry.formats.sheets import DOMAIN_HEADINGS, Row, find_columns, heading, is_comment
from registry.formats.sheets.delimited import MAX_COLUMNS

log = logging.getLogger(__name__)

ROWS_TO_TELL_LAYOUT = 300
MAX_CELL_CHARACTERS = 300
_NOTHING = frozenset(("", "-", "n/a", "#n/a", "#n/d", "n.d.", "null", "none", "nan", "\\n"))


def read_sheets(
    sheets: Iterable[Iterator[Row]], path: Path, on_bad: OnBad, keep: Mapping[str, str]
) -> Iterator[ListEntry]:
    last: TableLayout | None = None
    kept: dict[str, int] = {}
    for rows in sheets:
        head = list(islice(rows, ROWS_TO_TELL_LAYOUT))
        layout, rows = find_layout(head, path), chain(head, rows)
        if layout.share < 0.5 and layout.width == 1 and (spaced := _spaced_layout(head, path)):
            layout, rows = spaced, map(_split_at_spaces, rows)
        if last and head and not layout.header:
            if layout.share < 0.5:
                on_bad(head[0][0], "a further sheet was skipped, since no column of it holds domains")
                continue
            if layout.places["domain"] == last.places["domain"]:  # A list too long for one sheet goes on.
                layout = replace(layout, places=last.places)
            else:
                kept = {}
        elif layout.share:
            kept = _kept_places(layout, keep, path)
        if layout.share:
            last = layout
        entries = _entries(rows, layout, kept, on_bad)
        yield from with_dates(entries, path) if "registered_on" in layout.places else (entry for _, entry in entries)


def _kept_places(layout: TableLayout, keep: Mapping[str, str], path: Path) -> dict[str, int]:
    """Find the further columns to keep, and log those that are dropped."""
    cells = layout.header[1] if layout.header else []
    headings, places = [heading(cell) for cell in cells], {}
    for name, wanted in keep.items():
        if heading(wanted) not in headings:
            found = f"its columns are {_shown(cells)}" if cells else "it has no header"
            raise InputError(f"{path}: no column {wanted[:80]!r} to keep; {found}")
        places[name] = headings.index(heading(wanted))
    used = {*layout.places.values(), *places.values()}
    if dropped := [cell for place, cell in enumerate(cells) if cell and place not in used]:
        log.info("%s: these columns are not kept unless --keep-column names them: %s", path, _shown(dropped))
    return places


def _shown(cells: list[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:30])


def _spaced_layout(head: list[Row], path: Path) -> TableLayout | None:
    """Where spaces part the columns. `la cantina.it` is a mistyped name, and must not send us to `cantina.it`."""
    rows = list(map(_split_at_spaces, head))
    mistyped = sum(len(cells) > 1 and cells[0].isalpha() and domain_in(cells[-1]) is not None for _, cells in rows)
    if 2 * mistyped > len(rows) and "domain" not in find_columns(rows[0][1], {"domain": DOMAIN_HEADINGS}):
        return None
    layout = find_layout(rows, path)
    return layout if layout.share > 0.5 else None


def _split_at_spaces(row: Row) -> Row:
    return row[0], " ".join(row[1]).split(None, MAX_COLUMNS)


def _entries(
    rows: Iterable[Row], layout: TableLayout, kept: Mapping[str, int], on_bad: OnBad
) -> Iterator[tuple[int, ListEntry]]:
    """Each entry with its line number, and with its date as it was written."""
    start, header = layout.header or (0, [])
    place, one_column = layout.places["domain"], layout.width == 1 and len(header) <= 1
    others = [layout.places.get(name) for name in ListEntry._fields[1:-1]] if len(layout.places) > 1 or kept else None
    for line, cells in rows:
        if line <= start or cells == header or is_comment(cells):
            continue
        text = cells[place] if place < len(cells) else ""
        if "#" in text:
            text = without_comment(text)
        elif one_column and len(cells) > 1 and any(map(domain_in, cells[place + 1 :])):
            on_bad(line, "it is not one name alone")
            continue
        try:
            domain = domain_of(text)
        except InputError as error:
            on_bad(line, str(error))
            continue
        if not others:
            yield line, ListEntry(domain)
            continue
        values = {name: value for name, column in kept.items() if (value := _cell(cells, column))}
        registrant, region, date, registrar = (_cell(cells, other) for other in others)
        further = msgspec.json.encode(values).decode() if values else None
        yield line, ListEntry(domain, registrant, region, date, registrar, further)


def _cell(cells: list[str], place: int | None) -> str | None:
    if place is None or place >= len(cells) or cells[place].lower() in _NOTHING:
        return None
    return " ".join(cells[place][:MAX_CELL_CHARACTERS].replace("\0", "").split()) or None

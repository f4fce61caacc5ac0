"""Tables as people save them: CSV or TSV in any usual dialect and encoding, or XLSX. Gzipped, or on standard input."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.text import fold
from crawler.core.textfile import decoded_lines, open_bytes
from registry.formats.sheets.delimited import COMMENT, Row, split_lines
from registry.formats.sheets.workbook import is_workbook, sheets

__all__ = ["DOMAIN_HEADINGS", "Row", "find_columns", "heading", "is_comment", "read_rows", "read_sheets", "read_table"]

MAX_ROWS_ABOVE_HEADER = 50
DOMAIN_HEADINGS = (
    *("domain", "domains", "domain name", "dominio", "domini", "nome dominio", "nome a dominio", "nome del dominio"),
    *("nomi a dominio", "fqdn", "host", "hostname", "site", "website", "sito", "sito web", "sito internet", "url"),
)
Synonyms = Mapping[str, Sequence[str]]


def read_sheets(path: Path) -> Iterator[Iterator[Row]]:
    """The rows of each visible sheet, comments included. A text file is one sheet."""
    with open_bytes(path) as stream:
        if is_workbook(stream, path):
            yield from sheets(stream, path)
        else:
            yield split_lines(decoded_lines(stream, path))


def read_rows(path: Path) -> Iterator[Row]:
    """(line number, trimmed cells) for each row that is neither empty nor a comment."""
    for rows in read_sheets(path):
        yield from (row for row in rows if not is_comment(row[1]))


def read_table(
    path: Path, columns: Synonyms, *, required: Collection[str] = (), without_header: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """(line number, {column: cell}) for each row under the header, on every sheet that has one.

    `columns` gives each column's other headings, the likeliest first. A column that the file lacks reads as "".
    The header is the first row to name all that are `required`. A file with none is refused, unless `without_header`
    gives the order that its columns then have.
    """
    found = False
    bare: list[Row] = []
    for rows in read_sheets(path):
        head = list(islice(rows, MAX_ROWS_ABOVE_HEADER + 1))
        for index, (_, cells) in enumerate(head):
            places = find_columns(cells, columns)
            if places and all(name in places for name in required):
                found = True
                body = (row for row in chain(head[index + 1 :], rows) if row[1] != cells)
                yield from _named(body, columns, places)
                break
        else:
            if without_header and not found and not bare:
                bare = [*head, *rows]  # Kept until it is known that no later sheet has a header.
    if found:
        return
    if not without_header:
        raise InputError(f"{path}: no header row names the columns {', '.join(required or columns)}")
    places = {name: place for place, name in enumerate(without_header)}
    yield from _named(bare, columns, places)


def find_columns(cells: Sequence[str], columns: Synonyms) -> dict[str, int]:
    """Where each column is, if this row is a header. A column's own name comes first, then its synonyms in order."""
    headings = [heading(cell) for cell in cells]
    places: dict[str, int] = {}
    for name, synonyms in columns.items():
        for wanted in map(heading, (name, *synonyms)):
            if wanted in headings and headings.index(wanted) not in places.values():
                places[name] = headings.index(wanted)
                break
    return places


def heading(cell: str) -> str:
    """A heading for comparing, with no case, accents, punctuation or note in brackets: `Città (sede)` is `citta`."""
    name = cell[:200].partition(" (")[0]
    return re.sub(r"[\W_]", "", fold(name))


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0][:1] == "#" and COMMENT.match(cells[0]) is not None


def _named(rows: Iterable[Row], columns: Synonyms, places: Mapping[str, int]) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        if not is_comment(cells):
            present = {name: cells[place] for name, place in places.items() if place < len(cells)}
            yield line, dict.fromkeys(columns, "") | present

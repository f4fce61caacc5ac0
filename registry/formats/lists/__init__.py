"""Lists as registries have them: text, zone files, CSV and XLSX. Gzipped, or on standard input."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.textfile import decoded_lines, open_bytes
from registry.formats.lists.entries import ListEntry, OnBad, domain_of
from registry.formats.lists.rows import read_sheets
from registry.formats.lists.zone import is_zone, read_zone
from registry.formats.sheets.delimited import split_lines
from registry.formats.sheets.workbook import is_workbook, sheets

__all__ = ["ListEntry", "domain_of", "read_list"]

LINES_TO_TELL_FORMAT = 500


def read_list(path: Path, on_bad: OnBad, keep: Mapping[str, str] | None = None) -> Iterator[ListEntry]:
    """Each entry, duplicates included, as a stream. `on_bad` is told the line number and cause of each bad line.

    `keep` gives further columns to read, as each one's name and heading. The list must have them.
    """
    keep = keep or {}
    with open_bytes(path) as stream:
        if is_workbook(stream, path):
            yield from read_sheets(sheets(stream, path), path, on_bad, keep)
            return
        lines = decoded_lines(stream, path)
        head = list(islice(lines, LINES_TO_TELL_FORMAT))
        if is_zone(head):
            if keep:
                raise InputError(f"{path}: a zone file has no columns to keep")
            yield from read_zone(chain(head, lines), path, on_bad)
        else:
            yield from read_sheets([split_lines(chain(head, lines))], path, on_bad, keep)

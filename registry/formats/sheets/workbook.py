"""The sheets of an XLSX workbook, as rows of text."""

import io
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from crawler.core.errors import InputError
from registry.formats.sheets.delimited import MAX_COLUMNS, Row

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 1_048_576  # The format's own limit.
# What zipfile and openpyxl raise on a damaged file. Neither has one exception for that.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(LookupError, ValueError, TypeError, SyntaxError, OverflowError),
)


def is_workbook(stream: io.BufferedReader, path: Path) -> bool:
    """Whether the stream starts as a zip file. An XLS file is refused."""
    start = stream.peek(4)[:4]
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path}: an old or password-protected Excel file; save it as XLSX or CSV")
    return start == b"PK\x03\x04"


def sheets(stream: io.BufferedReader, path: Path) -> Iterator[Iterator[Row]]:
    """The rows of each visible sheet, as a stream."""
    import openpyxl

    # A zip file is read from its end, which a pipe does not allow.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        try:
            with zipfile.ZipFile(copy) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        except (*_DAMAGE, OSError) as error:
            raise InputError(f"{path}: a zip file, but not a readable XLSX workbook; save it as XLSX or CSV") from error
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    yield _rows(sheet, path)


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs declare a size of one cell.
    numbered = islice(enumerate(sheet.iter_rows(values_only=True), 1), MAX_ROWS)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):  # About formatting that openpyxl would not save again.
                chunk = list(islice(numbered, 500))
        except _DAMAGE as error:
            raise InputError(f"{path}: the sheet {sheet.title!r} is damaged") from error
        if not chunk:
            return
        for number, values in chunk:
            cells = [_text(value) for value in values[:MAX_COLUMNS]]
            if any(cells):
                yield number, cells


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()

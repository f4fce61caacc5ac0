"""Send any list as a CSV or XLSX file."""

import io
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from aiohttp import web
from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.app import forms
from registry.app.rendering import attachment
from registry.app.services import SERVICES, reviewer_of
from registry.core.json_text import json_line
from registry.formats.export.spreadsheet import MAX_ROWS, SheetWriter, safe_json
from registry.formats.export.workbook import XLSX_TYPE, write_workbook
from registry.store.accounts import Role

FORMATS = ("csv", "semicolons", "xlsx")
_CHUNK_BYTES = 1 << 18
Rows = Callable[[Connection], Iterable[Sequence[object]]]


def asked_download(request: web.Request, role: Role = Role.ANALYST) -> str | None:
    """The format of the file asked for in place of the page, if any."""
    if file_format := forms.one_of(request.query, "format", FORMATS):
        reviewer_of(request, role)
    return file_format


async def download(
    request: web.Request, file_format: str, name: str, header: Sequence[str], rows: Rows, count: int = 0
) -> web.StreamResponse:
    """Send the rows as a file. `count` is their number, where that may be more than a workbook holds.

    The file is written whole first, so that a slow browser holds no transaction open, and a failure sends no half.
    """
    if file_format == "xlsx" and count >= MAX_ROWS:
        raise InputError(f"a workbook holds {MAX_ROWS - 1:,} rows, and this list has {count:,}; narrow it, or take CSV")
    database = request.app[SERVICES].database
    with tempfile.TemporaryFile() as file:
        await database.read(lambda connection: _write(file, file_format, header, rows(connection)), "download")
        response = web.StreamResponse()
        response.content_type = XLSX_TYPE if file_format == "xlsx" else "text/csv"
        response.content_length = file.tell()
        attachment(response, f"{name}.{'xlsx' if file_format == 'xlsx' else 'csv'}")
        await response.prepare(request)
        file.seek(0)
        while request.method == "GET" and (chunk := file.read(_CHUNK_BYTES)):
            await response.write(chunk)
    return response


def _write(file: BinaryIO, file_format: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows = (list(map(_flat, row)) for row in rows)
    if file_format == "xlsx":
        write_workbook(file, header, rows)
        return
    text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
    sheet = SheetWriter(text, ";" if file_format == "semicolons" else ",")
    sheet.write(header)
    for row in rows:
        sheet.write(row)
    text.detach()


def _flat(value: object) -> object:
    """A list or an object as one cell, as `export` writes it."""
    if isinstance(value, dict):
        return safe_json(json_line(value)[:-1])
    return " ".join(value) if isinstance(value, tuple) else value

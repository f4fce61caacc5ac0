"""Write rows as JSON Lines or CSV. Each writer returns their number."""

from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from registry.core.json_text import json_line
from registry.core.record import FIELD_TYPES
from registry.formats.export.spreadsheet import SheetWriter, safe_json

Rows = Iterable[dict[str, Any]]
_TYPES = {name: field.base for name, field in FIELD_TYPES.items()} | {"page_texts": list, "evidence": dict}
NESTED = tuple(name for name, base in _TYPES.items() if base in (dict, list))  # JSON text in flat formats.


def base_type(name: str) -> type:
    """The Python type of an exported field."""
    return _TYPES.get(name, str)


def write_jsonl(file: TextIO, rows: Rows) -> int:
    count = 0
    for row in rows:
        file.write(json_line(row))
        count += 1
    return count


def write_csv(file: TextIO, rows: Rows, fields: Sequence[str], separator: str) -> int:
    sheet, count = SheetWriter(file, separator), 0
    sheet.write(fields)
    for row in _flattened(rows):
        sheet.write([" ".join(value) if isinstance(value, tuple) else value for value in row.values()])
        count += 1
    return count


def _flattened(rows: Rows) -> Rows:
    for row in rows:
        for name in NESTED:
            if row.get(name) is not None:
                row[name] = safe_json(json_line(row[name])[:-1])
        yield row

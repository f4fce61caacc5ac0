"""Write rows in each format. Each writer says how many it wrote."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, BinaryIO, TextIO

from registry.core.json_text import json_line
from registry.formats.export.spreadsheet import SheetWriter, safe_json

Rows = Iterable[dict[str, Any]]
LISTS = ("pages", "addresses", "name_servers")
NESTED = ("verdicts", "taxonomies", "label", "structure", "from_urls")  # JSON text in CSV and Parquet.
ROW_GROUP = 5000
_TYPES = {
    "confidence": "float64",
    "industry_confidence": "float64",
    "agrifood_score": "float64",
    "agreement": "bool",
    "shop": "bool",
    "night": "int32",
    "unseen_nights": "int32",
}


def write_jsonl(file: TextIO, rows: Rows) -> int:
    count = 0
    for row in rows:
        file.write(json_line(row))
        count += 1
    return count


def write_csv(file: TextIO, rows: Rows, fields: Sequence[str], separator: str) -> int:
    sheet, count = SheetWriter(file, separator), 0
    sheet.write(fields)
    for row in _flattened(rows, safe_json):
        sheet.write([" ".join(value) if isinstance(value, tuple) else value for value in row.values()])
        count += 1
    return count


def write_parquet(file: BinaryIO, rows: Rows, fields: Sequence[str]) -> int:
    import pyarrow
    import pyarrow.parquet

    def kind(name: str) -> Any:
        return pyarrow.list_(pyarrow.string()) if name in LISTS else pyarrow.type_for_alias(_TYPES.get(name, "string"))

    schema, flat, count = pyarrow.schema([(name, kind(name)) for name in fields]), iter(_flattened(rows)), 0
    # The writer holds every row group's statistics until the end.
    summarised = [name for name in fields if name not in NESTED + LISTS]
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd", write_statistics=summarised) as writer:
        while batch := list(islice(flat, ROW_GROUP)):
            writer.write_batch(pyarrow.RecordBatch.from_pylist(batch, schema))
            count += len(batch)
            batch.clear()
    return count


def _flattened(rows: Rows, spelt: Callable[[str], str] = str) -> Rows:
    for row in rows:
        for name in NESTED:
            if row.get(name) is not None:
                row[name] = spelt(json_line(row[name])[:-1])
        yield row

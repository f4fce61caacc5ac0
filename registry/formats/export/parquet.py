"""Write records as Parquet, with times and objects either as text or as Parquet's own types."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet

from registry.core.json_text import json_line
from registry.formats.export.writers import NESTED, Rows, base_type

ROW_GROUP, ROW_GROUP_WITH_TEXT = 5000, 500
_TEXT, _NUMBER, _COUNT, _TIME = pa.string(), pa.float64(), pa.int32(), pa.timestamp("ms", "UTC")
_PLAIN = {str: _TEXT, float: _NUMBER, int: _COUNT, bool: pa.bool_(), tuple: pa.list_(_TEXT), dict: _TEXT, list: _TEXT}


def _struct(**fields: Any) -> Any:
    return pa.struct(fields.items())


_EVIDENCE = pa.list_(_struct(word=_TEXT, weight=_NUMBER, page=_TEXT))
_VERDICT = _struct(category=_TEXT, confidence=_NUMBER, evidence=_EVIDENCE)
_VERDICTS = _struct(dictionary=_VERDICT, svm=_VERDICT)
_LABEL = _struct(answer=_TEXT, by=_TEXT, at=_TIME, machine_status=_TEXT, machine_category=_TEXT)
_PATTERNS = pa.list_(_struct(pattern=_TEXT, urls=_COUNT))
# Parquet has no recursive type, so the tree is a list of its pages.
_SITEMAP = pa.list_(_struct(url=_TEXT, title=_TEXT, parent=_TEXT, level=_COUNT, read=pa.bool_(), more=_COUNT))
_ANSWER = _struct(
    category=_TEXT, confidence=_NUMBER, agreement=pa.bool_(), evidence=_EVIDENCE, verdicts=_VERDICTS, label=_LABEL
)
_OBJECTS = {
    "verdicts": _VERDICTS,
    "taxonomies": pa.map_(_TEXT, _ANSWER),
    "label": _LABEL,
    "structure": _struct(
        sitemap=_SITEMAP,
        depth=_COUNT,
        breadth=_COUNT,
        templates=pa.list_(_struct(pages=_COUNT, url_patterns=pa.list_(_TEXT))),
        url_patterns=_PATTERNS,
        link_types=pa.map_(_TEXT, _COUNT),
        coverage=_struct(
            pages_read=_COUNT, pages_seen=_COUNT, pages_unplaced=_COUNT, more_seen=pa.bool_(), complete=pa.bool_()
        ),
    ),
    "from_urls": _struct(
        category=_TEXT,
        confidence=_NUMBER,
        first_capture=_TIME,
        last_capture=_TIME,
        captures=pa.int64(),
        sitemap=_SITEMAP,
        depth=_COUNT,
        breadth=_COUNT,
        url_patterns=_PATTERNS,
        urls=_COUNT,
        urls_sampled=_COUNT,
    ),
    "page_texts": pa.list_(_struct(url=_TEXT, title=_TEXT, text=_TEXT)),
}

_Converter = Callable[[Any], Any]


def write_parquet(file: BinaryIO, rows: Rows, fields: Sequence[str], *, typed: bool) -> int:
    """Return the number of rows. Unless `typed`, times are ISO 8601 text and objects are JSON text."""
    schema = pa.schema([(name, _native_type(name) if typed else _plain_type(name)) for name in fields])
    converters = {
        field.name: convert
        for field in schema
        if (convert := _json_text if field.name in NESTED and field.type == _TEXT else _converter(field.type))
    }
    size = ROW_GROUP_WITH_TEXT if {"text", "page_texts"} & set(fields) else ROW_GROUP
    # The writer holds every row group's statistics until the end.
    summarised = [name for name in fields if base_type(name) not in (tuple, dict, list) and name != "text"]
    converted, count = (_convert_fields(converters, row) for row in rows), 0
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd", write_statistics=summarised) as writer:
        while batch := list(islice(converted, size)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, schema))
            count += len(batch)
            batch.clear()
    return count


def _plain_type(name: str) -> Any:
    return pa.int64() if name == "asn" else _PLAIN[base_type(name)]  # AS numbers have 32 bits and no sign.


def _native_type(name: str) -> Any:
    if base_type(name) is str and name.endswith(("_at", "_on")):
        return _TIME if name.endswith("_at") else pa.date32()
    return _OBJECTS.get(name, _plain_type(name))


def _json_text(value: object) -> str:
    return json_line(value)[:-1]


def _converter(kind: Any) -> _Converter | None:
    """What makes a record's value fit a type. None where pyarrow takes it as it is."""
    if kind == _TIME:
        return datetime.fromisoformat
    if kind == pa.date32():
        return date.fromisoformat
    if kind == _SITEMAP:
        return lambda tree: list(_pages(tree, None, 0))
    if pa.types.is_map(kind) and (convert_item := _converter(kind.item_type)):
        return lambda items: {key: convert_item(item) for key, item in items.items()}
    if pa.types.is_struct(kind) and (parts := {f.name: found for f in kind if (found := _converter(f.type))}):
        return lambda value: _convert_fields(parts, value)
    return None


def _convert_fields(converters: Mapping[str, _Converter], value: dict[str, Any]) -> dict[str, Any]:
    return value | {name: convert(value[name]) for name, convert in converters.items() if value.get(name) is not None}


def _pages(node: dict[str, Any], parent: str | None, level: int) -> Iterator[dict[str, Any]]:
    yield {**node, "parent": parent, "level": level}
    for child in node["children"]:
        yield from _pages(child, node["url"], level + 1)

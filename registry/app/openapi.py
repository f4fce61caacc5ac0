"""The API's OpenAPI description: openapi.json, with the record's fields filled in from their types."""

import json
from pathlib import Path
from typing import Any

from registry.core.record import FIELD_TYPES, FIELDS

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", tuple: "array", dict: "object"}


def api_description() -> dict[str, Any]:
    description: dict[str, Any] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    record = description["components"]["schemas"]["Record"]
    record["required"] = list(FIELDS)
    for name, field in FIELD_TYPES.items():
        schema = record["properties"].setdefault(name, {})
        schema["type"] = [_JSON_TYPES[field.base], "null"] if field.nullable else _JSON_TYPES[field.base]
        if field.base is tuple:
            schema["items"] = {"type": "string"}
    return description

"""A report as JSON: the figures as they were gathered."""

from typing import Any

import msgspec

from registry.core.json_text import json_line


def render(report: dict[str, Any]) -> str:
    return msgspec.json.format(json_line(report), indent=2) + "\n"

"""A report as JSON: the figures as they were gathered."""

import msgspec

from registry.core.json_text import json_line
from registry.reports.figures import Report


def render(report: Report) -> str:
    return msgspec.json.format(json_line(report), indent=2) + "\n"

"""Print a report as text, JSON, CSV or HTML."""

from importlib import import_module
from typing import Any

from crawler.core.errors import InputError
from registry.core.report_request import FORMATS


def render(report: dict[str, Any], file_format: str) -> str:
    if file_format not in FORMATS:
        raise InputError(f"a report is printed as {', '.join(FORMATS)}; not as {file_format!r}")
    printed: str = import_module(f"{__name__}.{file_format}").render(report)
    return printed

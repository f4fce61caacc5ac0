"""Print a report as text, JSON, CSV or HTML."""

from importlib import import_module

from crawler.core.errors import InputError
from registry.core.report_request import FORMATS
from registry.reports.figures import Report


def render(report: Report, file_format: str) -> str:
    if file_format not in FORMATS:
        raise InputError(f"a report is printed as {', '.join(FORMATS)}; not as {file_format!r}")
    printed: str = import_module(f"{__name__}.{file_format}").render(report)
    return printed

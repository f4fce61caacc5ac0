"""Freeze a report: keep it under a name, as it was printed in each format."""

import re

import msgspec
from sqlalchemy import Connection, exc

from crawler.core.errors import InputError
from registry.core.report_request import FORMATS
from registry.reports.figures import Freezing, Report
from registry.reports.render import render
from registry.store import Store
from registry.store.frozen_reports import FrozenReport, list_frozen, read_printed, save_frozen

_NAME = re.compile(r"\w[\w .-]{0,79}")


def check_name(connection: Connection, name: str) -> None:
    """Refuse a name that is badly formed, or taken."""
    if not _NAME.fullmatch(name):
        raise InputError(f"{name[:100]!r}: a report's name has up to 80 letters, digits, spaces, dots and dashes")
    if any(report.name == name for report in list_frozen(connection)):
        raise _taken(name)


def _taken(name: str) -> InputError:
    return InputError(f"a report is already frozen as {name!r}, and it stays as it is")


def freeze(store: Store, name: str, report: Report, at: str) -> None:
    """Store the report. Build it with `nameless`, since erasure leaves frozen reports alone."""
    report = msgspec.structs.replace(report, frozen=Freezing(name, at))
    printed = {file_format: render(report, file_format) for file_format in FORMATS}
    try:
        with store.write() as connection:
            check_name(connection, name)
            save_frozen(connection, FrozenReport(name, at, report.night.id if report.night else None), printed)
    except exc.IntegrityError as error:
        raise _taken(name) from error


def read_frozen(connection: Connection, name: str, file_format: str) -> str:
    printed = read_printed(connection, name, file_format) if _NAME.fullmatch(name) and file_format in FORMATS else None
    if printed is None:
        raise InputError(f"no report is frozen as {name[:100]!r}")
    return printed

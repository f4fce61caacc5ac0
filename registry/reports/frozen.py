"""Keep a report under a name, as it was printed."""

import re
from typing import Any

from sqlalchemy import Connection, exc, insert, select

from crawler.core.errors import InputError
from registry.core.report_request import FORMATS
from registry.reports.render import render
from registry.store import Store
from registry.store.tables.reports import frozen_reports

_NAME = re.compile(r"\w[\w .-]{0,79}")
_frozen = frozen_reports.c


def check_name(connection: Connection, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name[:100]!r}: a report's name has up to 80 letters, digits, spaces, dots and dashes")
    if connection.scalar(select(_frozen.name).where(_frozen.name == name).limit(1)):
        raise _taken(name)


def _taken(name: str) -> InputError:
    return InputError(f"a report is already frozen as {name!r}, and it stays as it is")


def freeze(store: Store, name: str, report: dict[str, Any], at: str) -> None:
    """`report` is one that was built nameless, since erasure leaves frozen reports alone."""
    report = report | {"frozen": {"name": name, "at": at}}
    about = {"name": name, "frozen_at": at, "night": report["night"] and report["night"]["id"]}
    rows = [about | {"format": file_format, "printed": render(report, file_format)} for file_format in FORMATS]
    try:
        with store.write() as connection:
            check_name(connection, name)
            connection.execute(insert(frozen_reports), rows)
    except exc.IntegrityError as error:
        raise _taken(name) from error


def list_frozen(connection: Connection) -> list[dict[str, Any]]:
    """The latest first."""
    query = select(*_frozen["name", "frozen_at", "night"]).distinct().order_by(_frozen.frozen_at.desc(), _frozen.name)
    return [row._asdict() for row in connection.execute(query)]


def read_frozen(connection: Connection, name: str, file_format: str) -> str:
    query = select(_frozen.printed).where(_frozen.name == name, _frozen.format == file_format)
    printed: str | None = connection.scalar(query) if _NAME.fullmatch(name) and file_format in FORMATS else None
    if printed is None:
        raise InputError(f"no report is frozen as {name[:100]!r}; --list-frozen names those that are")
    return printed

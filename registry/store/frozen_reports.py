"""Store and read the reports that were frozen."""

from collections.abc import Mapping

import msgspec
from sqlalchemy import Connection, insert, select

from registry.store.tables.reports import frozen_reports

_frozen = frozen_reports.c


class FrozenReport(msgspec.Struct):
    name: str
    frozen_at: str
    night: int | None


def save_frozen(connection: Connection, report: FrozenReport, printed: Mapping[str, str]) -> None:
    """`printed` is its text in each format."""
    rows = [{**msgspec.structs.asdict(report), "format": key, "printed": text} for key, text in printed.items()]
    connection.execute(insert(frozen_reports), rows)


def list_frozen(connection: Connection) -> list[FrozenReport]:
    """The latest first."""
    query = select(*_frozen["name", "frozen_at", "night"]).distinct().order_by(_frozen.frozen_at.desc(), _frozen.name)
    return [FrozenReport(*row) for row in connection.execute(query)]


def read_printed(connection: Connection, name: str, file_format: str) -> str | None:
    query = select(_frozen.printed).where(_frozen.name == name, _frozen.format == file_format)
    printed: str | None = connection.scalar(query)
    return printed

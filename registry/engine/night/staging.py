"""Stream a list into a temporary table, so that millions of names never sit in memory."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    MetaData,
    Table,
    Text,
    delete,
    exc,
    func,
    insert,
    select,
)

from crawler.core.errors import InputError
from registry.formats.lists import ListEntry, read_list
from registry.store.saving import SHUFFLE_PRIME, erased_digests, erasure_digest, shuffle_of
from registry.store.tables import Name

log = logging.getLogger(__name__)

BAD_LINES_SHOWN = 100
Row = tuple[str, str, str, str, int]  # With "" for null, which sqlite3 binds several times faster than None.
_temporary = MetaData()


def _table(name: str, *, unique: bool) -> Table:
    return Table(
        name,
        _temporary,
        Column("domain", Name, primary_key=unique),
        Column("registrant", Text),
        Column("list_region", Text),
        Column("registered_on", Text),
        Column("shuffle", BigInteger),
        prefixes=["TEMPORARY"],
        sqlite_with_rowid=not unique,
        postgresql_on_commit="DROP",
    )


_lines, names = _table("list_lines", unique=False), _table("list_names", unique=True)


@dataclass(frozen=True)
class ListSelection:
    """A list, and which part of it to crawl."""

    path: Path
    sample: int | None = None
    only: Path | None = None
    seed: int = 0

    @property
    def part(self) -> str | None:
        parts = [f"only {self.only.name}"] if self.only else []
        return ", ".join(parts + ([f"sample of {self.sample}"] if self.sample else [])) or None


@dataclass(frozen=True)
class Staged:
    listed: int
    names: int  # Those chosen from them.
    digest: str  # Of the set of names, whatever their order or the file's format.
    bad_lines: int


def shuffled(shuffle: ColumnElement[Any], seed: int) -> ColumnElement[Any]:
    """A place in a random order that the seed alone decides. The product stays within 64 bits."""
    return shuffle.cast(BigInteger) * pow(1_583_458_089, seed + 1, SHUFFLE_PRIME) % SHUFFLE_PRIME


def stage(connection: Connection, selection: ListSelection) -> Staged:
    """Fill `names` for this transaction."""
    _temporary.drop_all(connection)
    _temporary.create_all(connection, checkfirst=False)
    bad = _BadLines(selection.path)
    _copy(connection, _rows(selection, bad, erased_digests(connection)))
    details = (func.nullif(func.max(column), "") for column in _lines.c["registrant", "list_region", "registered_on"])
    merged = select(_lines.c.domain, *details, func.max(_lines.c.shuffle)).group_by(_lines.c.domain)
    connection.execute(insert(names).from_select(names.c.keys(), merged))
    _lines.drop(connection)
    listed = connection.execute(select(func.count()).select_from(names)).scalar_one()
    if selection.sample:
        order = (shuffled(names.c.shuffle, selection.seed), names.c.domain)
        chosen = select(names.c.domain).order_by(*order).limit(selection.sample).correlate(None)
        connection.execute(delete(names).where(names.c.domain.not_in(chosen)))
    count, total = connection.execute(select(func.count(), func.sum(names.c.shuffle))).one()
    if not count:
        among = f" that {selection.only} names too" if selection.only else ""
        raise InputError(f"{selection.path}: no domain names{among}" + (f" ({bad.first[0]})" if bad.first else ""))
    bad.report()
    if connection.dialect.name == "postgresql":  # It never gathers statistics on a temporary table by itself.
        connection.exec_driver_sql(f"ANALYZE {names.name}")
    return Staged(listed, count, f"{count}-{int(total):x}", bad.count)


class _BadLines:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.count = 0
        self.first: list[str] = []

    def add(self, line: int, cause: str) -> None:
        self.count += 1
        if self.count <= BAD_LINES_SHOWN:
            self.first.append(f"line {line}: {cause}")

    def report(self) -> None:
        for fault in self.first:
            log.warning("%s, %s", self._path, fault)
        if self.count:
            log.warning("%s: %s bad line(s) skipped", self._path, f"{self.count:,}")


def _rows(selection: ListSelection, bad: _BadLines, erased: set[str]) -> Iterator[Row]:
    entries = read_list(selection.path, bad.add)
    if selection.only:
        bad_choices = _BadLines(selection.only)
        wanted = {entry.domain for entry in read_list(selection.only, bad_choices.add)}
        bad_choices.report()
        entries = _chosen(entries, wanted, selection)
    for domain, registrant, region, registered_on in entries:
        if erased and (
            erasure_digest("domain", domain) in erased
            or (registrant and erasure_digest("registrant", registrant) in erased)
        ):
            continue
        yield domain, registrant or "", region or "", registered_on or "", shuffle_of(domain)


def _chosen(entries: Iterable[ListEntry], wanted: set[str], selection: ListSelection) -> Iterator[ListEntry]:
    missing = set(wanted)
    for entry in entries:
        if entry.domain in wanted:
            missing.discard(entry.domain)
            yield entry
    if missing and missing != wanted:
        log.warning("%s: %d name(s) are not in the list, such as %s", selection.only, len(missing), min(missing))


def _copy(connection: Connection, rows: Iterable[Row]) -> None:
    """Through the driver itself, which is several times faster than SQLAlchemy's inserts."""
    cursor: Any = connection.connection.cursor()
    try:
        if connection.dialect.name == "sqlite":
            cursor.executemany(f"INSERT INTO {_lines.name} VALUES (?, ?, ?, ?, ?)", rows)
        else:
            with cursor.copy(f"COPY {_lines.name} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        raise exc.OperationalError(None, None, error) from error
    finally:
        cursor.close()

"""Open a store, and run transactions on it."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    JSON,
    URL,
    ColumnElement,
    Connection,
    Engine,
    Table,
    Text,
    cast,
    create_engine,
    event,
    exc,
    func,
    literal,
    make_url,
    select,
)

from crawler.core.errors import CensusError, InputError
from registry.store import migrate
from registry.store.locks import FileLock, SessionLock

log = logging.getLogger(__name__)

BUSY_SECONDS = 120  # Loading a list of millions holds SQLite's write lock for about a minute.
_NO_PRIVILEGE = "42501"
# Each end gives up a silent peer within a minute. By default a dead machine would keep its locks for two hours.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class Store:
    """`with Store.open(db) as store`, then `with store.read()` or `with store.write()` for each transaction."""

    def __init__(self, engine: Engine, name: str, path: Path | None) -> None:
        self.engine = engine
        self.name = name  # With no password.
        self.path = path  # None for PostgreSQL.
        self._lock = FileLock(Path(f"{engine.url.database}.lock"), name) if path else SessionLock(engine, name)

    @classmethod
    def open(cls, db: str | Path, *, create: bool = False) -> Self:
        """`db` is a SQLite path or a PostgreSQL URL. An older store is migrated, and a newer one refused."""
        store = cls.attach(db)
        if store.path and not (create or store.path.exists()):
            raise InputError(f"{store.path}: no such store")
        try:
            store._prepare(create)
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    def attach(cls, db: str | Path) -> Self:
        """For one who must neither make nor migrate it, and waits until it `is_current`."""
        return cls._postgresql(str(db)) if "://" in str(db) else cls._sqlite(Path(db))

    @classmethod
    def _postgresql(cls, db: str) -> Self:
        scheme = db.partition("://")[0]
        if scheme.partition("+")[0] not in ("postgresql", "postgres"):
            raise InputError(f"--db takes a SQLite path or a postgresql:// URL, not {scheme}://")
        try:
            url = make_url(db).set(drivername="postgresql+psycopg")
            # An unescaped password ends early, and the rest of it would be quoted in errors as the host.
            if url.password is not None and "@" in f"{url.host}{url.database}{url.query}":
                raise ValueError
        except (exc.ArgumentError, ValueError):
            raise InputError("--db is not a valid PostgreSQL URL; a password must be percent-encoded") from None
        options = {"connect_timeout": 10, "tcp_user_timeout": 60_000, "client_encoding": "utf8", **_KEEPALIVES}
        engine = create_engine(
            url,
            connect_args={**options, **url.query},
            isolation_level="READ COMMITTED",  # Whatever the server's default: a stricter level fails writers.
            pool_pre_ping=True,
            hide_parameters=True,
        )
        event.listen(engine, "connect", _set_up_postgresql)
        return cls(engine, url.set(drivername="postgresql", query={}).render_as_string(), None)

    @classmethod
    def _sqlite(cls, path: Path) -> Self:
        if path.is_dir():
            raise InputError(f"{path}: is a folder, not a store")
        if not path.parent.is_dir():
            raise InputError(f"{path.parent}: no such folder")
        url = URL.create("sqlite", database=str(path.resolve()))
        engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS}, hide_parameters=True)
        event.listen(engine, "connect", _set_up_sqlite)
        return cls(engine, str(path), path)

    def _prepare(self, create: bool) -> None:
        with self.read() as connection:
            is_current = migrate.is_current(connection, self.name, create)
        if self.path and os.access(self.path, os.W_OK):
            # Only now that the file is known to be ours. Readers then never wait for a night's writes.
            with self._failures(), self.engine.connect() as connection:
                _switch_to_wal(connection)
        if not is_current:
            if self.night_is_running() and not self.is_current():
                raise CensusError(f"a night of an older release is running on {self.name}; let it end first")
            with self.write() as connection:
                migrate.upgrade(connection)

    def is_current(self) -> bool:
        """False for one that is not made yet, or is older. A newer one is refused."""
        if self.path and not self.path.exists():
            return False
        with self.read() as connection:
            return migrate.is_current(connection, self.name, create=True)

    @property
    def request_log(self) -> Path | None:
        """Where requests are logged unless the operator says otherwise. PostgreSQL has no such place."""
        return Path(f"{self.path}.requests") if self.path else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, however long it is held."""
        with self._failures(), self.engine.connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. SQLite runs one at a time; on PostgreSQL, lock the rows that you read to change."""
        self._lock.check()
        with self._failures(), self.engine.begin() as connection:
            if self.path:
                # A deferred transaction that reads first fails at once, with no wait, if another has written.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except exc.DBAPIError as error:
            is_ours = isinstance(error, exc.IntegrityError | exc.ProgrammingError)
            if is_ours and getattr(error.orig, "sqlstate", None) != _NO_PRIVILEGE:
                raise
            cause = str(error.orig).strip().partition("\n")[0]
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.name}: not a tld-census store") from error
            raise CensusError(f"store {self.name}: {cause}") from error

    @contextmanager
    def night_lock(self) -> Iterator[None]:
        """Held by the one process that runs a night or rewrites its records. It dies with that process."""
        with self._failures(), self._lock.hold():
            yield

    def night_is_running(self) -> bool:
        with self._failures():
            return self._lock.is_held()

    def copy_to(self, path: Path) -> None:
        """A consistent copy of a SQLite store, in a new or empty file."""
        with self._failures(), self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def empty_journal(self) -> None:
        """SQLite's journal holds earlier versions of rows, which an erasure must not leave behind."""
        if self.path:
            with self._failures(), self.engine.connect() as connection:
                # A reader that stays makes this answer "busy", and not fail.
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    log.warning("%s-wal keeps earlier rows until every program has closed the store", self.name)


def _switch_to_wal(connection: Connection) -> None:
    """When two processes switch a new file at once, SQLite fails one with no wait, lest they wait for each other."""
    give_up = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)


def _set_up_postgresql(connection: Any, _: object) -> None:
    connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
    connection.commit()


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # We say BEGIN ourselves, so that a migration's DDL is inside it.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA secure_delete = ON")  # What is erased or has expired leaves the file too.
    connection.execute("PRAGMA journal_size_limit = 67108864")


def insert_into(connection: Connection, table: Table) -> Any:
    """The dialect's INSERT, which has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def upsert(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Insert rows that all have the same columns, replacing those columns where the key exists."""
    if rows:
        statement, key = insert_into(connection, table), table.primary_key.columns.keys()
        changes = {name: statement.excluded[name] for name in rows[0] if name not in key}
        connection.execute(statement.on_conflict_do_update(index_elements=key, set_=changes), rows)


def in_chunks(values: Iterable[str], size: int = 10_000) -> Iterator[list[str]]:
    """Split values into lists that are short enough for one query's parameters."""
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def is_among(connection: Connection, column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """`column IN values`, for any number of values: they travel as one JSON parameter."""
    array = json.dumps(sorted(values))
    if connection.dialect.name == "sqlite":
        return column.in_(select(func.json_each(array).table_valued("value")))
    return column.in_(select(func.json_array_elements_text(cast(literal(array, Text), JSON))))

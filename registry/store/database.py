"""Open a store, and run transactions on it."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self, TextIO

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, func, make_url, select

from dictionaries.errors import CensusError, InputError
from registry.store import migrate

BUSY_SECONDS = 120  # Loading a list of millions holds SQLite's write lock for about a minute.
_NIGHT_LOCK = 0x746C6431


class Store:
    """`with Store.open(db) as store`, then `with store.read()` or `with store.write()` for each transaction."""

    def __init__(self, engine: Engine, name: str, path: Path | None) -> None:
        self.engine = engine
        self.name = name  # With no password.
        self.path = path  # None for PostgreSQL.

    @classmethod
    def open(cls, db: str | Path, *, create: bool = False) -> Self:
        """`db` is a SQLite path or a PostgreSQL URL. An older store is migrated, and a newer one refused."""
        db = str(db)
        store = cls._postgresql(db) if "://" in db else cls._sqlite(Path(db), create)
        try:
            store._prepare(create)
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    def _postgresql(cls, db: str) -> Self:
        scheme = db.partition("://")[0]
        if scheme.partition("+")[0] not in ("postgresql", "postgres"):
            raise InputError(f"--db takes a SQLite path or a postgresql:// URL, not {scheme}://")
        try:
            url = make_url(db).set(drivername="postgresql+psycopg")
        except (exc.ArgumentError, ValueError) as error:
            raise InputError("--db is not a valid PostgreSQL URL") from error
        options = {"connect_timeout": 10, "keepalives_idle": 30, "client_encoding": "utf8", **url.query}
        engine = create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
        return cls(engine, url.set(drivername="postgresql", query={}).render_as_string(), None)

    @classmethod
    def _sqlite(cls, path: Path, create: bool) -> Self:
        if path.is_dir():
            raise InputError(f"{path}: is a folder, not a store")
        if not (path.exists() or create):
            raise InputError(f"{path}: no such store")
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
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if not is_current:
            with self.write() as connection:
                migrate.upgrade(connection)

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
        with self._failures(), self.engine.begin() as connection:
            if self.path:
                # A deferred transaction that reads first fails at once, with no wait, if another has written.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.ProgrammingError):
            raise
        except exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.name}: not a tld-census store") from error
            raise CensusError(f"store {self.name}: {cause}") from error

    def night_lock(self) -> AbstractContextManager[None]:
        """Held by the one process that runs a night or rewrites its records. It dies with that process."""
        return self._file_lock() if self.path else self._session_lock()

    @property
    def _lock_file(self) -> Path:
        return Path(f"{self.engine.url.database}.lock")

    def _take(self, attempt: Callable[[], bool]) -> None:
        # Not at the first try, since `status` holds it for an instant, and so may a process just killed.
        for _ in range(10):
            if attempt():
                return
            time.sleep(0.05)
        raise CensusError(f"a night is running on {self.name}")

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        with self._lock_file.open("a") as file:
            self._take(lambda: _flock(file, fcntl.LOCK_EX))
            yield

    @contextmanager
    def _session_lock(self) -> Iterator[None]:
        with self._failures(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            self._take(lambda: bool(connection.scalar(select(func.pg_try_advisory_lock(_NIGHT_LOCK)))))
            try:
                yield
            finally:
                connection.invalidate()  # Closing the session frees the lock, even if the server is gone.

    def night_is_running(self) -> bool:
        if self.path is None:
            with self.read() as connection:
                return not connection.scalar(select(func.pg_try_advisory_xact_lock_shared(_NIGHT_LOCK)))
        if not self._lock_file.exists():
            return False
        with self._lock_file.open() as file:
            return not _flock(file, fcntl.LOCK_SH)

    def copy_to(self, path: Path) -> None:
        """A consistent copy of a SQLite store, in a new or empty file."""
        with self._failures(), self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def empty_journal(self) -> None:
        """SQLite's journal holds earlier versions of rows, which an erasure must not leave behind."""
        if self.path:
            with self._failures(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _flock(file: TextIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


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

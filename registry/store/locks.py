"""The night's lock: a locked file beside a SQLite store, or an advisory lock of a PostgreSQL session."""

import fcntl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sqlalchemy import Connection, Engine, exc, func, select, text

from crawler.core.errors import CensusError

CHECK_SECONDS = 1.0
_KEY = 0x746C6431
_IS_HELD = text(
    "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database WHERE datname = current_database() "
    f"AND locktype = 'advisory' AND granted AND classid = 0 AND objid = {_KEY} AND objsubid = 1"
)


def _take(attempt: Callable[[], bool], name: str) -> None:
    # Not at the first try, since `status` holds it for an instant, and so may a process just killed.
    for _ in range(10):
        if attempt():
            return
        time.sleep(0.05)
    raise CensusError(f"a night is running on {name}")


def _flock(file: TextIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class FileLock:
    """On a file of its own: closing any descriptor of the store would drop SQLite's locks on it."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._path.open("a") as file:
            _take(lambda: _flock(file, fcntl.LOCK_EX), self._name)
            yield

    def is_held(self) -> bool:
        if not self._path.exists():
            return False
        with self._path.open() as file:
            return not _flock(file, fcntl.LOCK_SH)

    def check(self) -> None:
        """It cannot be lost."""


class SessionLock:
    def __init__(self, engine: Engine, name: str) -> None:
        self._engine, self._name = engine, name
        self._session: Connection | None = None
        self._checking, self._checked_at = threading.Lock(), 0.0

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            _take(lambda: bool(connection.scalar(select(func.pg_try_advisory_lock(_KEY)))), self._name)
            self._session = connection
            try:
                connection.exec_driver_sql(
                    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
                )
                yield
            finally:
                with self._checking:
                    self._session = None
                connection.invalidate()  # Closing the session frees the lock, even if the server is gone.

    def is_held(self) -> bool:
        """Only looks, so that no number of waiting workers can keep a night from starting."""
        with self._engine.connect() as connection:
            return bool(connection.scalar(_IS_HELD))

    def check(self) -> None:
        """The pool reconnects after a restart of the server, but the lock is gone, and another night may have it."""
        with self._checking:
            if self._session and time.monotonic() - self._checked_at > CHECK_SECONDS:
                try:
                    self._session.exec_driver_sql("SELECT 1")
                except exc.SQLAlchemyError as error:
                    raise CensusError(f"store {self._name}: the night's lock was lost with its connection") from error
                self._checked_at = time.monotonic()

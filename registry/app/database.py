"""Run the store's queries in threads, so that none blocks the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from sqlalchemy import Connection, event

from registry.review.locking import reviewing
from registry.store import Store

T = TypeVar("T")


class Database:
    """A thread pool for each kind of work, so that reviewing never waits behind a search, a report or a download."""

    def __init__(self, store: Store) -> None:
        self.store, self.is_closing = store, False
        sizes = {"read": 3, "write": 1, "scan": 2, "report": 1, "groups": 1, "download": 1, "job": 1, "password": 1}
        self._threads = {kind: ThreadPoolExecutor(size, kind) for kind, size in sizes.items()}
        self._running: set[Future[Any]] = set()
        self._in_use: set[Any] = set()
        self._listeners: dict[str, Callable[..., None]] = {
            "checkout": lambda connection, *_: self._in_use.add(connection),
            "checkin": lambda connection, *_: self._in_use.discard(connection),
        }
        for name, listener in self._listeners.items():
            event.listen(store.engine, name, listener)

    async def run(self, kind: str, work: Callable[[], T]) -> T:
        future = self._threads[kind].submit(work)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return await asyncio.wrap_future(future)

    async def read(self, work: Callable[[Connection], T], kind: str = "read") -> T:
        def reading() -> T:
            with self.store.read() as connection:
                return work(connection)

        return await self.run(kind, reading)

    async def scan(self, work: Callable[[Connection], T]) -> T:
        """A read that may take seconds."""
        return await self.read(work, "scan")

    async def write(self, work: Callable[[Connection], T]) -> T:
        def writing() -> T:
            with reviewing(self.store) as connection:
                return work(connection)

        return await self.run("write", writing)

    def close(self) -> None:
        """Let a reviewer's write finish, and interrupt every other query."""
        self.is_closing = True
        self._threads["write"].shutdown(cancel_futures=True)
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        while self._running:  # Repeated, since a thread may be between two queries.
            for connection in list(self._in_use):
                with suppress(Exception):  # It may have closed meanwhile.
                    connection.interrupt() if self.store.path else connection.cancel()
            wait(list(self._running), timeout=0.05)
        for name, listener in self._listeners.items():
            event.remove(self.store.engine, name, listener)

"""Keep the results of long reads, such as reports, until the store changes."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from crawler.core.clock import Clock
from registry.app.database import Database
from registry.store.watermarks import Watermarks, read_watermarks

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
KEPT = 16
FRESH_FOR = 20  # Times as long as a result took. Some changes, such as reading an archive, move no watermark.
PATIENCE_SECONDS = 2  # How long a page waits before it shows the last result instead.


@dataclass(frozen=True)
class Cached(Generic[V]):
    value: V
    at: float
    watermarks: Watermarks
    seconds: float  # That it took.
    fresh_until: float


class StoreCache(Generic[K, V]):
    """The results of `compute` for the latest few keys. Callers who ask at once share one computation."""

    def __init__(
        self, database: Database, clock: Clock, compute: Callable[[K], V], threads: str = "report", size: int = KEPT
    ) -> None:
        self._database, self._clock, self._compute, self._threads, self._size = database, clock, compute, threads, size
        self._kept: dict[K, Cached[V]] = {}
        self._running: dict[K, asyncio.Task[Cached[V]]] = {}

    async def current(self, key: K) -> Cached[V]:
        """A result that reflects every label given before this call."""
        watermarks = await self._database.read(read_watermarks)
        if (kept := self._fresh(key)) and kept.watermarks == watermarks:
            return kept
        if key in self._running and (made := await self._start(key)).watermarks == watermarks:
            return made
        return await self._start(key)

    async def soon(self, key: K) -> tuple[Cached[V] | None, bool]:
        """The current result and True or, if that takes long, the last one and False. The computation goes on."""
        try:
            return await asyncio.wait_for(self.current(key), PATIENCE_SECONDS), True
        except TimeoutError:
            return self._kept.get(key), False

    async def recent(self, key: K) -> V | None:
        """For what need not be exact: a result that took long is used until it expires, whatever has changed."""
        kept = self._fresh(key)
        if not kept or kept.seconds < PATIENCE_SECONDS:
            kept, _ = await self.soon(key)
        return kept.value if kept else None

    def _fresh(self, key: K) -> Cached[V] | None:
        kept = self._kept.get(key)
        return kept if kept and time.monotonic() < kept.fresh_until else None

    def _start(self, key: K) -> asyncio.Future[Cached[V]]:
        if key not in self._running:
            task = self._running[key] = asyncio.create_task(self._keep(key))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # Nobody may be waiting.
        return asyncio.shield(self._running[key])

    async def _keep(self, key: K) -> Cached[V]:
        def compute() -> Cached[V]:
            began, now = time.monotonic(), self._clock()
            with self._database.store.read() as connection:
                watermarks = read_watermarks(connection)
            value = self._compute(key)
            seconds = time.monotonic() - began
            return Cached(value, now, watermarks, seconds, began + FRESH_FOR * seconds)

        try:
            made = await self._database.run(self._threads, compute)
        finally:
            del self._running[key]
        others = [(other, kept) for other, kept in self._kept.items() if other != key]
        self._kept = dict([*others, (key, made)][-self._size :])
        return made

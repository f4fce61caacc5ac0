"""The night's one way to the database: a thread of its own, and writes in batches."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from sqlalchemy import Connection

from crawler.core.clock import Clock
from registry.core.job import Job
from registry.core.settings import NightSettings
from registry.engine.writing.outcomes import Outcome, save_outcomes
from registry.store import Store, work

T = TypeVar("T")

CHECK_SECONDS, MAX_CHECKS = 0.2, 10
BATCH = 1000


class BatchWriter:
    def __init__(self, store: Store, night: int, version: str, settings: NightSettings, clock: Clock) -> None:
        self.store, self.night, self.version, self.settings, self.clock = store, night, version, settings, clock
        self._thread = ThreadPoolExecutor(1, "batch-writer")
        self._outcomes: list[Outcome] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    async def write(self, action: Callable[[Connection], T]) -> T:
        def transaction() -> T:
            with self.store.write() as connection:
                return action(connection)

        return await asyncio.get_running_loop().run_in_executor(self._thread, transaction)

    async def read(self, action: Callable[[Connection], T]) -> T:
        def transaction() -> T:
            with self.store.read() as connection:
                return action(connection)

        return await asyncio.get_running_loop().run_in_executor(self._thread, transaction)

    def jobs_of(self, connection: Connection, domains: list[str]) -> list[Job]:
        days = self.settings.reread_days
        return work.read_jobs(connection, domains, version=self.version, reread_days=days, now=self.clock())

    async def take(self, wanted: Mapping[str, int]) -> list[Job]:
        return await self.write(lambda connection: self.jobs_of(connection, work.take_ready(connection, wanted)))

    async def add(self, outcome: Outcome) -> None:
        """Waits only when the database has fallen behind."""
        self._outcomes.append(outcome)
        if len(self._outcomes) >= BATCH:
            await self.flush()

    async def flush(self) -> None:
        batch, self._outcomes = self._outcomes, []
        if batch:
            # Shielded, so that stopping the night cannot drop a batch that waits for the thread.
            saving = asyncio.create_task(
                self.write(lambda c: save_outcomes(c, batch, self.night, self.settings, self.clock()))
            )
            saving.add_done_callback(lambda done: done.cancelled() or done.exception())  # Reported once, not twice.
            await asyncio.shield(saving)

    async def keep_flushing(self) -> None:
        """Flush once outcomes stop coming, and meanwhile every few checks, since each transaction has a fixed cost."""
        while True:
            for _ in range(MAX_CHECKS):
                waiting = len(self._outcomes)
                await asyncio.sleep(CHECK_SECONDS)
                if len(self._outcomes) == waiting:
                    break
            await self.flush()

"""The `worker` command: wait for a night, lend it this machine's fetch processes, and end when it does."""

import asyncio
import json
import logging
import time
from dataclasses import replace
from typing import Any

from crawler.core.clock import stamp
from crawler.core.errors import CensusError, InputError
from registry.core.settings import Settings
from registry.engine.distributed.connection import ANSWER_SECONDS, RedisLost, check_redis, connect
from registry.engine.distributed.fetching import hear_own_process
from registry.engine.distributed.shared_settings import adopt, check_versions, night_key, versions_of
from registry.engine.night.crawl import addresses_within_file_limit
from registry.engine.night.running import expire_request_logs, stop_signals
from registry.engine.pipeline import alongside
from registry.engine.pool import ModelProcess
from registry.engine.scheduler.local_transport import keep_fetching
from registry.store import Store, nights

log = logging.getLogger(__name__)

POLL_SECONDS, IDLE_POLL_SECONDS = 0.3, 2.0


class Worker:
    def __init__(self, store: Store, url: str, models: ModelProcess, settings: Settings, addresses: int) -> None:
        self._store, self._url, self._models, self._settings = store, url, models, settings
        self._addresses = addresses_within_file_limit(addresses, settings.workers)
        self._night: int | None = None  # The one that it has joined.

    async def run(self, *, patience: float, started: float) -> None:
        """Until the night ends, or Ctrl-C or SIGTERM comes. It waits `patience` seconds for a night."""
        with stop_signals() as stop:
            ending = "this worker was stopped"

            async def work() -> None:
                nonlocal ending
                version = await asyncio.to_thread(self._models.wait)
                while found := await self._wait_for_night(patience, stamp(started)):
                    await self._join(*found, version)
                ending = "the night has ended"
                stop.set()

            await alongside(stop.wait(), work())
        log.info("%s", ending)

    async def _join(self, key: str, shared: dict[str, Any], version: str) -> None:
        """Fetch until this epoch of the night is over."""
        check_versions(shared, versions_of(self._settings.crawl, version))
        settings = replace(self._settings, crawl=adopt(shared, self._settings.crawl))
        expire_request_logs(settings.crawl, shared["keep_log_days"], time.time())
        log.info("joining night %d", self._night)
        fetching = keep_fetching(
            self._models, settings, self._addresses, hear_own_process, (self._url, shared["epoch"])
        )
        try:
            await alongside(self._wait_for_change(key, shared), fetching)
        except RedisLost as error:
            log.warning("%s. This worker will join again", error)

    async def _wait_for_change(self, key: str, shared: dict[str, Any]) -> None:
        async with connect(self._url) as client:
            while True:
                async with asyncio.timeout(ANSWER_SECONDS):
                    if json.loads(await client.get(key) or "null") != shared:
                        return
                await asyncio.sleep(POLL_SECONDS)

    async def _wait_for_night(self, patience: float, started: str) -> tuple[str, dict[str, Any]] | None:
        """The key and the shared settings of the running night. None once the night has ended."""
        began, said = time.monotonic(), set[str]()
        while True:
            night, has_ended = await asyncio.to_thread(self._look, started)
            if has_ended:
                return None
            obstacle = f"no night with this --redis is running on {self._store.name}"
            try:
                await check_redis(self._url)
                async with connect(self._url) as client, asyncio.timeout(ANSWER_SECONDS):
                    if night and (shared := await client.get(night_key(night))):
                        self._night = night.id
                        return night_key(night), json.loads(shared)
            except RedisLost as error:
                obstacle = str(error)
            waited = time.monotonic() - began
            if waited > patience:
                raise CensusError(f"{obstacle}; gave up after {patience:g} s (--wait)")
            # An epoch ends a moment before its night does, and that is no news.
            if obstacle not in said and (self._night is None or waited > 10 * POLL_SECONDS):
                said.add(obstacle)
                log.info("waiting: %s", obstacle)
            await asyncio.sleep(POLL_SECONDS if waited < 60 else IDLE_POLL_SECONDS)

    def _look(self, started: str) -> tuple[Any, bool]:
        """The running night's row, and whether our night is over. A worker neither makes nor migrates a store."""
        if not self._store.is_current():
            if self._store.night_is_running() and self._is_older():
                raise InputError(f"this worker is refused: the night on {self._store.name} has an older release")
            return None, False
        with self._store.read() as connection:
            # A short night may be over before this worker has loaded its models.
            has_ended = nights.any_finished(connection, from_night=self._night, after=started)
            night = nights.find_night(connection)
        is_running = night and not night.finished_at and self._store.night_is_running()
        return night if is_running else None, has_ended

    def _is_older(self) -> bool:
        with self._store.read() as connection:
            return nights.has_nights_table(connection) and not self._store.is_current()

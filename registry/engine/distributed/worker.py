"""A worker: wait for a night, work through each of its shifts, and end when it does."""

import asyncio
import logging
import secrets
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from crawler.core.clock import DAY
from crawler.core.errors import CensusError
from crawler.core.status import Status
from crawler.live import LiveCrawler
from crawler.politeness import requestlog
from registry.core.settings import Settings
from registry.engine.distributed import optouts
from registry.engine.distributed.leases import RedisThrottle
from registry.engine.distributed.link import RedisLost, connect
from registry.engine.distributed.member import Member
from registry.engine.distributed.roster import Shift
from registry.engine.distributed.terms import adopt, check_versions, versions_of
from registry.engine.distributed.waiting import POLL_SECONDS, Waiting
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.crawl import within_file_limit
from registry.engine.night.running import alongside, stop_signals
from registry.engine.pipeline import live_pipeline, start_workers
from registry.engine.pool import Workers
from registry.store import Store
from registry.store.work import answered_addresses

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, store: Store, url: str, settings: Settings, addresses: int) -> None:
        self._store, self._url, self._settings, self._addresses = store, url, settings, addresses
        self._members: list[Member] = []

    async def run(self, workers: Workers, *, patience: float, started: float) -> None:
        """Until the night ends, or Ctrl-C or SIGTERM comes."""
        with tempfile.TemporaryDirectory() as folder, stop_signals() as stop:
            self._opt_outs = optouts.Copy(Path(folder), self._settings.crawl.opt_out)
            self._waiting = Waiting(self._store, self._url, self._opt_outs, patience=patience, started=started)
            ending = "this worker was stopped"

            async def work() -> None:
                nonlocal ending
                await self._work(workers)
                ending = "the night has ended"
                stop.set()

            async def wait() -> None:
                await stop.wait()

            await alongside(wait(), work())
        log.info("%s; it stored %s visits", ending, f"{sum(member.stored for member in self._members):,}")

    async def _work(self, workers: Workers) -> None:
        await asyncio.to_thread(workers.wait_for_models)
        shift = await self._waiting.next_shift()
        shift = shift and await self._work_on_terms(shift, workers)
        while shift:  # The night was resumed with other options.
            with closing(start_workers(self._settings)) as workers:
                shift = await self._work_on_terms(shift, workers)

    async def _work_on_terms(self, first: Shift, workers: Workers) -> Shift | None:
        """Returns the first shift that has other terms."""
        version = await asyncio.to_thread(workers.wait_for_models)
        check_versions(first.terms, versions_of(self._settings.crawl, version))
        manners, night = adopt(first.terms, self._settings.crawl)
        settings = replace(self._settings, crawl=replace(manners, opt_out=self._opt_outs.path))
        night, throttle = within_file_limit(replace(night, addresses=self._addresses)), RedisThrottle(settings.crawl)
        if folder := manners.request_log:
            oldest = max(0, time.time() - night.keep_log_days * DAY)
            requestlog.expire(folder, datetime.fromtimestamp(oldest, UTC).date())
        shift: Shift | None = first
        with BatchWriter(self._store, first.night, version, night, time.time) as writer:
            async with live_pipeline(settings, workers=workers, throttle=throttle) as pipeline:
                await _check_resolver(pipeline.crawler)
                pipeline.crawler.answered.update(await writer.read(partial(answered_addresses, night=first.night)))
                self._members.append(member := Member(pipeline, throttle, writer))
                while shift and (shift.night, shift.terms) == (first.night, first.terms):
                    await self._serve(member, shift)
                    shift = await self._waiting.next_shift()
        return shift

    async def _serve(self, member: Member, shift: Shift) -> None:
        try:
            async with connect(self._url) as link:
                if link.life == shift.redis:
                    log.info("joining night %d", shift.night)
                    await alongside(member.serve(link, shift), self._opt_outs.keep_updating(link, shift.id))
        except RedisLost as error:
            log.warning("%s. This worker will join again", error)
            await asyncio.sleep(POLL_SECONDS)


async def _check_resolver(crawler: LiveCrawler) -> None:
    """The crawl watches only its own. A worker needs one too, for the hosts that sites forward to."""
    answer = await crawler.resolve(f"check-{secrets.token_hex(8)}.invalid")
    if answer.addresses or (answer.reason and answer.reason.status is Status.UNSEEN):
        fault = "invents addresses" if answer.addresses else f"does not answer properly ({answer.reason})"
        raise CensusError(f"this worker's resolver {fault}; give --nameserver a working one")

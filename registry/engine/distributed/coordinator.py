"""The dispatcher of a night on many machines. Whenever Redis fails, it ends the shift and starts another."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from crawler.core.errors import CensusError
from crawler.core.status import Reason
from crawler.downloader import SETTLING_SECONDS
from registry.core.settings import Settings
from registry.engine.distributed import optouts, roster, tasks
from registry.engine.distributed.absence import Absences
from registry.engine.distributed.dealing import GUILTY, Dealer
from registry.engine.distributed.leases import RedisThrottle
from registry.engine.distributed.link import RedisConnection, RedisLost, connect
from registry.engine.distributed.member import Member
from registry.engine.distributed.roster import Shift, Taken
from registry.engine.distributed.tasks import Batch
from registry.engine.distributed.terms import state_terms
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.outcomes import unvisited
from registry.engine.night.running import alongside, run_night
from registry.engine.pipeline import Pipeline, live_pipeline
from registry.engine.pool import Workers
from registry.store.work import Job

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
RETRY_SECONDS = 0.5
OUTAGE_SECONDS = 600.0  # Of Redis. Past it the crawl fails, and can be resumed.
SOUND_SECONDS = 60.0  # A shift that fails sooner does not end an outage.


async def check_redis(url: str) -> None:
    async with connect(url):
        pass


async def on_many_machines(
    url: str, writer: BatchWriter, workers: Workers, settings: Settings, show: Callable[[Any], None]
) -> Any:
    throttle = RedisThrottle(settings.crawl)
    async with live_pipeline(settings, workers=workers, throttle=throttle) as pipeline:
        coordinator = Coordinator(url, pipeline, throttle, writer)
        async with connect(url) as link:
            await coordinator.end_shift(link)  # That of a crawl that was killed.
        return await run_night(pipeline, writer, coordinator, show)


class Coordinator:
    def __init__(self, url: str, pipeline: Pipeline, throttle: RedisThrottle, writer: BatchWriter) -> None:
        self._url, self._pipeline, self._writer = url, pipeline, writer
        self._manners = pipeline.crawler.settings
        self._terms = state_terms(self._manners, writer.settings, writer.version)
        self._opt_outs = optouts.Publisher(self._manners.opt_out)
        self._member = Member(pipeline, throttle, writer, leads=True)
        self._dealer = Dealer(self._manners.agreements)
        self._is_lost = False

    def notice(self, address: str, domains: int) -> None:
        self._dealer.backlog.add(address, domains)

    async def run(self) -> None:
        try:
            await self._run_shifts()
        finally:
            # The night is judged next, so every worker must have stored its last record.
            try:
                async with connect(self._url) as link:
                    await self.end_shift(link)
            except CensusError:
                await self.end_shift(None)

    async def end_shift(self, link: RedisConnection | None) -> None:
        """Returns once nobody who was in it can send a request or store a record."""
        shift, absences = await self._writer.write(roster.close_shift), Absences()
        if link and shift:
            await link.remove(shift.id)
        while members := await self._writer.read(roster.read_members):
            for member in await absences.gone(link, members):
                await self._strike_off(link, member)
            await asyncio.sleep(TICK_SECONDS)
        if link and shift:
            await tasks.forget_shift(link, shift.id)

    async def _run_shifts(self) -> None:
        sound_at = time.monotonic()
        while True:
            began = time.monotonic()
            try:
                async with connect(self._url) as link:
                    await self._run_shift(link)
            except RedisLost as error:
                if (now := time.monotonic()) - began > SOUND_SECONDS:
                    sound_at = now
                if now - sound_at > OUTAGE_SECONDS:
                    raise CensusError(f"{error}. The same command resumes the night") from None
                if not self._is_lost:
                    log.warning("%s. The night waits for it", error)
                self._is_lost = True
            await asyncio.sleep(RETRY_SECONDS)

    async def _run_shift(self, link: RedisConnection) -> None:
        await self.end_shift(link)
        if self._is_lost:
            log.info("%s is back", link.name)
            self._is_lost = False
            # It may have forgotten which addresses were resting.
            await asyncio.sleep(
                SETTLING_SECONDS + max([self._manners.delay, *(a.delay for a in self._manners.agreements)])
            )
        shift = Shift(secrets.token_hex(6), self._writer.night, link.life, self._terms)
        await link.appear(shift.id)
        await self._opt_outs.publish(link, shift.id)
        self._dealer = Dealer(self._manners.agreements)
        for address, domains in (await self._writer.write(partial(roster.open_shift, shift=shift))).items():
            self.notice(address, domains)
        outbox: asyncio.Queue[Sequence[Batch]] = asyncio.Queue()
        await alongside(
            self._work_too(shift),
            self._stay_present(link, shift),
            self._keep_dealing(link, shift, outbox),
            tasks.send_batches(link, shift.id, outbox),
            self._opt_outs.keep_publishing(link, shift.id),
        )

    async def _work_too(self, shift: Shift) -> None:
        async with connect(self._url) as link:
            await self._member.serve(link, shift)
        raise RedisLost(f"{link.name} has forgotten the night")

    async def _stay_present(self, link: RedisConnection, shift: Shift) -> None:
        """Apart from the dealing, which may wait long for the database."""
        while True:
            await link.renew(shift.id)
            await asyncio.sleep(RETRY_SECONDS)

    async def _keep_dealing(self, link: RedisConnection, shift: Shift, outbox: asyncio.Queue[Sequence[Batch]]) -> None:
        dealer, absences, dismissed = self._dealer, Absences(), set[str]()
        while True:
            await asyncio.sleep(TICK_SECONDS)
            gone = await absences.gone(link, dict.fromkeys(dealer.hands, link.life))
            await link.renew(shift.id)  # Nobody is dismissed on the word of a Redis that was emptied.
            for report in await tasks.read_reports(link, shift.id):
                self._pipeline.workers.counters.update(report.counters)
                if report.member not in dismissed:
                    if not (report.member in dealer.hands or report.leads):
                        log.info("a worker on %s has joined", report.name)
                    dealer.hear(report)
            for member in gone:
                dismissed.add(member)
                await self._dismiss(link, member)
            taken = await self._take(wanted) if (wanted := dealer.wanted()) else []
            if batches := dealer.deal(taken):
                outbox.put_nowait(batches)

    async def _take(self, wanted: dict[str, int]) -> list[Taken]:
        taken = await self._writer.write(partial(roster.take, wanted=wanted))
        for one in taken:
            if one.deaths >= GUILTY:
                log.warning("%s was set aside: %d workers died while they had it", one.domain, one.deaths)
                await self._writer.add(unvisited(Job(one.domain, one.tries, one.address), Reason.SET_ASIDE, final=True))
        return [one for one in taken if one.deaths < GUILTY]

    async def _dismiss(self, link: RedisConnection, member: str) -> None:
        name, was_lost = self._dealer.hands[member].report.name, await self._strike_off(link, member)
        returned = await self._writer.write(partial(roster.give_back, tries=self._dealer.dismiss(member)))
        for address, domains in returned.items():
            self.notice(address, domains)
        level, fate = (logging.WARNING, "is lost") if was_lost else (logging.INFO, "has left")
        log.log(level, "the worker on %s %s; %d of its domains go to others", name, fate, returned.total())
        if was_lost:
            self._pipeline.workers.counters["machines_lost"] += 1

    async def _strike_off(self, link: RedisConnection | None, member: str) -> bool:
        was_listed = await self._writer.write(partial(roster.strike_off, member=member))
        if link:
            await link.remove(member)
        return was_listed

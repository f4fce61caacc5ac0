"""Resolve the night's names beside the fetching, and keep watch on the resolver."""

import asyncio
from collections import Counter
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from crawler.core.site import Site
from crawler.core.status import Reason, Status
from crawler.live import LiveCrawler
from registry.engine.analysis import describe
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.outcomes import Outcome, unvisited
from registry.engine.scheduler.scheduler import Scheduler
from registry.store import tries, work
from registry.store.nights import add_trouble
from registry.store.packing import pack
from registry.store.work import Job

NAMES_AT_ONCE = 400
TICK_SECONDS = 0.1
WATCH_SECONDS = 60.0
WATCHED_NAMES, FEWEST_WATCHED = 20, 5


class Resolving:
    def __init__(self, crawler: LiveCrawler, writer: BatchWriter, scheduler: Scheduler) -> None:
        self._crawler, self._writer, self._scheduler = crawler, writer, scheduler
        self._resolved: list[Job] = []
        self._in_flight = 0
        self._exhausted = False
        self._resolver_is_sound = True
        self._filter: str | None = None  # The address to which the resolver diverts names.
        self._found: dict[str, str] = {}  # A name for each of the first addresses found tonight.

    def wake(self) -> None:
        """More names are to be resolved."""
        self._exhausted = False

    async def run(self) -> None:
        known = await self._writer.read(lambda connection: known_names(connection, self._writer.settings.known_names))
        await self._check_resolver(known)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_watch(known))
            while True:
                for job in await self._exchange():
                    self._in_flight += 1
                    tasks.create_task(self._resolve(job))
                await asyncio.sleep(TICK_SECONDS)

    async def _exchange(self) -> list[Job]:
        """Store what was resolved and take more, in one transaction."""
        resolved, self._resolved = self._resolved, []
        room = 0 if self._exhausted else NAMES_AT_ONCE - self._in_flight
        if not (resolved or room):
            return []

        def exchange(connection: Connection) -> list[Job]:
            work.save_resolved(connection, resolved)
            return work.take_unresolved(connection, room)

        # Set before the wait, so that a `wake` during it is not lost.
        self._exhausted = self._exhausted or room > 0
        jobs = await self._writer.write(exchange)
        if room and len(jobs) == room:
            self._exhausted = False
        for address, domains in Counter(job.address for job in resolved).items():
            self._scheduler.notice(address, domains)
        return jobs

    async def _resolve(self, job: Job) -> None:
        resolution = await self._crawler.resolve(job.domain)
        if self._filter and resolution.address == self._filter:
            await self._writer.add(unvisited(job, Reason.DNS_FAILURE))
        elif resolution.reason is None and resolution.address:
            if len(self._found) < WATCHED_NAMES:
                self._found.setdefault(resolution.address, job.domain)
            self._resolved.append(Job(job.domain, job.tries, resolution.address, msgspec.msgpack.encode(resolution)))
        elif resolution.reason is None or resolution.reason.status is Status.UNSEEN or self._resolver_is_sound:
            site = Site(job.domain, resolution.reason or Reason.NO_ADDRESS, name_servers=resolution.name_servers)
            await self._writer.add(Outcome(job, pack(describe(site))))
        else:
            # A resolver that denies names known to exist proves nothing by denying this one.
            await self._writer.add(unvisited(job, Reason.DNS_FAILURE))
        self._in_flight -= 1

    async def _keep_watch(self, known: dict[str, str | None]) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if not known and len(self._found) >= FEWEST_WATCHED:  # A first night goes by what it has found itself.
                known = {domain: address for address, domain in self._found.items()}
            await self._check_resolver(known)

    async def _check_resolver(self, known: dict[str, str | None]) -> None:
        answers = await asyncio.gather(*map(self._crawler.resolve, known))
        failed = sum(answer.address is None and answer.reason is not Reason.OPTED_OUT for answer in answers)
        # A filter answers with its own address for names that were hosted apart.
        moved = Counter(
            new.address for old, new in zip(known.values(), answers, strict=True) if old and new.address != old
        )
        diverted = max((count for address, count in moved.items() if address), default=0)
        if len(set(known.values())) < FEWEST_WATCHED:
            diverted = 0
        self._resolver_is_sound = 2 * (failed + diverted) <= len(known)
        self._filter = max(filter(None, moved), key=moved.__getitem__) if 2 * diverted > len(known) else None
        if not self._resolver_is_sound:
            message = f"the resolver failed or diverted {failed + diverted} of {len(known)} names known to exist"
            if any(answer.reason is Reason.OUTSIDE_NETWORKS for answer in answers):
                message += "; it gave addresses that may not be contacted, so check --networks too"
            await self._writer.write(
                lambda connection: add_trouble(connection, self._writer.night, "resolver", message)
            )


def known_names(connection: Connection, given: Sequence[str]) -> dict[str, str | None]:
    """Names that must resolve, with their last addresses: the operator's, or else sites on different addresses."""
    if given:
        return dict.fromkeys(given)
    sites = tries.known_sites(connection, 50 * WATCHED_NAMES)
    by_address: dict[str, str] = {}
    for domain, address in sites:
        by_address.setdefault(address, domain)
    apart = [(domain, address) for address, domain in by_address.items()]
    chosen = apart if len(apart) >= FEWEST_WATCHED else [(domain, address) for domain, address in sites]
    return dict(chosen[:WATCHED_NAMES]) if len(chosen) >= FEWEST_WATCHED else {}

"""Resolve the night's names beside the fetching, and keep watch on the resolver."""

import asyncio
from collections import Counter
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from crawler.core.site import Site
from crawler.core.status import Reason, Status
from crawler.dns import DnsFacts, Resolution
from crawler.live import LiveCrawler
from registry.core.job import Job
from registry.core.packing import pack
from registry.engine.analysis import describe
from registry.engine.scheduler.scheduler import Scheduler
from registry.engine.writing.batch_writer import BatchWriter
from registry.engine.writing.outcomes import Outcome, unvisited
from registry.store import dns_facts, tries, work
from registry.store.nights import add_trouble

NAMES_AT_ONCE = 400
TICK_SECONDS = 0.1
WATCH_SECONDS = 60.0
WATCHED_NAMES, FEWEST_WATCHED = 20, 5

FreshFacts = dict[str, str | None]  # As `dns_facts.fresh_facts` returns them.


class Resolving:
    def __init__(self, crawler: LiveCrawler, writer: BatchWriter, scheduler: Scheduler) -> None:
        self._crawler, self._writer, self._scheduler = crawler, writer, scheduler
        self._resolved: list[Job] = []
        self._unvisited: list[Outcome] = []  # Of the names that have nothing to visit.
        self._facts: dict[str, DnsFacts] = {}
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
                jobs, fresh = await self._exchange()
                for job in jobs:
                    self._in_flight += 1
                    tasks.create_task(self._resolve(job, fresh))
                await asyncio.sleep(TICK_SECONDS)

    async def _exchange(self) -> tuple[list[Job], FreshFacts]:
        """Store what was resolved and take more, in one transaction. So no name is done before its facts are stored."""
        resolved, outcomes, facts = self._resolved, self._unvisited, self._facts
        self._resolved, self._unvisited, self._facts = [], [], {}
        room = 0 if self._exhausted else NAMES_AT_ONCE - self._in_flight
        if not (resolved or outcomes or room):
            return [], {}
        days, now = min(dns_facts.RENEW_DAYS, self._writer.settings.reread_days), self._writer.clock()

        def exchange(connection: Connection) -> tuple[list[Job], FreshFacts]:
            work.save_resolved(connection, resolved)
            dns_facts.save_facts(connection, facts, now)
            jobs = work.take_unresolved(connection, room)
            return jobs, dns_facts.fresh_facts(connection, [job.domain for job in jobs], days, now)

        # Set before the wait, so that a `wake` during it is not lost.
        self._exhausted = self._exhausted or room > 0
        jobs, fresh = await self._writer.write(exchange)
        if room and len(jobs) == room:
            self._exhausted = False
        for address, domains in Counter(job.address for job in resolved).items():
            self._scheduler.notice(address, domains)
        for outcome in outcomes:
            await self._writer.add(outcome)
        return jobs, fresh

    async def _resolve(self, job: Job, fresh: FreshFacts) -> None:
        resolution = await self._crawler.resolve(job.domain)
        if self._resolver_is_sound and _needs_facts(job, resolution, fresh):
            self._facts[job.domain] = await self._crawler.dns_facts(job.domain, resolution)
        if self._filter and resolution.address == self._filter:
            self._unvisited.append(unvisited(job, Reason.DNS_FAILURE))
        elif resolution.reason is None and resolution.address:
            if len(self._found) < WATCHED_NAMES:
                self._found.setdefault(resolution.address, job.domain)
            self._resolved.append(Job(job.domain, job.tries, resolution.address, msgspec.msgpack.encode(resolution)))
        elif resolution.reason is None or resolution.reason.status is Status.UNSEEN or self._resolver_is_sound:
            site = Site(job.domain, resolution.reason or Reason.NO_ADDRESS, name_servers=resolution.name_servers)
            self._unvisited.append(Outcome(job, pack(describe(site))))
        else:
            # A resolver that denies names known to exist proves nothing by denying this one.
            self._unvisited.append(unvisited(job, Reason.DNS_FAILURE))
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


def _needs_facts(job: Job, resolution: Resolution, fresh: FreshFacts) -> bool:
    """Facts are read when they are due, or the name servers have changed. A denial waits for the night's verdict."""
    if resolution.reason is Reason.NO_SUCH_NAME:
        return False
    if job.domain not in fresh:
        return True
    stored = fresh[job.domain]
    return bool(stored and resolution.name_servers and stored != " ".join(resolution.name_servers))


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

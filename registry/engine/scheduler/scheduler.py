"""Decide which domains are visited, and when: one queue an address, with only a few domains of each in memory."""

import asyncio
import itertools
import math
from collections import deque
from dataclasses import dataclass, field
from functools import partial

import msgspec

from crawler.core.settings import CrawlSettings
from crawler.core.status import Status
from crawler.dns import Resolution
from crawler.downloader import NameService
from crawler.politeness.networks import dialling_rule
from crawler.politeness.optout import OptOut
from crawler.politeness.throttle import Address, AddressThrottle
from registry.core.job import Job
from registry.engine.scheduler.backlog import Backlog
from registry.engine.scheduler.dead_addresses import DeadAddresses
from registry.engine.scheduler.depth import Depth
from registry.engine.scheduler.dispatcher import Dispatcher, Transport
from registry.engine.scheduler.forwards import Forwards
from registry.engine.scheduler.visit import Visit
from registry.engine.transport.messages import VisitResult
from registry.engine.writing.batch_writer import BatchWriter
from registry.engine.writing.outcomes import Outcome, unvisited

TICK_SECONDS = 0.05
CONGESTED_TICK_SECONDS = 0.2  # The parsers have work enough, so the database is asked less often.
PROBE_TICK_SECONDS = 1.0
NEW_QUEUES_A_TICK = 8  # Growing slowly lets the parsers say "enough" before thousands of visits are half done.
VISITS_A_SLOT = 3  # While one visit's page is parsed, another's request keeps the address busy.
BUSY_ADDRESS = 8  # Domains. An address with fewer has time to spare, and gets one visit at a time.
JOBS_A_VISIT = 3  # Taken from the database at once.
MAX_AWAY = 256  # Of one queue's visits. Those of all queues are capped too, at twice `--addresses` more.
FEWEST_TO_PROJECT = 50  # Names found at an address, from which those still to be resolved there are estimated.
_resolutions = msgspec.msgpack.Decoder(Resolution)


@dataclass(eq=False)
class _Queue:
    """The domains of one address that are in memory."""

    address: str
    state: Address
    jobs: deque[Job] = field(default_factory=deque)
    running: int = 0  # Visits that have a place.
    away: int = 0  # Visits that gave theirs up, to wait for another address, a Crawl-delay or a neighbour.
    is_refilling: bool = False  # More jobs are on their way from the database.
    is_busy: bool = False
    spread: int = 1  # How many addresses its domains have.
    has_had_its_turn: bool = False
    depth: Depth = field(default_factory=Depth)

    @property
    def slots(self) -> int:
        return self.state.pace.slots * self.spread

    @property
    def places(self) -> int:
        return self.slots * VISITS_A_SLOT if self.is_busy else self.state.pace.slots

    @property
    def is_stalled(self) -> bool:
        """Whether it only waits, and so does not count towards `--addresses`."""
        return self.state.is_paused or (self.away > 0 and not self.running)


class Scheduler:
    def __init__(
        self, settings: CrawlSettings, writer: BatchWriter, resolver: NameService, opt_out: OptOut, transport: Transport
    ) -> None:
        self.throttle = AddressThrottle(settings, patience=math.inf)
        self.dead = DeadAddresses(self.throttle)
        self.dispatcher = Dispatcher(self.throttle, resolver, opt_out, Forwards(writer), self._others_come, self._save)
        self.tries_while_stalled = 0  # First tries that ended at a paused or dead address.
        self._writer, self._transport, self._may_dial = writer, transport, dialling_rule(settings.networks)
        self._backlog = Backlog()
        self._queues: dict[str, _Queue] = {}
        self._deepening: set[Visit] = set()
        self._numbers = itertools.count()
        self._away = 0
        self._resolved_share = 1.0

    @property
    def is_deepening(self) -> bool:
        return bool(self._deepening) or any(queue.depth.can_deepen for queue in self._queues.values())

    def notice(self, address: str, domains: int) -> None:
        """That many more domains are ready in the database."""
        self._backlog.add(address, domains)

    def note_progress(self, names: int, tried: int) -> None:
        """Work out how much of the list has been resolved, since the rest will fall on the same addresses."""
        in_memory = sum(len(queue.jobs) + queue.running + queue.away for queue in self._queues.values())
        self._resolved_share = min(1.0, max(1, tried + self._backlog.total + in_memory + self.dead.names) / names)

    def names_at(self, address: str) -> int:
        """How many of an address's domains wait or are being visited."""
        queue = self._queues.get(address)
        return self._backlog.waiting.get(address, 0) + (len(queue.jobs) + queue.running + queue.away if queue else 0)

    async def run(self) -> None:
        """Work until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._transport.run(self.dispatcher))
            tasks.create_task(self._probe_dead_addresses())
            clock = asyncio.get_running_loop().time
            while True:
                seconds = CONGESTED_TICK_SECONDS if self.dispatcher.congested else TICK_SECONDS
                due = clock() + seconds
                await asyncio.sleep(seconds)
                loop_lags = clock() - due > 2 * TICK_SECONDS
                await self._tick(may_grow=not (loop_lags or self.dispatcher.congested))

    async def settle_dead_addresses(self) -> None:
        """At the night's end, give each name that is still held the answer that its address gave to the others."""
        for job, reason in self.dead.give_up():
            await self._writer.add(unvisited(job, reason, final=True))

    async def _tick(self, *, may_grow: bool) -> None:
        room = self.dispatcher.capacity - sum(not queue.is_stalled for queue in self._queues.values())
        turns_end = room <= 0 and len(self._backlog.waiting) > len(self._backlog.in_turn)
        closed = self._close_idle(turns_end)
        for _ in range(min(room + closed, closed + NEW_QUEUES_A_TICK) if may_grow else 0):
            if (address := self._backlog.open_next()) is None:
                break
            self._queue_of(address)
        if wanted := self._wanted(turns_end):
            jobs = await self._writer.take(wanted)
            for address in wanted:
                self._queues[address].is_refilling = False
            self._add(jobs)

    def _close_idle(self, turns_end: bool) -> int:
        idle = [
            queue.address
            for queue in self._queues.values()
            if not (queue.running or queue.away or queue.jobs)
            and ((turns_end and queue.has_had_its_turn) or queue.address not in self._backlog.waiting)
        ]
        for address in idle:
            del self._queues[address]
            self._backlog.close(address)
        return len(idle)

    def _wanted(self, turns_end: bool) -> dict[str, int]:
        """How many more domains to take from the database for each queue that runs low."""
        wanted = {}
        for address, queue in self._queues.items():
            if (waiting := self._backlog.waiting.get(address)) and len(queue.jobs) < queue.places:
                if turns_end and queue.has_had_its_turn and not queue.away:
                    continue
                queue.has_had_its_turn = address in self._backlog.in_turn
                queue.is_busy |= waiting >= BUSY_ADDRESS
                queue.is_refilling = True
                wanted[address] = self._backlog.take(address, queue.places * JOBS_A_VISIT)
        return wanted

    def _queue_of(self, address: str) -> _Queue:
        queue = self._queues.get(address)
        return queue or self._queues.setdefault(address, _Queue(address, self.throttle.state_of(address)))

    def _add(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._queue_of(job.address).jobs.append(job)
        for address in dict.fromkeys(job.address for job in jobs):
            self._start_visits(self._queues[address])

    async def _probe_dead_addresses(self) -> None:
        while True:
            await asyncio.sleep(PROBE_TICK_SECONDS)
            self._add(list(self.dead.release()))

    def _start_visits(self, queue: _Queue) -> None:
        queue.state = self.throttle.state_of(queue.address)
        while queue.running < queue.places:
            names, requests, job = self._names_left(queue), self._requests_left(queue), next(iter(queue.jobs), None)
            if job and not queue.depth.deepens_before(job, names, requests):
                addresses = self._addresses_of(queue.jobs.popleft())
                if not self.dead.holds(job, addresses):
                    self._start(queue, job, addresses, queue.depth.is_home_only(names, requests))
            elif queue.depth.can_deepen and (job or not self._has_more(queue)):
                job = queue.depth.next_to_deepen()
                self._deepening.add(self._start(queue, job, self._addresses_of(job), home_only=False))
            else:
                return

    def _start(self, queue: _Queue, job: Job, addresses: tuple[str, ...], home_only: bool) -> Visit:
        visit = Visit(next(self._numbers), job, addresses, home_only, partial(self._step_aside, queue))
        queue.running += 1
        queue.spread = len(addresses)
        self.dispatcher.visits[visit.number] = visit
        self._transport.offer(visit)
        return visit

    def _addresses_of(self, job: Job) -> tuple[str, ...]:
        addresses = _resolutions.decode(job.resolution).addresses if job.resolution else ()
        return tuple(filter(self._may_dial, addresses)) if len(addresses) > 1 else (job.address,)

    def _names_left(self, queue: _Queue) -> float:
        names = self._backlog.waiting.get(queue.address, 0) + len(queue.jobs) + queue.running
        return names / self._resolved_share if names >= FEWEST_TO_PROJECT else names

    def _requests_left(self, queue: _Queue) -> float:
        """How many requests the address can take before the deadline, at its pace so far."""
        if (deadline := self._writer.settings.deadline) is None:
            return math.inf
        return max(0.0, deadline - self._writer.clock()) * queue.slots / max(queue.state.seconds_a_request, 1e-4)

    def _step_aside(self, queue: _Queue, visit: Visit) -> None:
        if not visit.is_away and self._may_step_aside(queue):
            visit.is_away = True
            queue.running, queue.away, self._away = queue.running - 1, queue.away + 1, self._away + 1
            self._start_visits(queue)

    def _may_step_aside(self, queue: _Queue) -> bool:
        return queue.away < MAX_AWAY and self._away < MAX_AWAY + 2 * self.dispatcher.capacity

    def _others_come(self, address: str) -> bool:
        queue = self._queues.get(address)
        return bool(queue and (queue.running or self._has_more(queue)))

    def _has_more(self, queue: _Queue) -> bool:
        return bool(queue.jobs) or queue.is_refilling or queue.address in self._backlog.waiting

    async def _save(self, visit: Visit, result: VisitResult) -> None:
        """Store a finished visit, and give its place to the next."""
        job, queue, row = visit.job, self._queues[visit.job.address], result.record.row
        deepens = visit in self._deepening
        stopped_at_home = visit.home_only and not result.unchanged and row["status"] == Status.ACTIVE
        self.dead.note(visit)
        try:
            if not (visit.requests or deepens) and self.dead.holds(job, visit.addresses):
                return
            if stopped_at_home and row["partial"]:
                queue.depth.note_home_page(job, row, self._requests_left(queue))
            elif not visit.home_only:
                queue.depth.note_full_visit(visit.requests)
            self.tries_while_stalled += not (job.tries or deepens) and (queue.state.is_paused or queue.state.is_dead)
            found = (result.record, result.unchanged, result.reclassified)
            await self._writer.add(Outcome(job, *found, stopped_at_home, result.robots_answers, deepens))
        finally:
            self._deepening.discard(visit)
            queue.running, queue.away = queue.running - (not visit.is_away), queue.away - visit.is_away
            self._away -= visit.is_away
            self._start_visits(queue)

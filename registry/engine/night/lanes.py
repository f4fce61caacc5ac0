"""One queue an address, the busiest first, with only a few domains of each in memory."""

import asyncio
import heapq
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Protocol

from crawler.core.settings import HostAgreement
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.visiting import VisitSlots
from registry.engine.pipeline import Pipeline
from registry.store.work import Job

TICK_SECONDS = 0.05
NEW_LANES_A_TICK = 8  # Growing slowly lets the workers' queue say "enough" before thousands of visits are half done.
VISITS_A_LANE = 3  # While one visit's page is parsed, another's request keeps the address busy.
BUSY_ADDRESS = 8  # Domains. An address with fewer has time to spare, and gets one visit at a time.
JOBS_A_VISIT = 3
LAST_TURNS = 200  # Of one delay each, before the deadline.
FILES_A_VISIT, FILES_SPARE = 2, 100


class Dispatcher(Protocol):
    """Gets the resolved domains visited: here, or on other machines."""

    def notice(self, address: str, domains: int) -> None:
        """That many more are ready in the database."""
        ...

    async def run(self) -> None:
        """Work until cancelled."""
        ...


class Backlog:
    """How many domains wait at each address, and which address to open next.

    The busiest go first, as they set the length of the night. But a third of the places go round the rest in the order
    of their oldest records, a batch at a time, so that a machine too slow for its deadline starves no host.
    """

    def __init__(self) -> None:
        self.waiting: OrderedDict[str, int] = OrderedDict()
        self.in_turn: set[str] = set()  # Those in work that are to close after one batch.
        self._in_work: set[str] = set()
        self._heap: list[tuple[int, str]] = []

    def add(self, address: str, domains: int) -> None:
        before = self.waiting.get(address, 0)
        self.waiting[address] = before + domains
        # One entry for each doubling keeps the heap small, and the order close enough.
        if address not in self._in_work and before.bit_length() != (before + domains).bit_length():
            heapq.heappush(self._heap, (-(before + domains), address))

    def take(self, address: str, most: int) -> int:
        waiting = self.waiting.pop(address, 0)
        if waiting > most:
            self.waiting[address] = waiting - most
        return min(waiting, most)

    def open_next(self) -> str | None:
        if len(self.in_turn) >= (len(self._in_work) + 1) // 3:
            return self.open_busiest()
        address = next((address for address in self.waiting if address not in self._in_work), None)
        if address is not None:
            self._in_work.add(address)
            self.in_turn.add(address)
        return address

    def open_busiest(self) -> str | None:
        while self._heap:
            address = heapq.heappop(self._heap)[1]
            if address in self.waiting and address not in self._in_work:
                self._in_work.add(address)
                return address
        return None

    def close(self, address: str) -> None:
        self._in_work.discard(address)
        self.in_turn.discard(address)
        if address in self.waiting:
            heapq.heappush(self._heap, (-self.waiting[address], address))


def addresses_within(open_files: int) -> int:
    """How many addresses can be in work at once under a limit on open files."""
    return max(1, (open_files - FILES_SPARE) // (VISITS_A_LANE * FILES_A_VISIT))


def visits_at_once(address: str, domains: int, agreements: tuple[HostAgreement, ...]) -> int:
    parallel = max((a.parallel for a in agreements if ip_address(address) in a.network), default=1)
    return parallel * (VISITS_A_LANE if domains >= BUSY_ADDRESS else 1)


@dataclass
class _Lane:
    places: VisitSlots = field(default_factory=VisitSlots)
    jobs: int = 0  # Being visited, or waiting for a place.
    has_had_its_turn: bool = False

    @property
    def runs_low(self) -> bool:
        return self.jobs - self.places.sleepers < 2 * self.places.width


class Lanes:
    """The dispatcher of one machine."""

    def __init__(self, pipeline: Pipeline, writer: BatchWriter, agreements: tuple[HostAgreement, ...]) -> None:
        self._pipeline, self._writer, self._agreements = pipeline, writer, agreements
        self._backlog = Backlog()
        self._lanes: dict[str, _Lane] = {}

    def notice(self, address: str, domains: int) -> None:
        self._backlog.add(address, domains)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as visits:
            while True:
                asleep = time.monotonic()
                await asyncio.sleep(TICK_SECONDS)
                loop_lags = time.monotonic() - asleep > 3 * TICK_SECONDS
                closed = self._close_idle()
                if not (loop_lags or self._pipeline.workers.congested):
                    self._open(closed + NEW_LANES_A_TICK)
                if wanted := self._wanted():
                    for job in await self._writer.take(wanted):
                        lane = self._lanes[job.address]
                        lane.jobs += 1
                        visits.create_task(self._visit(lane, job))

    def _close_idle(self) -> int:
        idle = [
            address
            for address, lane in self._lanes.items()
            if not lane.jobs and (lane.has_had_its_turn or address not in self._backlog.waiting)
        ]
        for address in idle:
            del self._lanes[address]
            self._backlog.close(address)
        return len(idle)

    def _open(self, most: int) -> None:
        for _ in range(min(most, self._writer.settings.addresses - len(self._lanes))):
            if (address := self._backlog.open_next()) is None:
                return
            self._lanes[address] = _Lane()

    def _wanted(self) -> dict[str, int]:
        wanted = {}
        for address, lane in self._lanes.items():
            waiting = self._backlog.waiting.get(address)
            if waiting and lane.runs_low and not lane.has_had_its_turn:
                lane.has_had_its_turn = address in self._backlog.in_turn
                lane.places.widen(visits_at_once(address, 1 if self._ends_soon() else waiting, self._agreements))
                wanted[address] = self._backlog.take(address, lane.places.width * JOBS_A_VISIT)
        return wanted

    def _ends_soon(self) -> bool:
        """Visits that took turns at an address would then all be cut off, where one alone would end."""
        if (deadline := self._writer.settings.deadline) is None:
            return False
        return deadline - self._writer.clock() < LAST_TURNS * self._pipeline.crawler.settings.delay

    async def _visit(self, lane: _Lane, job: Job) -> None:
        await self._writer.add(await lane.places.visit(self._pipeline, job))
        lane.jobs -= 1

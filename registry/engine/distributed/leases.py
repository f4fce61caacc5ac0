"""The gate of a night on many machines. A lease lasts as long as its holder is present, however slow the request."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from crawler.core.errors import CensusError
from crawler.core.settings import CrawlSettings
from crawler.politeness.backoff import MAX_WAIT, Pace, paces
from crawler.politeness.throttle import MemoryThrottle
from registry.engine.distributed.link import RedisConnection

POLL_SECONDS = 0.02  # While another machine's request runs.
_MICRO = 1_000_000


class RedisThrottle:
    """A process's own requests line up at a `MemoryThrottle`, so that only those next in turn ask Redis."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._pace = paces(settings)
        self._local = MemoryThrottle(settings)
        self._numbers = itertools.count()
        self._local_tickets: dict[str, str] = {}
        self._holds: dict[str, float] = {}
        self._crowds: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def attach(self, link: RedisConnection, member: str) -> None:
        """Take leases as this member from now on. A restarted Redis is told again which hosts asked for a rest."""
        self._link, self._member = link, member
        self._script = await link.ask("SCRIPT", "LOAD", Path(__file__).with_suffix(".lua").read_text())
        self._holds = {address: until for address, until in self._holds.items() if self.ready_in(address)}
        for address in self._holds:
            self._free(address, "", 0.0, self.ready_in(address))

    async def acquire(self, address: str) -> str | None:
        if self.ready_in(address) > MAX_WAIT or (local := await self._local.acquire(address)) is None:
            return None
        ticket, granted = f"{self._member} {next(self._numbers)}", False
        self._local_tickets[ticket] = local
        try:
            granted = await self._lease(address, ticket)
        finally:
            if not granted:
                await self.release(address, ticket, 0.0, 0.0)
        return ticket if granted else None

    async def release(self, address: str, ticket: str, rest: float, hold: float) -> None:
        self._note_hold(address, hold)
        self._free(address, ticket, rest, hold)
        await self._local.release(address, self._local_tickets.pop(ticket), rest, hold)

    def ready_in(self, address: str) -> float:
        until = self._holds.get(address)
        return max(0.0, until - time.monotonic()) if until else 0.0

    async def _lease(self, address: str, ticket: str) -> bool:
        pace, first_of_crowd = self._pace(address), False
        while True:
            async with AsyncExitStack() as turn:
                answer, wait = await self._ask(address, ticket, pace)
                while answer == "crowded":
                    if first_of_crowd:
                        await asyncio.sleep(max(wait, 0.001))
                    else:
                        await turn.enter_async_context(self._crowds.setdefault(pace.neighbourhood, asyncio.Lock()))
                        first_of_crowd = True
                    answer, wait = await self._ask(address, ticket, pace)
            first_of_crowd = False
            if answer == "held":
                self._note_hold(address, wait)
                if wait > MAX_WAIT:
                    return False
            if wait:
                await asyncio.sleep(POLL_SECONDS if wait < 0 else max(wait, 0.001))
            if answer == "granted" and not self.ready_in(address):
                return True

    async def _ask(self, address: str, ticket: str, pace: Pace) -> tuple[str, float]:
        gaps = (round(gap * _MICRO) for gap in (pace.delay, pace.neighbour_gap, pace.total_gap))
        with suppress(CensusError):
            answer, wait = await self._link.ask(*self._call("take", address, ticket), pace.lanes, *gaps)
            if answer != "dismissed":
                return answer, wait / _MICRO
        # Our trouble must never become the site's record. The member's next report fails too, and cancels the visit.
        never: asyncio.Future[tuple[str, float]] = asyncio.Future()
        return await never

    def _free(self, address: str, ticket: str, rest: float, hold: float) -> None:
        self._link.send(*self._call("free", address, ticket), round(rest * _MICRO), round(hold * _MICRO))

    def _call(self, action: str, address: str, ticket: str) -> tuple[str | int, ...]:
        key = self._link.key
        keys = [key(kind, address) for kind in ("lanes", "queue", "hold")]
        keys += [key("neighbourhood", self._pace(address).neighbourhood), key("total")]
        return "EVALSHA", self._script, len(keys), *keys, action, ticket, key("present", "")

    def _note_hold(self, address: str, seconds: float) -> None:
        if seconds > self.ready_in(address):
            self._holds[address] = time.monotonic() + seconds

"""The one gate that every request passes, keyed by the address dialled."""

import asyncio
import time
from typing import Protocol

from crawler.core.settings import CrawlSettings
from crawler.politeness.backoff import MAX_WAIT, Pace, paces

_TIMER_SLACK = 0.002  # An event loop's timers can fire this much early.


class Throttle(Protocol):
    async def acquire(self, address: str) -> str | None:
        """Wait for one of the address's lanes and for its `Pace`'s gaps, and return a ticket.

        None means that the address is on hold for longer than `MAX_WAIT`, and nothing was acquired.
        """
        ...

    async def release(self, address: str, ticket: str, rest: float, hold: float) -> None:
        """Free the lane after `rest` seconds, which include the delay, and keep every lane shut for `hold`."""
        ...

    def ready_in(self, address: str) -> float:
        """Seconds until the address's hold ends, as far as this process knows."""
        ...


class Spacer:
    """Keeps its callers a gap apart, first come first served."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._next = 0.0

    async def wait(self, gap: float, then: "tuple[Spacer, float] | None" = None) -> None:
        """`then` is a second spacer, passed at the same moment so that neither gap shrinks."""
        async with self._lock:
            while (left := self._next - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(max(left, 0.001))
            if then:
                await then[0].wait(then[1])
            self._next = time.monotonic() + gap


class _Lanes(asyncio.Semaphore):
    users = 0  # Waiting, asking or resting.


class MemoryThrottle:
    """The gate of a night that runs in one process."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._pace = paces(settings)
        self._lanes: dict[str, _Lanes] = {}
        self._holds: dict[str, float] = {}
        self._neighbourhoods: dict[str, Spacer] = {}
        self._total = Spacer()

    async def acquire(self, address: str) -> str | None:
        if self.ready_in(address) > MAX_WAIT:
            return None
        pace = self._pace(address)
        lanes = self._lanes.get(address) or self._lanes.setdefault(address, _Lanes(pace.lanes))
        lanes.users += 1
        try:
            await lanes.acquire()
        except asyncio.CancelledError:
            self._leave(address)
            raise
        granted = False
        try:
            while (left := self.ready_in(address)) <= MAX_WAIT:
                if left:
                    await asyncio.sleep(left + _TIMER_SLACK)
                    continue
                await self._keep_gaps(pace)
                if not self.ready_in(address):
                    granted = True
                    return address
            return None
        finally:
            if not granted:
                self._free(address)

    async def release(self, address: str, ticket: str, rest: float, hold: float) -> None:
        if hold > self.ready_in(address):
            self._holds[address] = time.monotonic() + hold
        if rest:
            asyncio.get_running_loop().call_later(rest + _TIMER_SLACK, self._free, address)
        else:
            self._free(address)

    def ready_in(self, address: str) -> float:
        until = self._holds.get(address)
        return max(0.0, until - time.monotonic()) if until else 0.0

    async def _keep_gaps(self, pace: Pace) -> None:
        if pace.neighbour_gap:
            spacer = self._neighbourhoods.get(pace.neighbourhood)
            spacer = spacer or self._neighbourhoods.setdefault(pace.neighbourhood, Spacer())
            await spacer.wait(pace.neighbour_gap, (self._total, pace.total_gap) if pace.total_gap else None)
        elif pace.total_gap:
            await self._total.wait(pace.total_gap)

    def _free(self, address: str) -> None:
        self._lanes[address].release()
        self._leave(address)

    def _leave(self, address: str) -> None:
        lanes = self._lanes[address]
        lanes.users -= 1
        if not lanes.users:
            del self._lanes[address]

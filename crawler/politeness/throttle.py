"""The one throttle that every request passes, keyed by the address dialled."""

import asyncio
import heapq
import itertools
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from crawler.core.names import registered_domain
from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason
from crawler.politeness.address_state import PATIENT_PAUSES, TRUSTED_RETRY_AFTER, AddressState
from crawler.politeness.pace import Pace, paces
from crawler.politeness.slots import MAX_WAIT, AddressSignal, Feedback, Slot, SlotRequest

SETTLING_SECONDS = 0.3  # For a server to notice that we hung up, before it is asked again.
POLL_SECONDS = 0.1
KEPT_ADDRESSES = 20_000  # Past this, the state of idle addresses is forgotten.
_TIMER_SLACK = 0.002  # An event loop's timers can fire this much early.


def _now() -> float:
    return asyncio.get_running_loop().time()


class Spacer:
    """Keeps its callers a gap apart, first come first served."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._next = 0.0

    async def wait(self, gap: float, then: "tuple[Spacer, float] | None" = None) -> None:
        """`then` is a second spacer, passed at the same moment so that neither gap shrinks."""
        async with self._lock:
            while (left := self._next - _now()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(max(left, 0.001))
            if then:
                await then[0].wait(then[1])
            self._next = _now() + gap + _TIMER_SLACK / 2


class Address(AddressState):
    """An address's state, with its slots and those who wait for one."""

    def __init__(self, pace: Pace) -> None:
        super().__init__()
        self.pace, self.free = pace, pace.slots
        self.waiters: list[tuple[int, int, asyncio.Future[None]]] = []
        self.sleepers = 0  # Requests that wait out their own site's Retry-After.
        self.requests = 0
        self.seconds_a_request = pace.delay + 0.1  # A running mean of how long a request takes its slot.

    @property
    def load(self) -> int:
        return self.pace.slots - self.free + len(self.waiters) + self.sleepers

    async def take(self, order: int, tie: int) -> None:
        if self.free:
            self.free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self.waiters, (order, tie, turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.give_back()
            raise

    def give_back(self) -> None:
        while self.waiters:
            if not (turn := heapq.heappop(self.waiters)[2]).done():
                turn.set_result(None)
                return
        self.free += 1


class _Grant(NamedTuple):
    address: Address
    site: str
    port: int
    began: float


class AddressThrottle:
    """Gives each address one request at a time, at its pace, and none while it is paused or dead."""

    def __init__(self, settings: CrawlSettings, patience: float = MAX_WAIT) -> None:
        """A request fails at once where its address is paused for longer than `patience`."""
        self.answered: set[str] = set()  # Addresses. A refusal from one of them is a block, and not an empty name.
        self._active_at: float | None = None
        self._pace, self._patience = paces(settings), patience
        self._addresses: OrderedDict[str, Address] = OrderedDict()
        self._neighbourhoods: dict[str, Spacer] = {}
        self._total = Spacer()
        self._grants: dict[int, _Grant] = {}
        self._numbers = itertools.count()

    def state_of(self, address: str) -> Address:
        if (state := self._addresses.get(address)) is None:
            if len(self._addresses) >= KEPT_ADDRESSES:
                self._forget_one()
            state = self._addresses[address] = Address(self._pace(address))
        return state

    def ever_paused(self) -> dict[str, Address]:
        return {address: state for address, state in self._addresses.items() if state.seconds_paused}

    def seconds_quiet(self) -> float:
        """How long it is since the last request to an address that is not paused."""
        is_busy = any(not grant.address.is_paused for grant in self._grants.values())
        return 0.0 if is_busy or self._active_at is None else _now() - self._active_at

    async def acquire(self, request: SlotRequest, order: int = 0) -> Slot | Reason:
        """Of those who wait, the lowest `order` goes first. So an address finishes one visit before the next."""
        site, addresses = registered_domain(request.host) or request.host, request.addresses
        while True:
            chosen = self._choose(addresses, request.port)
            result = await self._acquire_at(chosen, site, request.port, order)
            addresses = tuple(address for address in addresses if address != chosen)
            if isinstance(result, Slot) or result is Reason.RETRY_AFTER or not addresses:
                return result

    def release(self, slot: Slot, feedback: Feedback, *, worked_before: bool = False) -> None:
        (state, site, port, began), now = self._grants.pop(slot.number), _now()
        state.note(site, port, feedback, now, worked_before=worked_before)
        if self._active_at is None or not (state.is_paused or state.is_dead):
            self._active_at = now
        rest = state.pace.delay + state.extra_delay + SETTLING_SECONDS * feedback.abandoned
        if feedback.signal >= AddressSignal.REPLY:
            self.answered.add(slot.address)
            state.requests += 1
            state.seconds_a_request += (now - began + rest - state.seconds_a_request) / min(state.requests + 1, 200)
        if rest:
            asyncio.get_running_loop().call_later(rest + _TIMER_SLACK, state.give_back)
        else:
            state.give_back()

    async def release_refused(
        self,
        slot: Slot,
        feedback: Feedback,
        *,
        worked_before: bool = False,
        others_come: Callable[[], bool] = lambda: False,
    ) -> bool:
        """`others_come` says whether more sites will be asked at this address. Their answers show who refused us."""
        state, site = self._grants[slot.number][:2]
        self.release(slot, feedback, worked_before=worked_before)
        if (run := state.run) is None or site in state.refusing:
            return False
        while state.run is run and not run.is_believed and (state.waiters or others_come()):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        if state.run is not run:
            return run.pauses > 0
        if len(run.sites) == 1:
            is_worth_waiting = run.pauses == 1 and feedback.retry_after <= min(self._patience, TRUSTED_RETRY_AFTER)
        else:
            is_worth_waiting = 0 < run.pauses <= PATIENT_PAUSES
        if not is_worth_waiting:
            state.refusing.add(site)
        return is_worth_waiting

    def _choose(self, addresses: tuple[str, ...], port: int) -> str:
        """Of the addresses that answer, the one with the least to do."""
        if len(addresses) == 1:
            return addresses[0]

        def cost(address: str) -> tuple[bool, bool, bool, int, int]:
            state = self.state_of(address)
            failing = port in state.ports and state.ports[port].next_probe > now
            return state.dead_for(port, now) > 0, failing, state.paused_until > now, state.load, state.requests

        now = _now()
        return min(addresses, key=cost)

    async def _acquire_at(self, address: str, site: str, port: int, order: int) -> Slot | Reason:
        state, number = self.state_of(address), next(self._numbers)
        self._addresses.move_to_end(address)
        if (site_wait := state.sites_paused_until.get(site, 0.0) - _now()) > 0:
            if site_wait > max(MAX_WAIT, state.paused_until - _now() + 1):
                return Reason.RETRY_AFTER
            state.sleepers += 1
            try:
                await asyncio.sleep(site_wait + _TIMER_SLACK)
            finally:
                state.sleepers -= 1
        if reason := self._obstacle(address, state, port):
            return reason
        await state.take(order, number)
        try:
            while not (reason := self._obstacle(address, state, port)):
                if (pause := state.paused_until - _now()) > 0:
                    await asyncio.sleep(pause + _TIMER_SLACK)
                    continue
                began = _now()
                await self._keep_gaps(state.pace)
                if state.paused_until <= _now():
                    self._grants[number] = _Grant(state, site, port, began)
                    return Slot(number, address, address in self.answered)
            return reason
        finally:
            if number not in self._grants:
                state.give_back()

    def failure_of(self, address: str, port: int) -> Reason:
        """What a port that keeps failing last did."""
        reason = self.state_of(address).ports[port].reason
        return Reason.BLOCKED if reason is Reason.REFUSED and address in self.answered else reason

    def _obstacle(self, address: str, state: Address, port: int) -> Reason | None:
        if state.ports and state.dead_for(port, _now()):
            return self.failure_of(address, port)
        return Reason.RATE_LIMITED if state.paused_until - _now() > self._patience else None

    async def _keep_gaps(self, pace: Pace) -> None:
        if pace.neighbour_gap:
            spacer = self._neighbourhoods.get(pace.neighbourhood)
            spacer = spacer or self._neighbourhoods.setdefault(pace.neighbourhood, Spacer())
            await spacer.wait(pace.neighbour_gap, (self._total, pace.total_gap) if pace.total_gap else None)
        elif pace.total_gap:
            await self._total.wait(pace.total_gap)

    def _forget_one(self) -> None:
        now = _now()
        for address, state in list(itertools.islice(self._addresses.items(), 8)):
            is_stalled = state.seconds_paused or state.is_dead
            if state.load or is_stalled or max(state.sites_paused_until.values(), default=0) > now:
                self._addresses.move_to_end(address)
            else:
                del self._addresses[address]
                return

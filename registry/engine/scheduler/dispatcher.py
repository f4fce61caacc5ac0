"""Answer the fetch processes: give them visits, turns at addresses and DNS answers, and take their results."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakValueDictionary

from crawler.core.status import Reason
from crawler.downloader import NameService
from crawler.politeness.optout import OptOut
from crawler.politeness.slots import AddressSignal, Feedback, Slot, SlotRequest
from crawler.politeness.throttle import AddressThrottle
from registry.engine.analysis import unvisited_record
from registry.engine.scheduler.forwards import Forwards
from registry.engine.scheduler.visit import Visit
from registry.engine.transport import messages
from registry.engine.transport.channel import Channel, ChannelClosed
from registry.engine.transport.messages import Assignment, ToScheduler, VisitResult

log = logging.getLogger(__name__)

# A visit that has seen so many processes die runs beside at most so many such visits, until one is left to blame.
SUSPECTS_AT_ONCE = {2: 16, 3: 1}
MAX_DEATHS = 4


class Transport(Protocol):
    """Connects fetch processes to a dispatcher: on this machine by sockets, or on many by Redis."""

    def offer(self, visit: Visit) -> None:
        """Have a fetch process claim this visit, and another if that one ends before it has finished."""
        ...

    async def run(self, dispatcher: "Dispatcher") -> None:
        """Call `dispatcher.serve` for each fetch process, until cancelled."""
        ...


@dataclass(eq=False)
class _Peer:
    """One fetch process."""

    channel: Channel[ToScheduler]
    addresses: float = 0.0
    congested: bool = False
    leaving: messages.Leaving | None = None
    visits: dict[str, Visit] = field(default_factory=dict)  # By domain.
    slots: dict[int, tuple[Slot, Visit]] = field(default_factory=dict)  # By number.


class Dispatcher:
    """Every request of the night passes its throttle and its opt-outs, whichever process sends it."""

    def __init__(
        self,
        throttle: AddressThrottle,
        resolver: NameService,
        opt_out: OptOut,
        forwards: Forwards,
        others_come: Callable[[str], bool],
        save: Callable[[Visit, VisitResult], Awaitable[None]],
    ) -> None:
        """`others_come` says whether more sites are about to be asked at an address."""
        self.visits: dict[int, Visit] = {}  # Offered, and not finished.
        self.counters: Counter[str] = Counter()
        self._throttle, self._resolver, self._opt_out, self._forwards = throttle, resolver, opt_out, forwards
        self._others_come, self._save = others_come, save
        self._peers: set[_Peer] = set()
        self._suspects = {deaths: asyncio.Semaphore(count) for deaths, count in SUSPECTS_AT_ONCE.items()}
        self._delayed_hosts: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @property
    def capacity(self) -> int:
        """How many addresses the fetch processes can have in work."""
        return round(sum(peer.addresses for peer in self._peers))

    @property
    def congested(self) -> bool:
        """Whether more visits would only wait longer."""
        return 2 * sum(peer.congested for peer in self._peers) > len(self._peers)

    async def serve(self, channel: Channel[ToScheduler]) -> messages.Leaving | None:
        """Answer one fetch process until it has gone. Returns its farewell, or None if it died."""
        self._peers.add(peer := _Peer(channel))
        try:
            async with asyncio.TaskGroup() as calls:
                while True:
                    for message in await channel.receive():
                        if isinstance(message, messages.Call):
                            calls.create_task(self._answer(peer, message))
                        else:
                            self._hear(peer, message)
        except* ChannelClosed:
            self.counters.update({} if peer.leaving else {"fetchers_lost": 1})
            for visit in () if peer.leaving else peer.visits.values():
                visit.deaths += 1
        finally:
            self._peers.remove(peer)
            for slot, _ in peer.slots.values():
                self._throttle.release(slot, Feedback(abandoned=True))
            for visit in peer.visits.values():
                visit.held.close()
        return peer.leaving

    def _hear(self, peer: _Peer, message: messages.Release | messages.Load | messages.Leaving) -> None:
        if isinstance(message, messages.Release):
            slot, visit = peer.slots.pop(message.slot)
            visit.was_answered |= message.feedback.signal >= AddressSignal.REPLY
            self._throttle.release(slot, message.feedback)
        elif isinstance(message, messages.Load):
            peer.addresses, peer.congested = message.addresses, message.congested
            self.counters.update(message.counters)
        else:
            peer.leaving = message

    async def _answer(self, peer: _Peer, call: messages.Call) -> None:
        value: object = None
        match call:
            case messages.Acquire():
                value = await self._acquire(peer, peer.visits[call.request.domain], call.request)
            case messages.Claim():
                value = await self._claim(peer, call.visit)
            case messages.Finish():
                await self._finish(peer, peer.visits[call.domain], call.result)
            case messages.ReleaseRefused():
                value = await self._release_refused(*peer.slots.pop(call.slot), call.feedback)
            case messages.Lookup() if self._opt_out.has_host(call.host):
                value = Reason.OPTED_OUT
            case messages.Lookup():
                host, kind = call.host, call.kind
                value = await (self._resolver.query(host, kind) if kind else self._resolver.addresses(host))
            case messages.Forward():
                (visit := peer.visits[call.domain]).step_aside(visit)
                value = await self._forwards.find(visit, call.url)
            case messages.CrawlDelay():
                (visit := peer.visits[call.domain]).step_aside(visit)
                await self._take_delayed_host(visit, call.host)
        peer.channel.send(messages.CallResult(call.number, value))

    async def _claim(self, peer: _Peer, number: int) -> Assignment | None:
        if (visit := self.visits.get(number)) is None:
            return None
        # A queue may deliver a task again while its first process is only slow, so a second claim waits.
        await visit.claim.acquire()
        if visit.result.done():
            visit.claim.release()
            return None
        visit.held.callback(visit.claim.release)
        peer.visits[visit.job.domain] = visit
        if visit.deaths >= MAX_DEATHS:
            log.warning("%s was set aside: %d processes died while they had it", visit.job.domain, visit.deaths)
            await self._finish(peer, visit, VisitResult(unvisited_record(visit.job, Reason.SET_ASIDE)))
            return None
        if suspects := self._suspects.get(visit.deaths):
            del peer.visits[visit.job.domain]  # A death while it waits is not its doing.
            try:
                await visit.hold(suspects)
            except asyncio.CancelledError:
                visit.held.close()
                raise
            peer.visits[visit.job.domain] = visit
        return Assignment(visit.job, visit.home_only)

    async def _finish(self, peer: _Peer, visit: Visit, result: VisitResult) -> None:
        del self.visits[visit.number], peer.visits[visit.job.domain]
        visit.result.set_result(result)
        self._forwards.note(visit, result)
        with visit.held:
            await self._save(visit, result)

    async def _acquire(self, peer: _Peer, visit: Visit, request: SlotRequest) -> Slot | Reason:
        is_own = request.addresses[0] in visit.addresses
        if not is_own:
            visit.step_aside(visit)
        if self._is_opted_out(request):
            return Reason.OPTED_OUT
        slot = await self._throttle.acquire(request, visit.number)
        if isinstance(slot, Slot):
            if self._is_opted_out(request):  # The file may have changed during the wait.
                self._throttle.release(slot, Feedback())
                return Reason.OPTED_OUT
            visit.requests += is_own
            peer.slots[slot.number] = slot, visit
        return slot

    def _is_opted_out(self, request: SlotRequest) -> bool:
        return self._opt_out.has_host(request.host) or any(map(self._opt_out.has_address, request.addresses))

    async def _release_refused(self, slot: Slot, visit: Visit, feedback: Feedback) -> bool:
        def others_come() -> bool:
            visit.step_aside(visit)
            return visit.is_away and self._others_come(slot.address)

        visit.was_answered = True
        worked_before = visit.job.was_active and slot.address in visit.addresses
        return await self._throttle.release_refused(
            slot, feedback, worked_before=worked_before, others_come=others_come
        )

    async def _take_delayed_host(self, visit: Visit, host: str) -> None:
        if visit.delayed_host is None:  # A visit takes one such lock at most, so that two cannot wait for each other.
            visit.delayed_host = host
            visit.held.callback(setattr, visit, "delayed_host", None)
            await visit.hold(self._delayed_hosts.setdefault(host, asyncio.Lock()))

"""A fetch process's end of its channel: the scheduler's throttle and resolver, called from afar."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

import msgspec

from crawler.core.status import Reason
from crawler.politeness.slots import Feedback, Slot, SlotRequest
from registry.engine.transport import messages
from registry.engine.transport.channel import Channel
from registry.engine.transport.messages import Assignment, SharedSite, ToFetcher, VisitResult


class SchedulerClient:
    """It is a `Throttle` and a `NameService`. Its calls are answered only while `listen` runs."""

    def __init__(self, channel: Channel[ToFetcher]) -> None:
        self.channel = channel
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._acquiring: set[int] = set()

    async def listen(self, on_offer: Callable[[int], object]) -> None:
        """Until the channel closes."""
        while True:
            for message in await self.channel.receive():
                if isinstance(message, messages.Offer):
                    on_offer(message.visit)
                elif not (answer := self._waiting.pop(message.number)).cancelled():
                    answer.set_result(message.value)
                elif message.number in self._acquiring and isinstance(message.value, list):
                    self.release(_slot(message.value), Feedback())  # Nobody is left to use it.

    async def claim(self, visit: int) -> Assignment | None:
        answer = await self._call(messages.Claim(next(self._numbers), visit))
        return msgspec.convert(answer, Assignment) if answer else None

    async def finish(self, domain: str, result: VisitResult) -> None:
        await self._call(messages.Finish(next(self._numbers), domain, result))

    async def acquire(self, request: SlotRequest) -> Slot | Reason:
        call = messages.Acquire(next(self._numbers), request)
        try:
            answer = await self._call(call)
        except asyncio.CancelledError:
            self._acquiring.add(call.number)
            raise
        return Reason(answer) if isinstance(answer, str) else _slot(answer)

    def release(self, slot: Slot, feedback: Feedback) -> None:
        self.channel.send(messages.Release(slot.number, feedback))

    async def release_refused(self, slot: Slot, feedback: Feedback) -> bool:
        return bool(await self._call(messages.ReleaseRefused(next(self._numbers), slot.number, feedback)))

    async def addresses(self, host: str) -> tuple[str, ...] | Reason:
        return await self.query(host, None)

    async def query(self, host: str, kind: str | None) -> tuple[str, ...] | Reason:
        answer = await self._call(messages.Lookup(next(self._numbers), host, kind))
        return Reason(answer) if isinstance(answer, str) else tuple(answer)

    async def forward(self, domain: str, url: str) -> SharedSite | None:
        answer = await self._call(messages.Forward(next(self._numbers), domain, url))
        return msgspec.convert(answer, SharedSite) if answer else None

    async def obey_crawl_delay(self, domain: str, host: str) -> None:
        await self._call(messages.CrawlDelay(next(self._numbers), domain, host))

    def _call(self, call: messages.Call) -> asyncio.Future[Any]:
        answer = self._waiting[call.number] = asyncio.get_running_loop().create_future()
        self.channel.send(call)
        return answer


def _slot(fields: list[Any]) -> Slot:
    return Slot(*fields)

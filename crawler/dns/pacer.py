"""Send DNS packets in order of priority, within a rate and a cap on those that wait for a reply."""

import asyncio
import time
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from enum import IntEnum

from crawler.dns.servers import DnsServer, Query

MAX_QUERIES_AT_ONCE = 200  # More overflow a resolver's socket, and then look like time-outs.
SLOW_QUERY_SECONDS = 1.0  # After this a query gives up its place, so that dead zones do not stall the rest.
TICK_SECONDS = 0.02  # The packets due within a tick leave together, since each waking costs more than a packet.
CATCH_UP_SECONDS = 0.04  # After a late tick, the packets of this long may leave at once.


class Priority(IntEnum):
    URGENT = 0  # A visit waits for it. It is sent even during a pause.
    FOLLOW_UP = 1  # For a name already begun, so that names finish in turn and not all at the end.
    NEW = 2


class Pacer:
    def __init__(self, rate: float, counters: Counter[str]) -> None:
        self.is_paused = False
        self.at_once = MAX_QUERIES_AT_ONCE
        self.interval = (1 + CATCH_UP_SECONDS) / rate  # So that no second exceeds the rate, even one that catches up.
        self._counters = counters
        self._queues: list[deque[tuple[asyncio.Future[None], Callable[[], None]]]] = [deque() for _ in Priority]
        self._waiting: OrderedDict[Query, float] = OrderedDict()  # When each was sent.
        self._next_packet = 0.0
        self._tick: asyncio.TimerHandle | None = None

    async def send(self, query: Query, server: DnsServer | None, seconds: float, priority: Priority) -> None:
        """Send a packet in its turn, and wait until the query has a reply or `seconds` have passed since.

        With no server, the turn is taken for a packet that the caller sends.
        """
        loop, timer = asyncio.get_running_loop(), None

        def transmit() -> None:
            nonlocal timer
            self._waiting[query] = query.sent_at = time.monotonic()
            timer = loop.call_later(seconds, query.time_out)
            if server:
                server.send(query)

        query.waiter = loop.create_future()
        self._queues[priority].append((query.waiter, transmit))
        self._tick = self._tick or loop.call_later(0, self._send_due)
        try:
            await query.waiter
        finally:
            self._waiting.pop(query, None)
            if timer:
                timer.cancel()

    def close(self) -> None:
        if self._tick:
            self._tick.cancel()

    def _send_due(self) -> None:
        now, waiting = time.monotonic(), self._waiting
        while waiting and next(iter(waiting.values())) < now - SLOW_QUERY_SECONDS:
            waiting.popitem(last=False)
        others = 0 if self.is_paused else self.at_once
        for queue, at_once in zip(self._queues, (MAX_QUERIES_AT_ONCE, others, others), strict=True):
            while queue and self._next_packet <= now and len(waiting) < at_once:
                waiter, transmit = queue.popleft()
                if not waiter.done():  # Or it was cancelled, or an earlier packet was answered.
                    self._next_packet = max(self._next_packet, now - CATCH_UP_SECONDS) + self.interval
                    self._counters["dns_queries"] += 1
                    transmit()
        self._tick = asyncio.get_running_loop().call_later(TICK_SECONDS, self._send_due) if any(self._queues) else None

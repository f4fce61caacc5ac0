"""Notice that a resolver drops queries because too many wait on it, and pause until it has room.

A query for a silent zone waits in the resolver long after we have given it up, and nothing says when it leaves. Unbound
holds 1,000 such queries for a client, and then drops every query that its cache cannot answer. From here a dropped
query looks like one more silent zone. So, while many go unanswered, we also ask for a name that cannot be cached and
that the TLD's own servers deny at once. That probe is sent many times at once. The copies cost the TLD one
query, but each needs a place in the resolver, so when one is lost the resolver is nearly full.
"""

import asyncio
import logging
import secrets
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable

from crawler.dns.pacer import MAX_QUERIES_AT_ONCE, Pacer

log = logging.getLogger(__name__)

UNANSWERED, UNANSWERED_SECONDS = 50, 120.0  # Probing goes on while so many packets were unanswered in so long.
PROBE_SECONDS, PROBE_EVERY_SECONDS, PROBE_COPIES = 1.0, 0.4, 40
PROBES_SHARE = 0.05  # Of --dns-rate, at most. A low rate has fewer copies, and then rarer probes.
PAUSE_SECONDS = 4.0
CAUTION_SECONDS = 60.0  # For so long after a pause, no more queries wait at once than a probe has found room for.
FEWEST_AT_ONCE = 10
MAX_PAUSE_SECONDS = 180.0  # A resolver that answers no probe for so long is down, and names start to fail.


class OverloadGuard:
    def __init__(self, pacer: Pacer, is_answered: Callable[[str], Awaitable[bool]], counters: Counter[str]) -> None:
        """`is_answered` sends one urgent packet for a host."""
        self._pacer, self._is_answered, self._counters = pacer, is_answered, counters
        self._unanswered: deque[float] = deque(maxlen=UNANSWERED)
        self._copies = max(1, min(PROBE_COPIES, round(PROBES_SHARE * PROBE_EVERY_SECONDS / pacer.interval)))
        self._tld = ""
        self._was_answered = False  # A lost probe means nothing until one has been answered.
        self._doubted = (0.0, 0.0)  # The last time in which the resolver may have dropped packets.
        self._task: asyncio.Task[None] | None = None

    def note_unanswered(self, host: str) -> None:
        self._unanswered.append(time.monotonic())
        self._tld = host.rpartition(".")[2]
        if self._is_needed() and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._watch())

    def may_have_dropped(self, sent_at: float) -> bool:
        return self._doubted[0] <= sent_at <= self._doubted[1]

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _is_needed(self) -> bool:
        return len(self._unanswered) == UNANSWERED and self._unanswered[0] > time.monotonic() - UNANSWERED_SECONDS

    async def _probe(self) -> bool:
        host = f"probe-{secrets.token_hex(8)}.{self._tld}"
        return all(await asyncio.gather(*(self._is_answered(host) for _ in range(self._copies))))

    async def _watch(self) -> None:
        had_room_at = cautious_until = 0.0
        while self._is_needed() or time.monotonic() < cautious_until:
            now = time.monotonic()
            self._pacer.at_once = max(self._copies, FEWEST_AT_ONCE) if now < cautious_until else MAX_QUERIES_AT_ONCE
            if await self._probe():
                self._was_answered, had_room_at = True, now
            elif self._was_answered:
                self._doubted = (had_room_at, time.monotonic())
                await self._pause()
                had_room_at = time.monotonic()
                cautious_until = had_room_at + CAUTION_SECONDS * self._was_answered
                continue
            await asyncio.sleep(max(PROBE_EVERY_SECONDS, self._pacer.interval / PROBES_SHARE))
        self._pacer.at_once = MAX_QUERIES_AT_ONCE

    async def _pause(self) -> None:
        self._counters["dns_pauses"] += 1
        if self._counters["dns_pauses"] == 3:
            log.warning("the resolver drops queries, so lookups pause until it has room; raise its limits")
        self._pacer.is_paused, until = True, time.monotonic() + MAX_PAUSE_SECONDS
        try:
            self._was_answered = False
            while not self._was_answered and time.monotonic() < until:
                await asyncio.sleep(PAUSE_SECONDS)
                self._was_answered = await self._probe()
        finally:
            self._pacer.is_paused = False

"""Visit a name on a person's request, as `classify-domain` does: one at a time, and at a capped rate."""

import asyncio
import math
from collections import deque
from dataclasses import replace

from aiohttp import web

from crawler.core.clock import Clock
from registry.core.record import Record
from registry.core.settings import Settings

HOUR = 3600
SAME_NAME_SECONDS = 300  # A name that is asked for again so soon gets the same answer, and no second visit.


class Visits:
    def __init__(self, settings: Settings, per_hour: int, clock: Clock) -> None:
        self.per_hour, self._clock = per_hour, clock
        self._settings = replace(settings, workers=1)
        self._started: deque[float] = deque(maxlen=per_hour)
        self._recent: dict[str, tuple[float, Record]] = {}
        self._one_at_a_time = asyncio.Lock()

    async def record(self, domain: str) -> Record:
        """What the name is now. Nothing is stored."""
        async with self._one_at_a_time:
            now = self._clock()
            self._recent = {name: kept for name, kept in self._recent.items() if now < kept[0] + SAME_NAME_SECONDS}
            if domain not in self._recent:
                self._count(now)
                self._recent[domain] = now, await self._visit(domain)
            return self._recent[domain][1]

    def _count(self, now: float) -> None:
        if not self.per_hour:
            raise web.HTTPForbidden(text="the operator has switched visits off")
        if len(self._started) == self.per_hour and (wait := math.ceil(self._started[0] + HOUR - now)) > 0:
            raise web.HTTPTooManyRequests(
                text=f"the app makes {self.per_hour} visits an hour; the next is free in {math.ceil(wait / 60)} min",
                headers={"Retry-After": str(wait)},
            )
        self._started.append(now)

    async def _visit(self, domain: str) -> Record:
        # A pipeline of its own reads the opt-outs and robots.txt anew, and leaves no process behind.
        from registry.engine.pipeline import live_pipeline

        async with live_pipeline(self._settings) as pipeline:
            record = await pipeline.record(domain)
        await asyncio.sleep(self._settings.crawl.delay)  # The next visit may be to the same address.
        return record

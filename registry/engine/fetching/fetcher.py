"""Claim the visits that are offered, make them, and tell the scheduler how loaded this process is."""

import asyncio

from registry.engine.fetching.client import SchedulerClient
from registry.engine.fetching.visits import make_visit
from registry.engine.pipeline import Pipeline
from registry.engine.transport import messages

LOAD_SECONDS, HEARTBEAT_SECONDS = 0.1, 1.0


class Fetcher:
    def __init__(self, pipeline: Pipeline, scheduler: SchedulerClient, addresses: float) -> None:
        self._pipeline, self._scheduler, self._addresses = pipeline, scheduler, addresses
        self._tasks = asyncio.TaskGroup()
        self._visits = 0

    async def run(self) -> None:
        """Until the scheduler's channel closes."""
        async with self._tasks:
            self._tasks.create_task(self._keep_reporting())
            await self._scheduler.listen(self.start)

    def start(self, visit: int) -> asyncio.Task[None]:
        return self._tasks.create_task(self._take(visit))

    async def _take(self, visit: int) -> None:
        if assignment := await self._scheduler.claim(visit):
            self._visits += 1
            result = await make_visit(self._pipeline, self._scheduler, assignment)
            self._visits -= 1
            if not self._visits:  # The night may end with this result, and takes its counters then.
                self._report(congested=False)
            await self._scheduler.finish(assignment.job.domain, result)

    async def _keep_reporting(self) -> None:
        clock = asyncio.get_running_loop().time
        said, said_at, is_lagging = False, clock() - HEARTBEAT_SECONDS, False
        while True:
            congested = is_lagging or self._pipeline.workers.congested
            if congested != said or clock() - said_at >= HEARTBEAT_SECONDS:
                said, said_at = congested, clock()
                self._report(congested)
            asleep = clock()
            await asyncio.sleep(LOAD_SECONDS)
            is_lagging = clock() - asleep > 2 * LOAD_SECONDS

    def _report(self, congested: bool) -> None:
        crawler, workers = self._pipeline.crawler, self._pipeline.workers
        self._scheduler.channel.send(messages.Load(self._addresses, congested, crawler.counters + workers.counters))
        crawler.counters.clear()
        workers.counters.clear()

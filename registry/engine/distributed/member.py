"""One process's part in one shift. It ends at the first doubt, with every request stopped."""

import asyncio
import os
import secrets
import socket
import time
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial

from registry.engine.distributed import roster
from registry.engine.distributed.dealing import BATCHES_A_LANE, MOST_SUSPECTS
from registry.engine.distributed.desk import Desk
from registry.engine.distributed.leases import RedisThrottle
from registry.engine.distributed.link import RedisConnection
from registry.engine.distributed.roster import Shift
from registry.engine.distributed.tasks import Report, receiving, send_report
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.running import alongside
from registry.engine.pipeline import Pipeline

REPORT_SECONDS = 0.1
LAG_SECONDS = 0.1  # An event loop this late has enough to do.


class Member:
    def __init__(
        self, pipeline: Pipeline, throttle: RedisThrottle, writer: BatchWriter, *, leads: bool = False
    ) -> None:
        """The one that leads is in the crawl's own process."""
        self._pipeline, self._throttle, self._writer, self._leads = pipeline, throttle, writer, leads
        self._name = f"{socket.gethostname()} (process {os.getpid()})"
        self._reported: Counter[str] = Counter()
        self.stored = 0

    async def serve(self, link: RedisConnection, shift: Shift) -> None:
        """Returns when the shift is over. The link serves no other."""
        me = shift.id + "-lead" if self._leads else secrets.token_hex(6)
        desk = Desk(self._pipeline, self._writer, me)
        at_once = self._writer.settings.addresses * BATCHES_A_LANE + MOST_SUSPECTS
        await link.appear(me)
        await self._throttle.attach(link, me)
        async with AsyncExitStack() as leaving:
            queue = await leaving.enter_async_context(receiving(link, shift.id, me, at_once, desk.do))
            leaving.push_async_callback(link.remove, me)
            leaving.push_async_callback(self._close, desk)
            if await self._writer.write(partial(roster.join, shift=shift, member=me)):
                await alongside(self._keep_reporting(link, shift, me, desk, queue), desk.run())

    async def _close(self, desk: Desk) -> None:
        await desk.close()
        self.stored += desk.stored

    async def _keep_reporting(
        self, link: RedisConnection, shift: Shift, me: str, desk: Desk, queue: asyncio.Task[None]
    ) -> None:
        lags = False
        while all((await link.look_for([shift.id]))[0]):
            if queue.done():
                return queue.result()
            await link.renew(me)
            congested, addresses = lags or self._pipeline.workers.congested, self._writer.settings.addresses
            report = Report(me, self._name, addresses, self._leads, congested, desk.take_finished(), self._counted())
            send_report(link, shift.id, report)
            asleep = time.monotonic()
            await asyncio.sleep(REPORT_SECONDS)
            lags = time.monotonic() - asleep > REPORT_SECONDS + LAG_SECONDS
        return None

    def _counted(self) -> dict[str, int]:
        if self._leads:  # The night reads these counters itself.
            return {}
        before, self._reported = self._reported, self._pipeline.crawler.counters + self._pipeline.workers.counters
        return dict(self._reported - before)

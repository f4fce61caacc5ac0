"""Keep a machine's fetch processes running, and carry visits to them when the night has no other machine."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from crawler.core.errors import CensusError, InputError
from registry.core import logs
from registry.core.settings import Settings
from registry.engine.pool import ModelProcess
from registry.engine.scheduler.dispatcher import Dispatcher
from registry.engine.scheduler.visit import Visit
from registry.engine.transport import messages
from registry.engine.transport.channel import Channel, SocketChannel
from registry.engine.transport.messages import Leaving, ToScheduler
from registry.engine.transport.order import FetchOrder

log = logging.getLogger(__name__)

RESTART_SECONDS = 0.5
STOP_SECONDS = 30.0  # For a process to close its files and its browser.
MAX_DEATHS, DEATHS_SECONDS = 40, 120.0  # Of one process's successors. More within that time is no site's doing.


# Hears one fetch process until it ends, and returns its farewell. None means that it died.
Serve = Callable[[Channel[ToScheduler]], Awaitable[Leaving | None]]


async def keep_fetching(
    models: ModelProcess, settings: Settings, addresses: int, serve: Serve, redis: tuple[str, str] | None = None
) -> None:
    """Run `--workers` fetch processes until cancelled, and replace any that ends."""
    order = FetchOrder(settings, addresses / settings.workers, logs.is_json(), redis)
    async with asyncio.TaskGroup() as tasks:
        for _ in range(settings.workers):
            tasks.create_task(_keep_one(models, order, serve))


async def _keep_one(models: ModelProcess, order: FetchOrder, serve: Serve) -> None:
    deaths: list[float] = []
    while True:
        end = models.fork_fetcher()
        with suppress(ConnectionError):
            order.send(end)
        channel: SocketChannel[ToScheduler] = await SocketChannel.open(end, messages.for_scheduler)
        try:
            leaving = await serve(channel)
        finally:
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    await channel.close()
        if leaving and leaving.error:
            raise (InputError if leaving.is_bad_input else CensusError)(leaving.error)
        if not leaving:
            now = asyncio.get_running_loop().time()
            deaths = [death for death in deaths if now - death < DEATHS_SECONDS] + [now]
            if len(deaths) > MAX_DEATHS:
                raise CensusError("the fetch processes keep dying; check the machine's memory and the log")
            log.warning("a fetch process has died; its visits go to another")
        await asyncio.sleep(RESTART_SECONDS)


class LocalTransport:
    """Offers each visit to the fetch process that has the fewest."""

    def __init__(self, models: ModelProcess, settings: Settings, addresses: int) -> None:
        self._models, self._settings, self._addresses = models, settings, addresses
        self._offered: dict[Channel[ToScheduler], set[Visit]] = {}
        self._undelivered: list[Visit] = []

    def offer(self, visit: Visit) -> None:
        if not self._offered:
            self._undelivered.append(visit)
            return
        channel, visits = min(self._offered.items(), key=lambda item: len(item[1]))
        visits.add(visit)
        visit.result.add_done_callback(lambda _: visits.discard(visit))
        channel.send(messages.Offer(visit.number))

    async def run(self, dispatcher: Dispatcher) -> None:
        async def serve(channel: Channel[ToScheduler]) -> Leaving | None:
            self._offered[channel] = set()
            self._offer_again()
            try:
                return await dispatcher.serve(channel)
            finally:
                self._undelivered += self._offered.pop(channel)
                self._offer_again()

        await keep_fetching(self._models, self._settings, self._addresses, serve)

    def _offer_again(self) -> None:
        visits, self._undelivered = self._undelivered, []
        for visit in visits:
            if not visit.result.done():
                self.offer(visit)

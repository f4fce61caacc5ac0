"""A fetch process of a night on many machines. It ends at the first failure of Redis, and is replaced."""

import asyncio
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

from registry.engine.distributed.connection import ANSWER_SECONDS, RedisLost, connect, redis_failures
from registry.engine.distributed.pubsub import Publisher, RedisChannel, keep_reading, subscribed
from registry.engine.distributed.task_queue import VISIT_TASK, task_queue
from registry.engine.fetching.client import SchedulerClient
from registry.engine.fetching.fetcher import Fetcher
from registry.engine.pipeline import alongside, live_pipeline
from registry.engine.pool import Workers
from registry.engine.transport import messages
from registry.engine.transport.channel import Channel, ChannelClosed
from registry.engine.transport.order import FetchOrder

VISITS_AN_ADDRESS, FEWEST_VISITS = 5, 300  # At once, with those that only wait.


async def fetch_for_redis(order: FetchOrder, workers: Workers, owner: Channel[messages.ToFetcher]) -> None:
    """Work until Redis fails, the scheduler has gone, or `owner`, the process that started this one, closes."""
    assert order.redis
    (url, epoch), name = order.redis, f"{socket.gethostname()}/{secrets.token_hex(4)}"
    with suppress(RedisLost):
        async with connect(url) as client, subscribed(client, f"{epoch}:{name}") as subscription:
            publisher = Publisher(client, lambda _: channel.feed(None))
            channel = RedisChannel(messages.for_fetcher, publisher, f"{epoch}:scheduler", f"{name}\n".encode())
            scheduler = SchedulerClient(channel)
            try:
                async with live_pipeline(order.settings, workers=workers, scheduler=scheduler) as pipeline:
                    fetcher = Fetcher(pipeline, scheduler, order.addresses)
                    concurrency = max(FEWEST_VISITS, round(VISITS_AN_ADDRESS * order.addresses))
                    await alongside(
                        _wait_for_close(owner),
                        fetcher.run(),
                        publisher.run(),
                        keep_reading(subscription, ANSWER_SECONDS, channel.feed),
                        _take_tasks(url, epoch, concurrency, fetcher.start),
                    )
            finally:
                channel.send(messages.Leaving())
                channel.flush()
                with suppress(Exception):  # The scheduler copes without it.
                    await asyncio.wait_for(publisher.flush(), 1)


async def _wait_for_close(owner: Channel[messages.ToFetcher]) -> None:
    await owner.receive()


async def _take_tasks(url: str, epoch: str, concurrency: int, start: Callable[[int], asyncio.Task[None]]) -> None:
    queue = task_queue(url, epoch, concurrency)

    @queue.task(name=VISIT_TASK, max_tries=None, ttl=0, silent=True)
    async def visit(number: int) -> None:
        await asyncio.wait([task := start(number)])
        if task.cancelled() or task.exception():
            await asyncio.Future()  # The process is ending. A task that is never acknowledged goes to another.

    # streaq shields its tasks from cancellation, so it is left to end with the process.
    running = asyncio.create_task(queue.run_async())
    running.add_done_callback(lambda done: done.cancelled() or done.exception())
    with redis_failures(url, (Exception,)):
        await asyncio.shield(running)
    raise ChannelClosed  # It has taken a signal to stop.


async def hear_own_process(channel: Channel[messages.ToScheduler]) -> messages.Leaving | None:
    """Wait for a fetch process of this machine to end. All else that it says goes through Redis."""
    with suppress(ChannelClosed):
        return next(message for message in await channel.receive() if isinstance(message, messages.Leaving))
    return None

"""The life of a fetch process. It is forked from the process that holds the models, and has one parser of its own."""

import os
import socket

import crawler.live  # noqa: F401  Loaded before the fork, so that the processes share it.
from crawler.core.errors import CensusError, InputError
from crawler.http import tls
from registry.core import logs
from registry.engine.fetching.client import SchedulerClient
from registry.engine.fetching.fetcher import Fetcher
from registry.engine.pipeline import alongside, live_pipeline, run
from registry.engine.pool import ModelProcess, Workers
from registry.engine.transport import messages
from registry.engine.transport.channel import ChannelClosed, SocketChannel
from registry.engine.transport.order import FetchOrder

tls.strict_context()  # Reading the authorities takes a tenth of a second, so that too is done before the fork.


def main(end: socket.socket, models: ModelProcess) -> None:
    """`end` leads to the process that started this one, and begins with its order."""
    order = FetchOrder.receive(end)
    logs.set_up(as_json=order.logs_as_json)
    run(_work(end, Workers(1, models), order))


async def _work(end: socket.socket, workers: Workers, order: FetchOrder) -> None:
    owner: SocketChannel[messages.ToFetcher] = await SocketChannel.open(end, messages.for_fetcher)
    leaving = messages.Leaving()
    try:
        if order.redis:
            from registry.engine.distributed.fetching import fetch_for_redis  # One machine loads no Redis client.

            await fetch_for_redis(order, workers, owner)
        else:
            scheduler = SchedulerClient(owner)
            async with live_pipeline(order.settings, workers=workers, scheduler=scheduler) as pipeline:
                await alongside(Fetcher(pipeline, scheduler, order.addresses).run())
    except ChannelClosed:
        pass
    except CensusError as error:
        leaving = messages.Leaving(str(error), isinstance(error, InputError))
    owner.send(leaving)
    await owner.close()
    os._exit(0)  # Closing the event loop would wait for the task queue's tasks, which ignore cancellation.

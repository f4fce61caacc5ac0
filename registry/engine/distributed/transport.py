"""The scheduler's side of a night on many machines.

Visits go out through the task queue, and each fetch process talks to the scheduler by publish and subscribe. After any
failure of Redis the transport starts a new epoch: new keys, which every fetch process joins afresh.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis

from crawler.core.errors import CensusError
from registry.core.settings import Settings
from registry.engine.distributed.connection import (
    ANSWER_SECONDS,
    HEARTBEAT_SECONDS,
    SILENCE_SECONDS,
    RedisLost,
    connect,
    redis_failures,
    server_name,
)
from registry.engine.distributed.fetching import hear_own_process
from registry.engine.distributed.pubsub import Publisher, RedisChannel, keep_reading, subscribed
from registry.engine.distributed.task_queue import VISIT_TASK, task_queue
from registry.engine.pipeline import alongside
from registry.engine.pool import ModelProcess
from registry.engine.scheduler.dispatcher import Dispatcher
from registry.engine.scheduler.local_transport import keep_fetching
from registry.engine.scheduler.visit import Visit
from registry.engine.transport import messages

log = logging.getLogger(__name__)

OUTAGE_SECONDS = 600.0  # Of Redis. Past it the crawl fails, and can be resumed.
SOUND_SECONDS = 60.0  # An epoch that fails sooner does not end an outage.
GRACE_SECONDS = 2 * HEARTBEAT_SECONDS  # For a process that has lost its connection to notice, and stop its requests.


class RedisTransport:
    def __init__(
        self, url: str, key: str, shared: Mapping[str, Any], models: ModelProcess, settings: Settings, addresses: int
    ) -> None:
        """Workers find the night's `shared` settings, and the epoch, under `key`."""
        self._url, self._key, self._shared = url, key, shared
        self._models, self._settings, self._addresses = models, settings, addresses
        self._unsent: asyncio.Queue[int] = asyncio.Queue()
        self._is_lost = False

    def offer(self, visit: Visit) -> None:
        self._unsent.put_nowait(visit.number)

    async def run(self, dispatcher: Dispatcher) -> None:
        clock = asyncio.get_running_loop().time
        sound_at = clock()
        try:
            while True:
                began = clock()
                try:
                    async with connect(self._url) as client:
                        await self._run_epoch(client, dispatcher)
                except RedisLost as error:
                    sound_at = clock() if clock() - began > SOUND_SECONDS else sound_at
                    if clock() - sound_at > OUTAGE_SECONDS:
                        raise CensusError(f"{error}. The same command resumes the night") from None
                    if not self._is_lost:
                        log.warning("%s. The night waits for it", error)
                    self._is_lost = True
                await asyncio.sleep(GRACE_SECONDS)
        finally:
            with suppress(CensusError):
                async with connect(self._url) as client:
                    await self._delete_keys(client)

    async def _run_epoch(self, client: Redis, dispatcher: Dispatcher) -> None:
        epoch = f"{self._key}:{secrets.token_hex(4)}"
        announcement = json.dumps({**self._shared, "epoch": epoch})
        await self._delete_keys(client)
        async with subscribed(client, f"{epoch}:scheduler") as subscription:
            await self._announce(client, announcement, is_first=True)
            if self._is_lost:
                log.info("%s is back", server_name(self._url))
                self._is_lost = False
            self._unsent = asyncio.Queue()
            for visit in dispatcher.visits.values():
                self.offer(visit)
            peers = _Peers(client, epoch, dispatcher)
            await alongside(
                keep_reading(subscription, SILENCE_SECONDS + ANSWER_SECONDS, peers.hear),
                peers.run(),
                peers.publisher.run(),
                self._keep_announcing(client, announcement),
                self._keep_enqueuing(epoch),
                keep_fetching(self._models, self._settings, self._addresses, hear_own_process, (self._url, epoch)),
            )

    async def _announce(self, client: Redis, announcement: str, *, is_first: bool = False) -> None:
        async with asyncio.timeout(ANSWER_SECONDS):
            if not await client.set(self._key, announcement, px=int(ANSWER_SECONDS * 1000), xx=not is_first):
                raise RedisLost(f"{server_name(self._url)} has forgotten the night")

    async def _keep_announcing(self, client: Redis, announcement: str) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._announce(client, announcement)

    async def _keep_enqueuing(self, epoch: str) -> None:
        with redis_failures(self._url, (Exception,)):  # They show as coredis's, anyio's or the system's errors.
            async with task_queue(self._url, epoch) as queue:
                while True:
                    numbers = [await self._unsent.get()]
                    numbers += [self._unsent.get_nowait() for _ in range(self._unsent.qsize())]
                    async with asyncio.timeout(SILENCE_SECONDS):
                        await queue.enqueue_many([queue.enqueue_unsafe(VISIT_TASK, number) for number in numbers])

    async def _delete_keys(self, client: Redis) -> None:
        """Those of this night's earlier epochs."""
        async with asyncio.timeout(ANSWER_SECONDS):
            keys = [key async for key in client.scan_iter(f"streaq:{self._key}:*", 1000)]
            await client.unlink(self._key, *keys)


class _Peers:
    """The fetch processes of one epoch. A message from one begins with its name and a line break."""

    def __init__(self, client: Redis, epoch: str, dispatcher: Dispatcher) -> None:
        self.publisher = Publisher(client, self._lose_soon)
        self._epoch, self._dispatcher = epoch, dispatcher
        self._channels: dict[str, RedisChannel[messages.ToScheduler]] = {}  # By topic.
        self._lost: set[str] = set()
        self._new: asyncio.Queue[str] = asyncio.Queue()

    def hear(self, data: bytes) -> None:
        name, _, batch = data.partition(b"\n")
        topic = f"{self._epoch}:{name.decode()}"
        if topic in self._lost:
            return
        if topic not in self._channels:
            self._channels[topic] = RedisChannel(messages.for_scheduler, self.publisher, topic)
            self._new.put_nowait(topic)
        self._channels[topic].feed(batch)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_heartbeat())
            while True:
                tasks.create_task(self._serve(await self._new.get()))

    async def _serve(self, topic: str) -> None:
        machine = topic.removeprefix(f"{self._epoch}:").rpartition("/")[0]
        log.info("a fetch process on %s has joined", machine)
        if await self._dispatcher.serve(self._channels[topic]):
            log.info("a fetch process on %s has left", machine)
        else:
            log.warning("a fetch process on %s is lost; its visits go to others", machine)
        del self._channels[topic]

    async def _keep_heartbeat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            for topic, channel in self._channels.items():
                if asyncio.get_running_loop().time() - channel.heard_at > SILENCE_SECONDS:
                    self._lose(topic)
                elif topic not in self._lost:
                    channel.send_heartbeat()

    def _lose_soon(self, topic: str) -> None:
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._lose, topic)

    def _lose(self, topic: str) -> None:
        if topic not in self._lost:
            self._lost.add(topic)
            self._channels[topic].feed(None)

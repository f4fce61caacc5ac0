"""Channels over Redis's publish and subscribe."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from msgspec import msgpack
from redis.asyncio import Redis
from redis.asyncio.client import PubSub

from registry.engine.distributed.connection import ANSWER_SECONDS
from registry.engine.transport.channel import Channel, ChannelClosed

T = TypeVar("T")


class Publisher:
    """Publishes in order. All that has gathered goes in one round trip."""

    def __init__(self, client: Redis, on_unheard: Callable[[str], None]) -> None:
        """`on_unheard` is told of each topic to which nobody was subscribed."""
        self._client, self._on_unheard = client, on_unheard
        self._unsent: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue()

    def publish(self, topic: str, data: bytes) -> None:
        self._unsent.put_nowait((topic, data))

    async def run(self) -> None:
        while True:
            await self.flush(await self._unsent.get())

    async def flush(self, *first: tuple[str, bytes]) -> None:
        batch = [*first, *(self._unsent.get_nowait() for _ in range(self._unsent.qsize()))]
        pipeline = self._client.pipeline(transaction=False)
        for topic, data in batch:
            pipeline.publish(topic, data)
        async with asyncio.timeout(ANSWER_SECONDS):
            listeners = await pipeline.execute()
        for (topic, _), count in zip(batch, listeners, strict=True):
            if not count:
                self._on_unheard(topic)


class RedisChannel(Channel[T]):
    """It publishes to one topic, and is fed by whoever reads the subscription."""

    def __init__(
        self, decoder: "msgpack.Decoder[list[T]]", publisher: Publisher, topic: str, prefix: bytes = b""
    ) -> None:
        super().__init__(decoder)
        self._publisher, self._topic, self._prefix = publisher, topic, prefix
        self._received: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.heard_at = asyncio.get_running_loop().time()

    def feed(self, batch: bytes | None) -> None:
        """None closes the channel."""
        self.heard_at = asyncio.get_running_loop().time()
        self._received.put_nowait(batch)

    def send_heartbeat(self) -> None:
        self._write(msgpack.encode([]))

    def _write(self, batch: bytes) -> None:
        self._publisher.publish(self._topic, self._prefix + batch)

    async def _read(self) -> bytes:
        if (batch := await self._received.get()) is None:
            raise ChannelClosed
        return batch


@asynccontextmanager
async def subscribed(client: Redis, topic: str) -> AsyncIterator[PubSub]:
    """A subscription that Redis has confirmed."""
    async with client.pubsub() as subscription:
        async with asyncio.timeout(ANSWER_SECONDS):
            await subscription.subscribe(topic)
            await subscription.get_message(timeout=None)
        yield subscription


async def keep_reading(subscription: PubSub, silence: float, hear: Callable[[bytes], None]) -> None:
    """Pass on each message. It raises TimeoutError if none comes for `silence` seconds."""
    loop = asyncio.get_running_loop()
    async with asyncio.timeout(silence) as timeout:
        async for message in subscription.listen():
            timeout.reschedule(loop.time() + silence)
            hear(message["data"])

"""A connection to Redis that never reconnects, since a Redis that has come back knows nothing of our leases."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from redis import RedisError
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import AuthenticationError, ResponseError

from crawler.core.errors import CensusError, InputError

ANSWER_SECONDS = 10.0  # A process whose Redis is silent for this long stops its requests...
SILENCE_SECONDS = 20.0  # ...well before the others give it up, and take its leases.
OLDEST_REDIS = 7  # The task queue needs Redis functions.
Command = tuple[str | int | float | bytes, ...]


class RedisLost(CensusError):
    """Redis is away, or has forgotten us. Worth another try."""


def _pool(url: str) -> ConnectionPool:
    try:
        parts = urlsplit(url)
        # An unescaped password ends early, and the rest of it would be quoted in errors as the host.
        if "@" in parts.path + parts.query + parts.fragment or parts.scheme not in ("redis", "rediss"):
            raise ValueError
        int(parts.path.strip("/") or 0)
        # The time-outs are ours: redis-py's use `wait_for`, which in Python 3.11 can swallow a cancellation.
        pool: ConnectionPool = ConnectionPool.from_url(
            url, protocol=2, decode_responses=True, socket_timeout=None, socket_connect_timeout=ANSWER_SECONDS
        )
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, RedisError):
        raise InputError(
            "--redis takes redis://[USER:PASSWORD@]HOST[:PORT][/NUMBER] or rediss://, with the password percent-encoded"
        ) from None
    return pool


def server_name(url: str) -> str:
    """For messages. It refuses a URL that is not valid."""
    options = _pool(url).connection_kwargs
    return f"Redis at {options.get('host', 'localhost')}:{options.get('port', 6379)}"


class RedisConnection:
    """Commands run in the order that they were sent. After one failure, all fail."""

    life: str  # New whenever Redis is restarted or emptied. Every key has it, so a stale snapshot is never read.
    release: str

    def __init__(self, url: str) -> None:
        self.url, self.name = url, server_name(url)
        self._pool = _pool(url)
        self._connections: list[AbstractConnection] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._unsent: asyncio.Queue[tuple[Command, asyncio.Future[Any] | None]] = asyncio.Queue()
        self._failed: asyncio.Future[CensusError] = asyncio.get_running_loop().create_future()

    def key(self, *words: str) -> str:
        return ":".join(("tld-census", self.life, *words))

    def send(self, *command: Any) -> None:
        """With no wait for the answer."""
        self._unsent.put_nowait((command, None))

    async def ask(self, *command: Any) -> Any:
        if not self._failed.done():
            answer = asyncio.get_running_loop().create_future()
            self._unsent.put_nowait((command, answer))
            await asyncio.wait((answer, self._failed), return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                return answer.result()
        raise self._failed.result().with_traceback(None)

    async def appear(self, who: str) -> None:
        """Be present by a key, which outlasts a short silence, and by a subscription, which dies with the process."""
        try:
            connection = await self._connect()
            async with asyncio.timeout(ANSWER_SECONDS):
                await connection.send_command("SUBSCRIBE", self.key("present", who))
                await connection.read_response()
        except (RedisError, OSError) as error:
            raise self._fail(error) from None
        self._tasks.append(asyncio.create_task(self._stay_subscribed(connection)))
        await self.ask("SET", self.key("present", who), 1, "PX", int(SILENCE_SECONDS * 1000))

    async def renew(self, who: str) -> None:
        if not await self.ask("PEXPIRE", self.key("present", who), int(SILENCE_SECONDS * 1000)):
            raise RedisLost(f"{self.name} has forgotten this process")

    async def remove(self, who: str) -> None:
        """This frees its leases too."""
        with suppress(CensusError):
            await self.ask("DEL", self.key("present", who))

    async def look_for(self, whom: Sequence[str]) -> list[tuple[bool, bool]]:
        """Whether each has its key, and whether it is connected."""
        if not (keys := [self.key("present", who) for who in whom]):
            return []
        values, listeners = await self.ask("MGET", *keys), await self.ask("PUBSUB", "NUMSUB", *keys)
        return [(bool(value), bool(count)) for value, count in zip(values, listeners[1::2], strict=True)]

    async def _connect(self) -> AbstractConnection:
        connection: AbstractConnection = self._pool.make_connection()  # type: ignore[no-untyped-call]
        self._connections.append(connection)
        async with asyncio.timeout(ANSWER_SECONDS):
            await connection.connect()  # type: ignore[no-untyped-call]
        return connection

    async def _open(self) -> None:
        self._tasks.append(asyncio.create_task(self._pump()))
        facts = dict(line.split(":", 1) for line in (await self.ask("INFO")).splitlines() if ":" in line)
        self.release = facts["redis_version"]
        if int(self.release.partition(".")[0]) < OLDEST_REDIS:
            raise CensusError(f"{self.name} is version {self.release}; it must be {OLDEST_REDIS} or later")
        if int(facts.get("maxmemory", 0)) and facts.get("maxmemory_policy") != "noeviction":
            raise CensusError(f"{self.name} may evict an address's lease; set its maxmemory-policy to noeviction")
        if facts.get("cluster_enabled") == "1":
            raise CensusError(f"{self.name} is part of a Redis Cluster; it must be a single server")
        fresh = secrets.token_hex(4)
        self.life = await self.ask("SET", f"tld-census:life:{facts['run_id']}", fresh, "NX", "GET") or fresh

    async def _pump(self) -> None:
        """All that has gathered goes in one round trip."""
        try:
            connection = await self._connect()
            while True:
                batch = [await self._unsent.get()]
                batch += [self._unsent.get_nowait() for _ in range(self._unsent.qsize())]
                async with asyncio.timeout(ANSWER_SECONDS):
                    await connection.send_packed_command(connection.pack_commands([command for command, _ in batch]))
                    for _, answer in batch:
                        reply = await connection.read_response()
                        if answer:
                            answer.set_result(reply)
        except (RedisError, OSError) as error:
            self._fail(error)

    async def _stay_subscribed(self, connection: AbstractConnection) -> None:
        try:
            while True:
                await connection.read_response()
        except (RedisError, OSError) as error:
            self._fail(error)

    def _fail(self, error: Exception) -> CensusError:
        if not self._failed.done():
            kind = CensusError if isinstance(error, AuthenticationError | ResponseError) else RedisLost
            self._failed.set_result(kind(f"{self.name}: {str(error).rstrip('.') or 'no answer'}"))
        return self._failed.result()

    async def _close(self) -> None:
        self._fail(OSError("the connection was closed"))
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for connection in self._connections:
            await connection.disconnect(nowait=True)


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[RedisConnection]:
    link = RedisConnection(url)
    try:
        await link._open()
        yield link
    finally:
        await link._close()

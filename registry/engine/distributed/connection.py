"""Connect to Redis. A connection is never retried, since messages may have been lost while it was down."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import urlsplit

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError

from crawler.core.errors import CensusError, InputError

HEARTBEAT_SECONDS = 1.0
ANSWER_SECONDS = 10.0  # A fetch process that hears nothing for this long stops its requests...
SILENCE_SECONDS = 20.0  # ...well before the scheduler gives it up, and frees its addresses.
OLDEST_REDIS = 7  # The task queue needs Redis functions.


class RedisLost(CensusError):
    """Redis is away, read-only or emptied. Worth another try."""


def _client(url: str) -> Redis:
    try:
        parts = urlsplit(url)
        # An unescaped password ends early, and the rest of it would be quoted in errors as the host.
        if "@" in parts.path + parts.query + parts.fragment or parts.scheme not in ("redis", "rediss"):
            raise ValueError
        int(parts.path.strip("/") or 0)
        # The time-outs are ours: redis-py's use `wait_for`, which in Python 3.11 can swallow a cancellation.
        client: Redis = Redis.from_url(
            url, protocol=2, socket_timeout=None, socket_connect_timeout=ANSWER_SECONDS, retry=Retry(NoBackoff(), 0)
        )
        client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, RedisError):
        raise InputError(
            "--redis takes redis://[USER:PASSWORD@]HOST[:PORT][/NUMBER] or rediss://, with the password percent-encoded"
        ) from None
    return client


def server_name(url: str) -> str:
    """For messages. It refuses a URL that is not valid."""
    options = _client(url).connection_pool.connection_kwargs
    return f"Redis at {options.get('host', 'localhost')}:{options.get('port', 6379)}"


@contextmanager
def redis_failures(url: str, kinds: tuple[type[Exception], ...] = (RedisError, OSError)) -> Iterator[None]:
    """Turn these errors into `RedisLost`, except for a wrong password or a missing right."""
    try:
        yield
    except kinds as error:
        first: BaseException = error
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        kind = CensusError if isinstance(first, AuthenticationError | NoPermissionError) else RedisLost
        raise kind(f"{server_name(url)}: {str(first).rstrip('.') or 'no answer'}") from None


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Redis]:
    """A client, within which a failure of Redis is raised as `RedisLost`."""
    client = _client(url)
    try:
        with redis_failures(url):
            yield client
    finally:
        with redis_failures(url):
            await client.aclose()


def _check_server(url: str, facts: dict[str, Any]) -> str:
    """Refuse a server that a night cannot use, by its INFO, and return its version."""
    release = str(facts["redis_version"])
    if int(release.partition(".")[0]) < OLDEST_REDIS:
        raise CensusError(f"{server_name(url)} is version {release}; it must be {OLDEST_REDIS} or later")
    if int(facts.get("maxmemory", 0)) and facts.get("maxmemory_policy") != "noeviction":
        raise CensusError(f"{server_name(url)} may evict a queued visit; set its maxmemory-policy to noeviction")
    if facts.get("cluster_enabled"):
        raise CensusError(f"{server_name(url)} is part of a Redis Cluster; it must be a single server")
    return release


async def check_redis(url: str) -> str:
    """Try what a night needs of Redis, and a hosted one may forbid. Returns its version."""
    async with connect(url) as client, asyncio.timeout(ANSWER_SECONDS):
        release = _check_server(url, await client.info())
        await client.function_list()
        await client.publish("tld-census:check", b"")
    return release

"""What passes through Redis: batches to the workers, as streaq tasks in JSON, and their reports back."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

import msgspec
from anyio import CancelScope
from streaq import Worker

from crawler.core.errors import CensusError
from registry.engine.distributed.link import ANSWER_SECONDS, SILENCE_SECONDS, RedisConnection, RedisLost

_VISIT = "visit"
_REPORTS_AT_ONCE = 10_000

# Their failures reach us as exceptions, and are told in one line.
for _library in ("streaq", "coredis"):
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Batch(msgspec.Struct, frozen=True):
    """Domains of one address, for one member."""

    id: int
    member: str
    address: str
    width: int  # Visits at once to the address.
    tries: dict[str, int]  # Each domain, with its tries so far.


class Report(msgspec.Struct, frozen=True):
    member: str
    name: str  # For the log.
    addresses: int  # How many it may have in work.
    leads: bool = False  # It is in the crawl's own process.
    congested: bool = False
    finished: tuple[int, ...] = ()  # Batches whose records are stored.
    counters: dict[str, int] = {}  # Since the last report.


def send_report(link: RedisConnection, shift: str, report: Report) -> None:
    link.send("RPUSH", link.key(shift, "reports"), msgspec.json.encode(report))
    link.send("PEXPIRE", link.key(shift, "reports"), int(10 * SILENCE_SECONDS * 1000))


async def read_reports(link: RedisConnection, shift: str) -> list[Report]:
    texts = await link.ask("LPOP", link.key(shift, "reports"), _REPORTS_AT_ONCE)
    return [msgspec.json.decode(text, type=Report) for text in texts or ()]


class _Queue(Worker[None]):
    """Each member has a stream of its own, which streaq calls a priority."""

    def __init__(self, link: RedisConnection, shift: str, member: str = "", concurrency: int = 1) -> None:
        super().__init__(
            link.url,
            redis_kwargs={"connect_timeout": ANSWER_SECONDS, "max_connections": 16, "decode_components": True},
            queue_name=link.key(shift),
            priorities=[member],
            concurrency=concurrency,
            serializer=partial(json.dumps, default=str),  # A failed task's result is an exception.
            deserializer=json.loads,
        )
        self.shielded: list[asyncio.Task[Any] | None] = []

    async def consumer(self, *arguments: Any, **named: Any) -> None:
        self.shielded.append(asyncio.current_task())
        await super().consumer(*arguments, **named)

    async def renew_idle_timeouts(self, scope: CancelScope) -> None:
        self.shielded.append(asyncio.current_task())
        await super().renew_idle_timeouts(scope)

    async def signal_handler(self, scope: CancelScope) -> None:
        """Signals are the command's. streaq takes them even with `handle_signals=False`."""


@contextmanager
def _failures(link: RedisConnection) -> Iterator[None]:
    try:
        yield
    except* Exception as failures:  # A lost connection shows as coredis's, anyio's or the system's error.
        first: BaseException = failures
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise RedisLost(f"{link.name}: {str(first).rpartition('error: ')[2] or 'no answer'}") from None


async def send_batches(link: RedisConnection, shift: str, outbox: asyncio.Queue[Sequence[Batch]]) -> None:
    """Until cancelled."""
    with _failures(link):
        async with _Queue(link, shift) as queue:
            while True:
                batches = await outbox.get()
                tasks = [queue.enqueue_unsafe(_VISIT, msgspec.to_builtins(b)).start(priority=b.member) for b in batches]
                async with asyncio.timeout(SILENCE_SECONDS):
                    await queue.enqueue_many(tasks)


@asynccontextmanager
async def receiving(
    link: RedisConnection, shift: str, member: str, at_once: int, do: Callable[[Batch], Awaitable[None]]
) -> AsyncIterator[asyncio.Task[None]]:
    """Calls `do` for each batch. The task ends only by failing."""
    queue = _Queue(link, shift, member, at_once)

    @queue.task(name=_VISIT, max_tries=None, ttl=0, silent=True)
    async def visit(batch: dict[str, Any]) -> None:
        await do(msgspec.convert(batch, Batch))

    async def run() -> None:
        with _failures(link), scope:
            await queue.run_async()

    scope = CancelScope()
    task = asyncio.create_task(run())
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        yield task
    finally:
        scope.cancel()
        # streaq shields these from its own scope, and after a failure they can wait for ever for a connection.
        for shielded in filter(None, queue.shielded):
            shielded.cancel()
        await asyncio.wait([task], timeout=ANSWER_SECONDS)
        with suppress(CensusError):  # It may have been made after the shift was forgotten.
            await link.ask("UNLINK", queue.stream_key + member)


async def forget_shift(link: RedisConnection, shift: str) -> None:
    for pattern in (f"{link.key(shift)}:*", f"streaq:{link.key(shift)}:*"):
        cursor = None
        while cursor != "0":
            cursor, keys = await link.ask("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
            if keys:
                await link.ask("UNLINK", *keys)

"""Run a started night until its work is done, its deadline comes, or it is told to stop."""

import asyncio
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from crawler.core.clock import DAY
from crawler.politeness import requestlog
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.finish import finish_night
from registry.engine.night.lanes import Dispatcher
from registry.engine.night.resolving import Resolving
from registry.engine.pipeline import Pipeline
from registry.store import work

POLL_SECONDS = 0.25
RELEASE_SECONDS = 10.0
CLOSING_SECONDS = 45.0  # What the retries get once nothing else is left.
CLOSING_PAUSE = 5.0  # Before each of those, times the tries so far.


async def run_night(
    pipeline: Pipeline, writer: BatchWriter, dispatcher: Dispatcher, show: Callable[[Any], None]
) -> Any:
    """Returns the night's row. It has no `finished_at` if a signal stopped it."""
    pipeline.crawler.answered.update(await writer.read(partial(work.answered_addresses, night=writer.night)))
    for address, domains in (await writer.write(work.recover)).items():
        dispatcher.notice(address, domains)
    resolving = Resolving(pipeline.crawler, writer, dispatcher)
    with stop_signals() as stop:
        watching = _watch(writer, resolving, stop, show)
        ending = await alongside(watching, resolving.run(), dispatcher.run(), writer.keep_flushing())
        await writer.flush()
        if ending:
            counters = pipeline.crawler.counters + pipeline.workers.counters
            await writer.write(lambda connection: finish_night(connection, writer, ending, counters))
            if folder := pipeline.crawler.settings.request_log:
                oldest = max(0, writer.clock() - writer.settings.keep_log_days * DAY)
                requestlog.expire(folder, datetime.fromtimestamp(oldest, UTC).date())
    return await writer.read(partial(work.read_night, night=writer.night))


async def _watch(
    writer: BatchWriter, resolving: Resolving, stop: asyncio.Event, show: Callable[[Any], None]
) -> str | None:
    settings, closing_since, released_at = writer.settings, None, 0.0
    while not stop.is_set():
        night, now = await writer.read(partial(work.read_night, night=writer.night)), writer.clock()
        show(night)
        if night.tried == night.names:
            closing_since = closing_since or now
            if night.done == night.names or now - closing_since > CLOSING_SECONDS:
                return "complete"
        if settings.deadline is not None and now >= settings.deadline:
            return "deadline"
        if night.tried > night.done and (
            closing_since or now - released_at > min(RELEASE_SECONDS, settings.retry_after)
        ):
            sooner = max(0.0, settings.retry_after - CLOSING_PAUSE) if closing_since else 0.0
            released_at = now
            if await writer.write(partial(work.release_retries, now=now, sooner=sooner)):
                resolving.wake()
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), POLL_SECONDS)
    return None


async def alongside(main: Coroutine[Any, Any, str | None], *others: Coroutine[Any, Any, None]) -> str | None:
    """The result of `main`, with the others running until then. The first failure of any is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(other) for other in others]
            result = await main
            for task in tasks:
                task.cancel()
    except BaseExceptionGroup as failures:
        first: BaseException = failures
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__
    return result


@contextmanager
def stop_signals() -> Iterator[asyncio.Event]:
    """An event that Ctrl-C or SIGTERM sets."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    try:
        yield stop
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.remove_signal_handler(number)

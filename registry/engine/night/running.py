"""Run a started night until its work is done, its deadline comes, or it is told to stop."""

import asyncio
import math
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection

from crawler.core.clock import DAY
from crawler.core.settings import CrawlSettings
from crawler.live import LiveCrawler
from crawler.politeness import requestlog
from registry.core.settings import NightSettings
from registry.engine.night.closing import Closing, paused_hosts
from registry.engine.night.finish import finish_night
from registry.engine.night.resolving import Resolving
from registry.engine.pipeline import alongside
from registry.engine.scheduler.dispatcher import Transport
from registry.engine.scheduler.scheduler import Scheduler
from registry.engine.writing.batch_writer import BatchWriter
from registry.store import nights, work

POLL_SECONDS = 0.25
RELEASE_SECONDS = 10.0
CLOSING_PAUSE = 5.0  # Before each retry once nothing else is left, times the tries so far.


async def run_night(
    settings: CrawlSettings, writer: BatchWriter, transport: Transport, show: Callable[[Any], None]
) -> Any:
    """Returns the night's row. It has no `finished_at` if a signal stopped it."""
    # This crawler only resolves. Making it here also checks the settings' files before any process uses them.
    async with LiveCrawler(replace(settings, render=False), _read_nothing) as crawler:
        scheduler = Scheduler(settings, writer, crawler.resolver, crawler.opt_out, transport)
        scheduler.throttle.answered.update(await writer.read(partial(work.answered_addresses, night=writer.night)))
        for address, domains in (await writer.write(work.recover)).items():
            scheduler.notice(address, domains)
        resolving = Resolving(crawler, writer, scheduler)
        with stop_signals() as stop:
            watching = _watch(writer, resolving, scheduler, stop, show)
            ending, blocking = await alongside(watching, resolving.run(), scheduler.run(), writer.keep_flushing())
            if ending:
                await scheduler.settle_dead_addresses()
            await writer.flush()
            if ending:
                counters = crawler.counters + scheduler.dispatcher.counters
                stalled = {address: state.seconds_paused for address, state in scheduler.throttle.ever_paused().items()}

                def finish(connection: Connection) -> None:
                    if blocking:
                        nights.add_trouble(connection, writer.night, "blocking", blocking)
                    finish_night(connection, writer, ending, counters, stalled)

                await writer.write(finish)
                expire_request_logs(settings, writer.settings.keep_log_days, writer.clock())
    return await writer.read(partial(nights.find_night, night=writer.night))


async def _read_nothing(_: object) -> None:
    return None


def expire_request_logs(settings: CrawlSettings, keep_days: int, now: float) -> None:
    if settings.request_log:
        requestlog.expire(settings.request_log, datetime.fromtimestamp(max(0, now - keep_days * DAY), UTC).date())


async def _watch(
    writer: BatchWriter, resolving: Resolving, scheduler: Scheduler, stop: asyncio.Event, show: Callable[[Any], None]
) -> tuple[str | None, str | None]:
    """Release the retries that are due, until the night ends. Returns its ending, and the hosts that still block."""
    settings, released_at = writer.settings, 0.0
    closing = Closing(scheduler, settings.deadline)
    while not stop.is_set():
        night, now = await writer.read(partial(nights.find_night, night=writer.night)), writer.clock()
        show(night)
        scheduler.note_progress(night.names, night.tried)
        if ending := closing.ending(night, now):
            return ending, paused_hosts(scheduler, night, now)
        wait = _retry_wait(settings, closing.has_begun, now)
        if night.tried > night.done and (closing.has_begun or now - released_at > min(RELEASE_SECONDS, wait)):
            released_at = now
            if await writer.write(partial(work.release_retries, now=now, sooner=settings.retry_after - wait)):
                resolving.wake()
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), POLL_SECONDS)
    return None, None


def _retry_wait(settings: NightSettings, is_closing: bool, now: float) -> float:
    """`--retry-after`, shortened so that a name's retries fit into what is left of the night."""
    left = 0.0 if is_closing else (settings.deadline or math.inf) - now
    return min(settings.retry_after, max(CLOSING_PAUSE, left / 4))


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

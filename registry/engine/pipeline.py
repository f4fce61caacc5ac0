"""The crawler joined to the workers: what every command that fetches runs on."""

import asyncio
import gc
import resource
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import uvloop

from crawler.core.clock import stamp
from crawler.core.status import Status
from registry.core.packing import unpack, unpack_details
from registry.core.record import Record
from registry.core.settings import Settings
from registry.core.terminal import warn
from registry.engine.pool import ModelProcess, Workers

if TYPE_CHECKING:
    from crawler.live import LiveCrawler
    from registry.engine.fetching.client import SchedulerClient

T = TypeVar("T")


@dataclass(frozen=True)
class Pipeline:
    crawler: "LiveCrawler"
    workers: Workers

    async def record(self, domain: str) -> Record:
        resolution = await self.crawler.resolve(domain)
        site = await self.crawler.visit(domain, resolution=resolution)
        facts = (await self.crawler.dns_facts(domain, resolution)).as_fields(stamp(time.time()))
        packed = await self.workers.analyse(site)
        now = None if packed.row["status"] == Status.UNSEEN else stamp(time.time())
        taxonomies = {answer.taxonomy: unpack_details(answer.details) for answer in packed.answers} or None
        row = {**packed.row, **facts, "seen_at": now, "read_at": now, "taxonomies": taxonomies}
        return unpack(row, packed.details)


def start_models(settings: Settings) -> ModelProcess:
    return ModelProcess.start(settings.model, settings.crawl.dictionaries)


def start_workers(settings: Settings) -> Workers:
    return Workers(settings.workers, start_models(settings))


@asynccontextmanager
async def live_pipeline(
    settings: Settings,
    *,
    workers: Workers | None = None,
    scheduler: "SchedulerClient | None" = None,
    whole_pages: bool = False,
) -> AsyncIterator[Pipeline]:
    """`whole_pages` is for a caller that reads a visit's pages itself, and not through the workers."""
    workers = workers or start_workers(settings)
    # Imported here, while the workers' models load.
    from crawler.http.client import MemoryLimit
    from crawler.live import LiveCrawler

    async with AsyncExitStack() as stack:
        await stack.enter_async_context(workers)
        on_response = None
        if settings.warc:
            from crawler.warc.writer import WarcWriter

            on_response = stack.enter_context(WarcWriter(settings.warc)).write
        read = workers.read if whole_pages else workers.read_lazily
        memory = MemoryLimit(workers.wait_for_room)
        crawler = LiveCrawler(
            settings.crawl, read, throttle=scheduler, lookups=scheduler, memory=memory, on_response=on_response
        )
        gc.freeze()  # What the imports made is there for good, and need not be searched at each collection.
        yield Pipeline(await stack.enter_async_context(crawler), workers)


def warn_without_contact(settings: Settings) -> None:
    if not settings.crawl.contact:
        warn("no --contact: the sites' owners cannot tell who is crawling them")


def open_file_limit() -> int:
    """Raise the limit on open files as far as we may, and return it."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if hard == resource.RLIM_INFINITY else hard, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


async def alongside(main: Coroutine[Any, Any, T], *others: Coroutine[Any, Any, None]) -> T:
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


def run(main: Coroutine[Any, Any, T]) -> T:
    """Run a command's coroutine on the fast event loop."""
    open_file_limit()
    gc.set_threshold(20_000)
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        return runner.run(main)

"""Do one job: visit the domain, and have the workers analyse what was read."""

import asyncio
import logging
from collections.abc import Callable

import msgspec

from crawler.core.errors import CensusError
from crawler.core.status import Reason
from crawler.dns import Resolution
from registry.engine.night.outcomes import Outcome, unchanged_finding, unvisited
from registry.engine.pipeline import Pipeline
from registry.store.packing import unpack_validators
from registry.store.work import Job

log = logging.getLogger(__name__)

MAX_SLEEPERS = 12
_resolutions = msgspec.msgpack.Decoder(Resolution)


class VisitSlots:
    """The visits that one address has at once. One that obeys a Crawl-delay mostly sleeps, so it gives up its place."""

    def __init__(self, width: int = 1) -> None:
        self.width, self.sleepers = width, 0
        self._free = asyncio.Semaphore(width)

    def widen(self, width: int) -> None:
        while self.width < width:
            self.width += 1
            self._free.release()

    async def visit(self, pipeline: Pipeline, job: Job) -> Outcome:
        asleep = False

        def step_aside() -> None:
            nonlocal asleep
            if not asleep and self.sleepers < MAX_SLEEPERS:
                asleep = True
                self.sleepers += 1
                self._free.release()

        await self._free.acquire()
        try:
            return await _do_job(pipeline, job, step_aside)
        finally:
            self.sleepers -= asleep
            if not asleep:
                self._free.release()


async def _do_job(pipeline: Pipeline, job: Job, on_crawl_delay: Callable[[], None]) -> Outcome:
    # The new model meets the old text first, so that history can tell its changes from the web's.
    reclassified = await pipeline.workers.reanalyse(job.domain, job.outdated_site) if job.outdated_site else None
    previous = None if job.outdated_site and not reclassified else unpack_validators(job.validators)
    resolution = _resolutions.decode(job.resolution) if job.resolution else None
    try:
        site = await pipeline.crawler.visit(
            job.domain,
            resolution=resolution,
            previous=previous,
            on_crawl_delay=on_crawl_delay,
            robots_overdue=job.robots_overdue,
        )
        finding = unchanged_finding(job, site) if site.unchanged else await pipeline.workers.analyse(site)
    except CensusError:
        raise
    except Exception:
        # A fault of ours that one site brings out must not end the night. The night's verdict counts these.
        log.exception("%s was set aside after a fault in tld-census", job.domain)
        return unvisited(job, Reason.SET_ASIDE)
    return Outcome(job, finding, site.unchanged, reclassified, robots_answers=site.robots_answers)

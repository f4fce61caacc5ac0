"""Run a topic's long steps in the background: reading the stored text, and answering for every site."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from crawler.core.errors import CensusError, InputError
from registry.app import cache
from registry.app.database import Database
from registry.review.labels import ConflictError

log = logging.getLogger(__name__)
Progress = Callable[[int], None]


@dataclass
class TopicJob:
    doing: str
    sites: int = 0  # Done so far.
    is_running: bool = True
    problem: str | None = None


class TopicJobs:
    """One job a topic, and one running at a time. A job that the server's stop cuts short can be started again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._tasks: set[asyncio.Task[None]] = set()
        self.latest: dict[str, TopicJob] = {}

    def check_idle(self, topic: str) -> None:
        if (job := self.latest.get(topic)) and job.is_running:
            raise ConflictError(f"{topic} is busy {job.doing}; try again when that is done")

    async def start(self, topic: str, doing: str, work: Callable[[Progress], object]) -> None:
        """Start the job, and wait a moment, which on a small store is enough."""
        self.check_idle(topic)
        job = self.latest[topic] = TopicJob(doing)
        task = asyncio.create_task(self._database.run("job", lambda: self._run(job, work)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.wait([task], timeout=cache.PATIENCE_SECONDS)

    def _run(self, job: TopicJob, work: Callable[[Progress], object]) -> None:
        def progress(sites: int) -> None:
            job.sites = sites
            if self._database.is_closing:
                raise InputError("the app was stopped")

        try:
            work(progress)
        except InputError as error:
            job.problem = str(error)
        except Exception as error:
            log.error("a topic's job failed: %s", error, exc_info=not isinstance(error, CensusError))
            job.problem = "it stopped before its end, for a cause that the server's log gives; try again"
        finally:
            job.is_running = False

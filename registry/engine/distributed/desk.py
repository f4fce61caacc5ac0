"""A member's batches: read their jobs, visit them, and store the outcomes, with one transaction a tick."""

import asyncio
from collections.abc import Sequence
from functools import partial
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from registry.engine.distributed import roster
from registry.engine.distributed.link import RedisLost
from registry.engine.distributed.tasks import Batch
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.outcomes import Outcome, save_outcomes
from registry.engine.night.visiting import VisitSlots
from registry.engine.pipeline import Pipeline
from registry.store.work import Job

TICK_SECONDS = 0.1


class Desk:
    def __init__(self, pipeline: Pipeline, writer: BatchWriter, member: str) -> None:
        self._pipeline, self._writer, self._member = pipeline, writer, member
        self._open: dict[int, asyncio.Event] = {}
        self._arrived: list[Batch] = []
        self._outcomes: list[Outcome] = []
        self._visited: list[int] = []
        self._finished: list[int] = []
        self._delivered: set[str] = set()  # Only the ledger's thread touches it.
        self._places: WeakValueDictionary[str, VisitSlots] = WeakValueDictionary()
        self.stored = 0

    async def do(self, batch: Batch) -> None:
        """Returns when the batch is stored. The queue may deliver a batch twice."""
        if batch.id not in self._open:
            self._open[batch.id] = asyncio.Event()
            self._arrived.append(batch)
        await self._open[batch.id].wait()

    def take_finished(self) -> tuple[int, ...]:
        finished, self._finished = self._finished, []
        return tuple(finished)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as visits:
            while True:
                await asyncio.sleep(TICK_SECONDS)
                arrived, outcomes, visited = self._arrived, self._outcomes, self._visited
                if not (arrived or outcomes or visited):
                    continue
                self._arrived, self._outcomes, self._visited = [], [], []
                jobs = await asyncio.shield(self._writer.write(partial(self._exchange, outcomes, arrived)))
                if jobs is None:
                    raise RedisLost("the night has given this worker up")
                self._finished += visited
                for number in visited:
                    self._open.pop(number).set()
                for batch in arrived:
                    visits.create_task(
                        self._visit_all(batch, [jobs[key] for key in batch.tries.items() if key in jobs])
                    )

    async def close(self) -> None:
        """After `run`: store what is done, and leave with no blame on the rest."""

        def leave(connection: Connection) -> None:
            if self._exchange(self._outcomes, (), connection) is not None:
                roster.count_deliveries(connection, self._delivered, -1)
                roster.strike_off(connection, self._member)

        await asyncio.shield(self._writer.write(leave))

    def _exchange(
        self, outcomes: Sequence[Outcome], arrived: Sequence[Batch], connection: Connection
    ) -> dict[tuple[str, int], Job] | None:
        writer, domains = self._writer, [domain for batch in arrived for domain in batch.tries]
        if not roster.is_member(connection, self._member):
            return None
        jobs = {(job.domain, job.tries): job for job in writer.jobs_of(connection, domains)} if domains else {}
        jobs = {key: jobs[key] for batch in arrived for key in batch.tries.items() if key in jobs}
        begun, ended = [domain for domain, _ in jobs], [outcome.job.domain for outcome in outcomes]
        roster.count_deliveries(connection, begun, +1)
        roster.count_deliveries(connection, ended, -1)
        if outcomes:  # Last, since it locks the night's row, which every worker needs.
            save_outcomes(connection, outcomes, writer.night, writer.settings, writer.clock())
        self._delivered = self._delivered.union(begun).difference(ended)
        self.stored += len(outcomes)
        return jobs

    async def _visit_all(self, batch: Batch, jobs: Sequence[Job]) -> None:
        places = self._places.setdefault(batch.address, VisitSlots())
        places.widen(batch.width)
        async with asyncio.TaskGroup() as visits:
            for job in jobs:
                visits.create_task(self._visit(places, job))
        self._visited.append(batch.id)

    async def _visit(self, places: VisitSlots, job: Job) -> None:
        outcome = await places.visit(self._pipeline, job)  # Apart, since the list is swapped meanwhile.
        self._outcomes.append(outcome)

"""The scheduler's state of one visit, from when it is offered until a fetch process finishes it."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

from registry.core.job import Job
from registry.engine.transport.messages import VisitResult


@dataclass(eq=False, slots=True)
class Visit:
    number: int  # Visits that began earlier have lower ones, and go first at an address.
    job: Job
    addresses: tuple[str, ...]  # The domain's own.
    home_only: bool
    step_aside: Callable[["Visit"], None]  # Frees its place in its queue, since it will mostly wait.
    result: asyncio.Future[VisitResult] = field(default_factory=lambda: asyncio.get_running_loop().create_future())
    claim: asyncio.Lock = field(default_factory=asyncio.Lock)  # Held by the fetch process that is making it.
    held: ExitStack = field(default_factory=ExitStack)  # Frees the locks taken for that process.
    is_away: bool = False  # It has stepped aside.
    requests: int = 0  # At its own addresses.
    was_answered: bool = False  # By any address.
    delayed_host: str | None = None  # Whose Crawl-delay it obeys. No other visit reads that host meanwhile.
    deaths: int = 0  # Of the processes that had it.

    async def hold(self, lock: asyncio.Lock | asyncio.Semaphore) -> None:
        """Take a lock until the visit ends, or its fetch process does."""
        await lock.acquire()
        self.held.callback(lambda: lock.release())

"""A worker between shifts: before the night, while `crawl` is restarted, or while Redis is away."""

import asyncio
import logging
import time

from sqlalchemy import inspect, select

from crawler.core.clock import stamp
from crawler.core.errors import CensusError, InputError
from registry.engine.distributed import optouts, roster
from registry.engine.distributed.link import SILENCE_SECONDS, RedisLost, connect
from registry.engine.distributed.roster import Shift
from registry.store import Store
from registry.store.tables.nights import nights

log = logging.getLogger(__name__)

POLL_SECONDS, IDLE_POLL_SECONDS = 0.3, 2.0
STRANGE_SECONDS = 3 * SILENCE_SECONDS  # By then a crawl has opened a new shift on a Redis that was restarted.


class Waiting:
    def __init__(self, store: Store, url: str, opt_outs: optouts.Copy, *, patience: float, started: float) -> None:
        self._store, self._url, self._opt_outs = store, url, opt_outs
        self._patience, self._started = patience, stamp(started)
        self._night: int | None = None

    async def next_shift(self) -> Shift | None:
        """None once the night has ended. The opt-outs are up to date when this returns."""
        began, said = time.monotonic(), set[str]()
        strange_since: float | None = None
        while True:
            shift, has_ended = await asyncio.to_thread(self._look)
            if has_ended:
                return None
            obstacle = f"no night with --redis is running on {self._store.name}"
            try:
                async with connect(self._url) as link:
                    if shift and shift.redis != link.life:
                        strange_since = strange_since or time.monotonic()
                        obstacle = f"night {shift.night} does not use {link.name}"
                        if time.monotonic() - strange_since > STRANGE_SECONDS:
                            raise InputError(obstacle)
                    elif (
                        shift
                        and all((await link.look_for([shift.id]))[0])
                        and await self._opt_outs.update(link, shift.id)
                    ):
                        self._night = shift.night
                        return shift
            except RedisLost as error:
                obstacle, strange_since = str(error), None
            waited = time.monotonic() - began
            if waited > self._patience:
                raise CensusError(f"{obstacle}; gave up after {self._patience:g} s (--wait)")
            # A shift ends a moment before its night does, and that is no news.
            if obstacle not in said and (self._night is None or waited > 10 * POLL_SECONDS):
                said.add(obstacle)
                log.info("waiting: %s", obstacle)
            await asyncio.sleep(POLL_SECONDS if waited < 60 else IDLE_POLL_SECONDS)

    def _look(self) -> tuple[Shift | None, bool]:
        """The open shift, and whether our night is over. A worker neither makes nor migrates a store."""
        if not self._store.is_current():
            if self._store.night_is_running() and self._is_older():
                raise InputError(f"this worker is refused: the night on {self._store.name} has an older release")
            return None, False
        with self._store.read() as connection:
            shift = roster.read_shift(connection)
            ended = select(nights.c.id).where(nights.c.ending != "abandoned").limit(1)
            # A short night may be over before this worker has loaded its models.
            ours = nights.c.id >= self._night if self._night else nights.c.finished_at > self._started
            has_ended = bool(connection.scalar(ended.where(ours)))
        return shift if shift and self._store.night_is_running() else None, has_ended

    def _is_older(self) -> bool:
        with self._store.read() as connection:
            return inspect(connection).has_table(nights.name) and not self._store.is_current()

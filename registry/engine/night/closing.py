"""Decide when a night is over."""

import asyncio
from typing import Any

from crawler.core.clock import seconds_of
from crawler.politeness.throttle import Address
from registry.engine.night.health import FEWEST, HOST_SHARE, list_hosts
from registry.engine.scheduler.scheduler import Scheduler

CLOSING_SECONDS = 45.0  # What the retries and probes get once nothing else is left.
QUIET_SECONDS = 5.0  # With no request but to paused addresses. The retries are then made sooner.
LONGEST_GAP = 65.0  # Between two requests of a visit that obeys a Crawl-delay.
# How long a night without a deadline waits for paused addresses alone.
PATIENCE_SECONDS, PATIENCE_WITH_A_TIME = 130.0, 3600.0


class Closing:
    """A night is complete when every name has had its tries. It also ends once waiting can gain nothing."""

    def __init__(self, scheduler: Scheduler, deadline: float | None) -> None:
        self.has_begun = False  # Only retries and stalled addresses are left.
        self._scheduler, self._deadline = scheduler, deadline
        self._all_tried_at: float | None = None
        self._progress, self._progress_at = -1, 0.0

    def ending(self, night: Any, now: float) -> str | None:
        """`complete`, `deadline` if names are left, or None to go on."""
        dead, is_late = self._scheduler.dead, self._deadline is not None and now >= self._deadline
        all_tried = night.names - night.tried <= dead.untried
        self._all_tried_at = (self._all_tried_at or now) if all_tried else None
        quiet = self._seconds_quiet(night, now)
        self.has_begun = all_tried or quiet > QUIET_SECONDS
        all_done = night.names - night.done <= dead.names and dead.are_probed
        is_over = all_done or (self._all_tried_at is not None and now - self._all_tried_at > CLOSING_SECONDS)
        if is_over and not self._scheduler.is_deepening:
            return "complete"
        if is_late or self._waits_in_vain(quiet, now):
            return "complete" if is_over else "deadline"
        return None

    def _seconds_quiet(self, night: Any, now: float) -> float:
        """How long nothing has happened, apart from tries at stalled addresses."""
        if (progress := night.tried - self._scheduler.tries_while_stalled) > self._progress:
            self._progress, self._progress_at = progress, now
        return min(now - self._progress_at, self._scheduler.throttle.seconds_quiet())

    def _waits_in_vain(self, quiet: float, now: float) -> bool:
        if quiet <= LONGEST_GAP or not (paused := _awaited(self._scheduler).values()):
            return False
        if self._deadline is not None:
            return all(now + _seconds_left(state) >= self._deadline for state in paused)
        timed = [state for state in paused if state.run and state.run.is_timed]
        return quiet > PATIENCE_SECONDS and all(quiet + _seconds_left(state) > PATIENCE_WITH_A_TIME for state in timed)


def paused_hosts(scheduler: Scheduler, night: Any, now: float) -> str | None:
    """Describe the hosts that are still paused at the night's end, and have cost it over half of its time there."""
    seconds, fewest = now - seconds_of(night.started_at), max(FEWEST, HOST_SHARE * night.names)
    hosts = [
        f"{address} ({left:,} names left)"
        for address, state in _awaited(scheduler).items()
        if state.seconds_paused > seconds / 2 and (left := scheduler.names_at(address)) >= fewest
    ]
    return f"hosts that kept us waiting until the night ended: {list_hosts(hosts)}" if hosts else None


def _awaited(scheduler: Scheduler) -> dict[str, Address]:
    """The paused addresses that visits are waiting for."""
    return {
        address: state for address, state in scheduler.throttle.ever_paused().items() if state.is_paused and state.load
    }


def _seconds_left(state: Address) -> float:
    return max(0.0, state.paused_until - asyncio.get_running_loop().time())

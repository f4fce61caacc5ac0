"""Hold back the names of an address that answers nobody, and probe it now and then with one of them."""

import asyncio
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from crawler.core.status import Reason
from crawler.politeness.throttle import AddressThrottle
from registry.core.job import Job
from registry.engine.scheduler.visit import Visit

ENOUGH_PROBES = 2  # A night with nothing else to do waits for this many.


@dataclass
class _Held:
    jobs: deque[Job] = field(default_factory=deque)
    probe: Job | None = None  # On its way.
    failed_probes: int = 0


class DeadAddresses:
    """A held name is not asked for, and spends no try. It is visited if its address comes back."""

    def __init__(self, throttle: AddressThrottle) -> None:
        self._throttle = throttle
        self._held: dict[str, _Held] = {}
        self._served_elsewhere: set[str] = set()  # Dead addresses whose names have answered at another, as by IPv6.
        self.names = self.untried = 0  # Held, or on their way as probes.

    @property
    def are_probed(self) -> bool:
        return all(held.failed_probes >= ENOUGH_PROBES or not (held.jobs or held.probe) for held in self._held.values())

    def holds(self, job: Job, addresses: tuple[str, ...]) -> bool:
        """Hold a job if all of its domain's addresses are dead, and say whether it was."""
        if job.address in self._served_elsewhere or not all(self._throttle.state_of(a).is_dead for a in addresses):
            return False
        held = self._held.setdefault(job.address, _Held())
        if held.probe and held.probe.domain == job.domain:
            return False
        held.jobs.append(replace(job, validators=None, outdated_site=None) if job.outdated_site else job)
        self._count(job, 1)
        return True

    def note(self, visit: Visit) -> None:
        """Learn from a visit that has ended."""
        if (held := self._held.get(visit.job.address)) is None:
            return
        if held.probe and held.probe.domain == visit.job.domain:
            self._count(held.probe, -1)
            held.probe = None
            held.failed_probes += visit.requests > 0
            if visit.was_answered:
                self._served_elsewhere.add(visit.job.address)

    def release(self) -> Iterator[Job]:
        """The jobs to be visited now: a probe for each address that is due one, and all of one that is back."""
        now = asyncio.get_running_loop().time()
        for address, held in list(self._held.items()):
            state = self._throttle.state_of(address)
            if address in self._served_elsewhere or not state.is_dead:
                while held.jobs:
                    self._count(job := held.jobs.popleft(), -1)
                    yield job
            elif held.jobs and not held.probe and state.next_probe <= now:
                held.probe = held.jobs.popleft()
                yield held.probe

    def give_up(self) -> Iterator[tuple[Job, Reason]]:
        """Each name whose address stayed dead when it was probed, with what that address did."""
        for address, held in self._held.items():
            state = self._throttle.state_of(address)
            if held.failed_probes and state.is_dead and address not in self._served_elsewhere:
                reasons = [self._throttle.failure_of(address, port) for port in state.ports]
                # A refusal means "no site" only where both ports give it.
                reason = min(reasons, key=lambda reason: (reason is Reason.REFUSED, reason is not Reason.TIMEOUT))
                yield from ((job, reason) for job in (*held.jobs, *filter(None, [held.probe])))

    def _count(self, job: Job, step: int) -> None:
        self.names += step
        self.untried += step * (job.tries == 0)

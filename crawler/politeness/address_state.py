"""Whether an address is working, paused or dead. This is policy alone: the throttle does the waiting."""

import math
from dataclasses import dataclass, field

from crawler.core.status import Reason
from crawler.politeness.slots import AddressSignal, Feedback

FIRST_PAUSE, MAX_PAUSE = 2.0, 300.0  # Where the host names no time. Each pause in a row doubles.
MAX_RETRY_AFTER = 86_400.0
# One site may name a long time for itself alone. A neighbour is asked after a shorter one, to learn whose it is.
TRUSTED_RETRY_AFTER, CHECK_AFTER = 120.0, 60.0
FEWEST_SITES = 3  # That must refuse us, or fail, in a row before the address is blamed.
FALSE_ALARMS = 0.01  # The accepted chance that a run is only the sites' own refusals.
PATIENT_PAUSES = 5  # After these, refusals that no other site can put to the test are taken as answers.
SLOWED_DELAY = 1.0  # Added to the delay after a pause. It wears off as the address answers.
FIRST_PROBE, MAX_PROBE = 5.0, 300.0  # Between two requests to a dead port. Each failure doubles it.
MAX_OUTAGE_PAUSE = 60.0  # The same, for a port that has answered tonight.


@dataclass(slots=True)
class RefusalRun:
    """Refusals in a row, with no page served between them."""

    sites: set[str] = field(default_factory=set)
    pauses: int = 0
    is_limit: bool = False  # The host said so, by 429 or 430.
    is_timed: bool = False  # It said for how long.
    is_news: bool = False  # The address served pages tonight, or one of these sites worked on its last night.

    @property
    def is_believed(self) -> bool:
        """Whether these sites refuse everybody: nothing here is known to have worked, and waiting was no help."""
        return self.pauses > PATIENT_PAUSES and not (self.is_limit or self.is_news)


@dataclass(slots=True)
class PortFailures:
    """Requests in a row that one port left unanswered."""

    reason: Reason
    sites: set[str] = field(default_factory=set)
    interval: float = 0.0
    next_probe: float = 0.0

    @property
    def is_dead(self) -> bool:
        return len(self.sites) >= FEWEST_SITES


class AddressState:
    """Times are seconds on one monotonic clock, which the caller reads."""

    def __init__(self) -> None:
        self.paused_until = self.extra_delay = self.seconds_paused = 0.0
        self.run: RefusalRun | None = None
        self.ports: dict[int, PortFailures] = {}
        self.open_ports: set[int] = set()  # Those that have answered. If one fails later, the address is paused.
        self.sites_paused_until: dict[str, float] = {}
        self.sites_served = 0
        self._last_served = ""
        # Sites that refused us, and have served nothing since the address did. Another refusal is their own.
        self.refusing: set[str] = set()

    @property
    def is_paused(self) -> bool:
        """Whether the address has been paused, and has served no page since."""
        if self.run and self.run.pauses and not self.run.is_believed:
            return True
        return bool(self.ports) and any(self.ports[port].is_dead for port in self.open_ports & self.ports.keys())

    @property
    def is_dead(self) -> bool:
        """Whether neither of its web ports has ever answered, for several sites in a row."""
        return not self.open_ports and sum(failures.is_dead for failures in self.ports.values()) >= 2

    @property
    def next_probe(self) -> float:
        """When every dead port may be asked again."""
        return max((failures.next_probe for failures in self.ports.values() if failures.is_dead), default=0.0)

    def note(self, site: str, port: int, feedback: Feedback, now: float, *, worked_before: bool = False) -> None:
        signal = feedback.signal
        if signal is AddressSignal.NONE:
            return
        if feedback.failure:
            self._note_failure(site, port, feedback.failure, now)
            return
        self.ports.pop(port, None)
        self.open_ports.add(port)
        if feedback.retry_after:
            self.sites_paused_until[site] = now + min(feedback.retry_after, MAX_RETRY_AFTER)
        if signal is AddressSignal.PAGE:
            self._note_page(site)
        elif signal is not AddressSignal.REPLY and site not in self.refusing:
            self._note_refusal(site, feedback, now, worked_before)

    def dead_for(self, port: int, now: float) -> float:
        """Seconds until a dead port is probed again. 0 if it may be asked."""
        failures = self.ports.get(port)
        is_dead = failures and failures.is_dead and port not in self.open_ports
        return max(0.0, failures.next_probe - now) if failures and is_dead else 0.0

    def _note_page(self, site: str) -> None:
        if self.run:
            self.refusing |= self.run.sites
            self.run = None
        self.refusing.discard(site)
        self.sites_served += site != self._last_served
        self._last_served = site
        self.extra_delay = self.extra_delay * 0.8 if self.extra_delay > 0.05 else 0.0

    def _note_failure(self, site: str, port: int, reason: Reason, now: float) -> None:
        failures = self.ports.setdefault(port, PortFailures(reason))
        failures.interval = min(MAX_PROBE, 2 * failures.interval) if failures.is_dead else FIRST_PROBE
        failures.reason, failures.next_probe = reason, now + failures.interval
        if not failures.is_dead:
            failures.sites.add(site)
        if failures.is_dead and port in self.open_ports:
            self._pause(min(failures.interval, MAX_OUTAGE_PAUSE), now)

    def _note_refusal(self, site: str, feedback: Feedback, now: float, worked_before: bool) -> None:
        run = self.run = self.run or RefusalRun()
        run.sites.add(site)
        run.is_limit |= feedback.signal is AddressSignal.LIMIT
        run.is_news |= worked_before or self.sites_served > 0
        if run.is_believed or now < self.paused_until:
            return
        if not run.is_limit and len(run.sites) < self._telling_run():
            return
        asked = min(feedback.retry_after, MAX_RETRY_AFTER)
        if asked > TRUSTED_RETRY_AFTER and run.is_limit and len(run.sites) == 1:
            asked = CHECK_AFTER
        elif asked > TRUSTED_RETRY_AFTER and not run.is_limit and run.pauses < 2:
            asked = 0.0  # A few maintenance pages can follow each other by chance.
        run.pauses += 1
        run.is_timed = asked > 0
        if not run.is_believed:
            self._pause(max(asked, min(MAX_PAUSE, FIRST_PAUSE * 2 ** min(run.pauses - 1, 20))), now)
            self.extra_delay = SLOWED_DELAY

    def _pause(self, seconds: float, now: float) -> None:
        self.paused_until = max(self.paused_until, now + seconds)
        self.seconds_paused += seconds

    def _telling_run(self) -> int:
        """How many sites in a row must refuse us. A host where many always do needs a longer run."""
        share = (len(self.refusing) + 1) / (len(self.refusing) + self.sites_served + 5)
        return max(FEWEST_SITES, math.ceil(math.log(FALSE_ALARMS) / math.log(share)))

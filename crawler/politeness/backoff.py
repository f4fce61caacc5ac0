"""How fast an address may be asked. This is policy alone: a `Throttle` does the waiting."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache
from ipaddress import ip_address, ip_network

from crawler.core.settings import CrawlSettings
from crawler.core.web import Response

MAX_WAIT = 30.0  # Seconds of Retry-After or Crawl-delay that are waited out. Past them a site is left for tonight.
FIRST_HOLD = 2.0  # After a 429. It doubles with each one in a row.
MAX_STRIKES = 5
MAX_HOLDS = 60.0  # Seconds, for the 429s of one row together.
LONG_HOLD = 600.0  # Once either is reached.
SLOWED_DELAY = 1.0  # Added to the delay after a hold. It wears off as the address answers.


@dataclass(frozen=True, slots=True)
class Pace:
    delay: float  # Between the end of a request and the start of the next in its lane.
    lanes: int  # Requests at once.
    neighbourhood: str  # The address's /24 or /48.
    neighbour_gap: float  # Between the starts of two requests to the neighbourhood.
    total_gap: float  # Between the starts of any two requests.


def paces(settings: CrawlSettings) -> Callable[[str], Pace]:
    """A function from an address to its pace. Of two agreements, the narrower network's holds."""
    agreements = sorted(settings.agreements, key=lambda agreement: -agreement.network.prefixlen)
    total_gap = 1 / settings.max_rate if settings.max_rate else 0.0

    @lru_cache(maxsize=8192)
    def pace(address: str) -> Pace:
        ip = ip_address(address)
        agreed = next((agreement for agreement in agreements if ip in agreement.network), None)
        delay, lanes = (agreed.delay, agreed.parallel) if agreed else (settings.delay, 1)
        neighbourhood = ip_network((ip, 24 if ip.version == 4 else 48), strict=False)
        return Pace(delay, lanes, str(neighbourhood), settings.neighbour_share * delay / lanes, total_gap)

    return pace


def _timestamp(date: str | None) -> float | None:
    try:
        moment = parsedate_to_datetime(date or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def retry_after(response: Response, now: float) -> float:
    """The seconds that a response asks us to stay away. A date is read against the server's own clock."""
    value = response.header("retry-after") if response.status >= 300 else None
    if not value:
        return 0.0
    if value.isascii() and value.replace(".", "", 1).isdecimal():
        return float(value)
    until = _timestamp(value)
    return max(0.0, until - (_timestamp(response.header("date")) or now)) if until else 0.0


class Slowdowns:
    """Remembers the addresses that asked for less."""

    def __init__(self) -> None:
        self._holds_in_a_row: dict[str, list[float]] = {}
        self._extra_delays: dict[str, float] = {}

    def hold(self, address: str, status: int, asked: float) -> float:
        """Take note of an answer, and say for how long the whole address must now be left alone."""
        seconds = min(asked, MAX_WAIT)
        if status == 429:
            row = self._holds_in_a_row.setdefault(address, [])
            if len(row) < MAX_STRIKES:
                row.append(max(seconds, FIRST_HOLD * 2 ** len(row)))
            seconds = row[-1] if len(row) < MAX_STRIKES and sum(row) < MAX_HOLDS else LONG_HOLD
        else:
            self._holds_in_a_row.pop(address, None)
        if seconds:
            self._extra_delays[address] = SLOWED_DELAY
        elif (extra := self._extra_delays.pop(address, 0.0)) > 0.05:
            self._extra_delays[address] = extra * 0.8
        return seconds

    def extra_delay(self, address: str) -> float:
        return self._extra_delays.get(address, 0.0)

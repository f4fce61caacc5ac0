"""How fast an address may be asked, by the settings and any agreement with its owner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address, ip_network

from crawler.core.settings import CrawlSettings


@dataclass(frozen=True, slots=True)
class Pace:
    delay: float  # Between the end of a request and the start of the next in its slot.
    slots: int  # Requests at once.
    neighbourhood: str  # The address's /24 or /48.
    neighbour_gap: float  # Between the starts of two requests to the neighbourhood.
    total_gap: float  # Between the starts of any two requests.


def paces(settings: CrawlSettings) -> Callable[[str], Pace]:
    """A function from an address to its pace. Of two agreements, the narrower network's holds."""
    agreements = sorted(settings.agreements, key=lambda agreement: -agreement.network.prefixlen)
    total_gap = 1 / settings.max_rate if settings.max_rate else 0.0

    @lru_cache(maxsize=8192)
    def pace(address: str) -> Pace:
        agreed = next((agreement for agreement in agreements if ip_address(address) in agreement.network), None)
        delay, slots = (agreed.delay, agreed.parallel) if agreed else (settings.delay, 1)
        return Pace(delay, slots, _neighbourhood(address), settings.neighbour_share * delay / slots, total_gap)

    return pace


def _neighbourhood(address: str) -> str:
    return str(ip_network((address, 48), strict=False)) if ":" in address else f"{address.rpartition('.')[0]}.0/24"

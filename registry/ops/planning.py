"""Project a night's hours, busiest addresses and disk from a resolved sample. No site is contacted."""

import asyncio
import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.core.settings import CrawlSettings
from crawler.core.status import Status
from crawler.core.web import Response
from crawler.dns import Resolution
from crawler.live import LiveCrawler
from crawler.politeness.pace import paces
from registry.core.settings import Settings
from registry.engine.night import staging
from registry.engine.scheduler.depth import REQUESTS_A_HOME_PAGE, REQUESTS_A_SITE
from registry.store import Store, listing

QUERIES_A_NAME = 9  # On a first night. Later ones take about four, since mail and DNSSEC are read once a week.
# Measured on the test web. See docs/speed.md.
WORKER_SECONDS_A_REQUEST = 0.005  # Over HTTPS, to fetch, parse and classify.
SCHEDULER_SECONDS_A_REQUEST = 0.0005  # In the one process that resolves, schedules and stores.
STORED_BYTES_A_SITE = 28_000  # Of ten pages, with its search index and profile.
STORED_BYTES_A_NAME = 750
LOGGED_BYTES_A_REQUEST = 185
FEWEST_HITS = 3  # An address met less often in a sample may as well hold one domain.
SHOWN = 15


@dataclass(frozen=True)
class Busy:
    address: str
    domains: int
    margin: int  # Of `domains`, at 95%.
    hours: float
    nights: int  # To read each of its sites in full.
    home_page_nights: int  # To read each home page, which comes first.


@dataclass(frozen=True)
class NightPlan:
    names: int
    sampled: int
    with_address: int
    could_not_tell: int
    requests: int
    hours: dict[str, float]  # What each limit alone would allow. The night takes the longest.
    busiest: list[Busy]
    store_gb: float
    request_log_gb: float  # A night.


def sample_of(selection: staging.ListSelection) -> tuple[int, list[str]]:
    """How many distinct names the list has, and the same sample that `crawl --sample` would take."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Store.open(Path(folder, "plan.db"), create=True) as store,
        store.write() as connection,
    ):
        return staging.stage(connection, selection).listed, listing.staged_domains(connection)


async def resolve_all(settings: CrawlSettings, domains: Sequence[str]) -> list[Resolution]:
    async def read_nothing(_: Response) -> None:
        return None

    async with LiveCrawler(settings, read_nothing) as crawler:
        return await asyncio.gather(*map(crawler.resolve, domains))


def project(
    names: int, sample: Sequence[Resolution], settings: Settings, *, at_once: int, request_seconds: float, hours: float
) -> NightPlan:
    scale, pace = names / len(sample), paces(settings.crawl)
    hits = Counter(resolution.address for resolution in sample if resolution.address)
    requests = hits.total() * scale * REQUESTS_A_SITE

    def hours_for(count: int, seconds_a_request: float) -> float:
        return count * scale * REQUESTS_A_SITE * seconds_a_request / 3600

    spread = Counter[str]()  # A name's visit may go to any of its addresses.
    for resolution in sample:
        spread[resolution.address or ""] += len(resolution.addresses)
    busiest, networks = [], Counter[tuple[str, float]]()
    for address, count in sorted(hits.items()):
        networks[pace(address).neighbourhood, pace(address).neighbour_gap] += count
        if count >= FEWEST_HITS or scale == 1:
            needed = (
                hours_for(count, (request_seconds + pace(address).delay) / pace(address).slots)
                * count
                / spread[address]
            )
            nights = [math.ceil(needed * share / hours) for share in (1, REQUESTS_A_HOME_PAGE / REQUESTS_A_SITE)]
            margin = 1.96 * scale * math.sqrt(count * (1 - count / len(sample)) * (1 - 1 / scale))
            busiest.append(Busy(address, round(count * scale), round(margin), needed, *nights))
    busiest.sort(key=lambda busy: -busy.hours)
    crowded = (hours_for(count, gap) for (_, gap), count in networks.items() if count >= FEWEST_HITS)
    limits = {
        "the busiest address": busiest[0].hours if busiest else 0.0,
        "the busiest /24 or /48": max(crowded, default=0.0),
        "--addresses": requests * (request_seconds + settings.crawl.delay) / at_once / 3600,
        "--workers": requests * WORKER_SECONDS_A_REQUEST / settings.workers / 3600,
        "the scheduler's process": requests * SCHEDULER_SECONDS_A_REQUEST / 3600,
        "--dns-rate": names * QUERIES_A_NAME / settings.crawl.dns_rate / 3600,
        "--max-rate": requests / (settings.crawl.max_rate or math.inf) / 3600,
    }
    return NightPlan(
        names=names,
        sampled=len(sample),
        with_address=round(hits.total() * scale),
        could_not_tell=round(scale * sum(r.reason is not None and r.reason.status is Status.UNSEEN for r in sample)),
        requests=round(requests),
        hours=dict(sorted(((k, v) for k, v in limits.items() if v), key=lambda limit: -limit[1])),
        busiest=[busy for place, busy in enumerate(busiest) if place < SHOWN or busy.nights > 1],
        store_gb=(names * STORED_BYTES_A_NAME + hits.total() * scale * STORED_BYTES_A_SITE) / 1e9,
        request_log_gb=requests * LOGGED_BYTES_A_REQUEST / 1e9,
    )


def text_lines(plan: NightPlan, hours: float) -> Iterator[str]:
    yield f"A projection for {plan.names:,} names, from {plan.sampled:,} resolved."
    yield f"About {plan.with_address:,} have an address, and so take up to {plan.requests:,} requests."
    if plan.could_not_tell:
        yield f"About {plan.could_not_tell:,} more could not be resolved or may not be contacted, and are left out."
    limit, longest = next(iter(plan.hours.items()))
    yield f"\nA first night takes up to {_span(longest)}, set by {limit}. Each limit alone:"
    yield from (f"  {name:<24}{_span(needed):>12}" for name, needed in plan.hours.items())
    if plan.busiest:
        yield f"\n  {'Busiest addresses':<24}{'domains':>18}{'time':>12}  {hours:g}-hour nights: home pages, whole"
        for busy in plan.busiest:
            domains = f"{busy.domains:,}" + (f" ± {busy.margin:,}" if busy.margin else "")
            yield f"  {busy.address:<24}{domains:>18}{_span(busy.hours):>12}  {busy.home_page_nights}, {busy.nights}"
    yield f"\nDisk: up to {_size(plan.store_gb)} of store, and {_size(plan.request_log_gb)} of request log a night."


def _span(hours: float) -> str:
    return f"{hours:.1f} hours" if hours >= 1 else f"{math.ceil(hours * 60)} min"


def _size(gigabytes: float) -> str:
    return f"{gigabytes:.1f} GB" if gigabytes >= 1 else f"{math.ceil(gigabytes * 1000)} MB"

"""Visit each domain in a set of WARC files, by the same steps as a night."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection

from crawler.core.clock import stamp
from crawler.core.site import Site
from crawler.core.status import Reason, Status
from crawler.core.urls import host_of, target_of
from crawler.core.web import Reader
from crawler.visit import VisitRules, visit
from crawler.warc.index import WarcIndex
from crawler.warc.web import ArchiveWeb
from registry.core.packing import PackedRecord
from registry.core.settings import Settings
from registry.engine import pipeline
from registry.store import Store
from registry.store.saving import read_archived_visits, save_archived

MAX_DATES_TRIED = 3
MIN_WORDS = 10
ONE_VISIT_SECONDS = 600
_VISITS_A_WORKER, _SAVED_AT_ONCE = 4, 200


async def visit_archived(
    domain: str, latest: int, index: WarcIndex, read: Reader, rules: VisitRules
) -> tuple[Site, int]:
    """The site at the latest capture of its home page that tells what it was, and the time of that capture."""
    first, before = None, latest + 1
    for _ in range(MAX_DATES_TRIED):
        if (home := index.latest(domain, before)) is None:
            break
        before = home.time - ONE_VISIT_SECONDS
        web, starts = ArchiveWeb(index, home.time), sorted(index.spellings(domain, before, home.time), key=_live_order)
        site = await visit(domain, web, read, rules, start_urls=starts)
        if web.missed and _shows_nothing(site):  # The site may be behind what is missing.
            site = Site(domain, Reason.NOT_ARCHIVED)
        if site.status is not Status.UNSEEN:
            return replace(site, validators=None), home.time
        first = first or (site, home.time)
    return first or (Site(domain, Reason.NOT_ARCHIVED), latest)


def _shows_nothing(site: Site) -> bool:
    if site.reason is Reason.READ:
        return sum(page.words for page in site.pages) < MIN_WORDS
    return site.reason in (Reason.NO_HOME_PAGE, Reason.BLANK)


def _live_order(url: str) -> tuple[bool, bool, bool, str]:
    return target_of(url) != "/", host_of(url).startswith("www."), url.startswith("http:"), url


def replay(store: Store, index: WarcIndex, wanted: Callable[[str], bool], settings: Settings, at: str) -> Counter[str]:
    """Store a record for each wanted domain, and count them."""
    domains = (pair for pair in index.domains() if wanted(pair[0]))
    return pipeline.run(_replay(store, index, domains, settings, at))


async def _replay(
    store: Store, index: WarcIndex, domains: Iterator[tuple[str, int]], settings: Settings, at: str
) -> Counter[str]:
    rules, counts = VisitRules(settings.crawl.dictionaries, settings.crawl.country), Counter[str]()
    found: list[tuple[PackedRecord, str]] = []

    def save() -> None:
        with store.write() as connection:
            save_archived(connection, _news(connection, found), at=at)
        found.clear()

    async def work() -> None:
        for domain, latest in domains:
            site, time = await visit_archived(domain, latest, index, workers.read, rules)
            packed = await workers.analyse(site)
            found.append((packed, stamp(time)))
            counts.update(visited=site.reason is not Reason.NOT_ARCHIVED, active=packed.row["status"] == Status.ACTIVE)
            if len(found) >= _SAVED_AT_ONCE:
                save()

    async with pipeline.start_workers(settings) as workers:
        await asyncio.gather(*(work() for _ in range(_VISITS_A_WORKER * workers.count)))
    save()
    return counts


def _news(connection: Connection, found: list[tuple[PackedRecord, str]]) -> list[tuple[PackedRecord, str]]:
    """Leave out each visit that is already stored, unless it now tells more, or as much by another model."""
    stored = read_archived_visits(connection, [packed.row["domain"] for packed, _ in found])

    def is_news(packed: PackedRecord, when: str) -> bool:
        row, before = packed.row, stored.get((packed.row["domain"], when))
        return not before or (_telling(row), row["version"] != before["version"]) > (_telling(before), False)

    return [pair for pair in found if is_news(*pair)]


def _telling(row: Mapping[Any, Any]) -> tuple[bool, bool, int]:
    return row["status"] != Status.UNSEEN, row["status"] == Status.ACTIVE, row["pages_read"]

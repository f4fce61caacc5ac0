"""Check what a night will need, and say what to do about each thing that is wrong."""

import secrets
import shutil
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from crawler.core.errors import CensusError
from crawler.core.names import registered_domain
from crawler.core.status import Reason, Status
from crawler.core.urls import host_of
from crawler.core.web import Response
from crawler.live import LiveCrawler
from registry.core.settings import NightSettings, Settings
from registry.engine.night.crawl import addresses_within
from registry.engine.pipeline import open_file_limit, start_workers
from registry.ops.server_checks import Check, check_database, check_redis

FEWEST_FREE_BYTES = 1 << 30


async def run_checks(
    settings: Settings, db: str | None, redis: str | None, names: Sequence[str]
) -> AsyncIterator[Check]:
    database, stored_names = check_database(db)
    yield database
    yield await check_redis(redis, db)
    if db and "://" in db and not settings.crawl.request_log:
        finding = "none is kept with PostgreSQL, so a complaint cannot be answered"
        yield Check("request log", "warning", finding, "Give --request-log a folder, on each machine.")
    for check in _check_limits(db, settings.workers):
        yield check
    async with AsyncExitStack() as stack:
        workers = start_workers(settings)
        try:
            await stack.enter_async_context(workers)
            yield Check("model", "ok", f"version {workers.version} loads in {settings.workers} worker(s)")
            read = workers.read
        except CensusError as error:
            yield Check("model", "failed", str(error), "Mend that file, or leave out --model and --dictionaries.")
            read = None
        try:
            crawler = await stack.enter_async_context(LiveCrawler(settings.crawl, read or _read_nothing))
        except CensusError as error:
            yield Check("crawler", "failed", str(error), "Mend that, and the resolver and contact page can be checked.")
            return
        yield await _check_resolver(crawler, names or stored_names)
        if read:
            yield await _check_contact(crawler, settings.crawl.contact)
        else:
            yield Check("contact page", "skipped", "it cannot be read without the model")


async def _read_nothing(response: Response) -> None:
    return None


def _check_limits(db: str | None, processes: int) -> Iterator[Check]:
    files = open_file_limit()
    if (room := addresses_within(files, processes)) < NightSettings.addresses:
        finding = f"{files:,} open files allow only {room} addresses at once"
        yield Check("limits", "warning", finding, "Raise `ulimit -Hn`, or LimitNOFILE in the systemd unit, to 65536.")
    else:
        yield Check("limits", "ok", f"{files:,} open files")
    if db and "://" not in db and Path(db).parent.is_dir():
        free = shutil.disk_usage(Path(db).parent).free
        if free < FEWEST_FREE_BYTES:
            yield Check("disk", "warning", f"{free / 1e9:.1f} GB free", "Free some; `plan` projects what a list needs.")
        else:
            yield Check("disk", "ok", f"{free / 1e9:,.0f} GB free")


async def _check_resolver(crawler: LiveCrawler, names: Sequence[str]) -> Check:
    remedy = "Give --nameserver a working, unfiltered recursive resolver, best one of your own."
    invented = await crawler.resolve(f"check-{secrets.token_hex(8)}.invalid")
    if invented.addresses:
        return Check("resolver", "failed", "it invents addresses for names that do not exist", remedy)
    if invented.reason and invented.reason.status is Status.UNSEEN:
        return Check("resolver", "failed", f"it does not answer properly ({invented.reason})", remedy)
    if not names:
        finding = "it answers, but no name known to exist was tried"
        return Check("resolver", "warning", finding, "Give --known-names, which a night then watches too.")
    lost = [name for name in names if not (await crawler.resolve(name)).addresses]
    if 2 * len(lost) > len(names):
        return Check("resolver", "failed", f"it finds no address for {', '.join(lost[:5])}", remedy)
    return Check("resolver", "ok", f"it finds {len(names) - len(lost)} of {len(names)} known names, and invents none")


async def _check_contact(crawler: LiveCrawler, url: str | None) -> Check:
    remedy = "Publish a page that says who crawls, why, and how to opt out, and give its URL as --contact."
    if url is None:
        return Check("contact page", "warning", "no --contact, so nights of over 1,000 names are refused", remedy)
    host = host_of(url)
    site = await crawler.visit(registered_domain(host) or host, start_url=url, max_pages=1)
    if site.status is Status.ACTIVE:
        return Check("contact page", "ok", f"{url} can be read")
    if site.reason in (Reason.OUTSIDE_NETWORKS, Reason.ROBOTS, Reason.BOT_WALL) or site.status is Status.PARKED:
        return Check("contact page", "warning", f"{url} could not be checked ({site.reason})", "Open it in a browser.")
    return Check("contact page", "failed", f"{url} cannot be read ({site.reason})", remedy)

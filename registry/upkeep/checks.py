"""Check what a night will need, and say what to do about each thing that is wrong."""

import os
import secrets
import shutil
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import select, update

from crawler.live import LiveCrawler
from crawler.names import registered_domain
from crawler.status import Reason, Status
from crawler.urls import host_of
from crawler.web import Response
from dictionaries.errors import CensusError
from registry.night.lanes import addresses_within
from registry.night.resolving import known_names
from registry.pipeline import open_file_limit, start_workers
from registry.settings import NightSettings, Settings
from registry.store import Store
from registry.store.tables.nights import nights

FEWEST_FREE_BYTES = 1 << 30


@dataclass(frozen=True)
class Check:
    subject: str
    result: Literal["ok", "warning", "failed", "skipped"]
    finding: str
    remedy: str = ""


async def run_checks(
    settings: Settings, db: str | None, redis: str | None, names: Sequence[str]
) -> AsyncIterator[Check]:
    database, stored_names = _check_database(db)
    yield database
    yield _check_redis(redis)
    for check in _check_limits(db):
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


async def _read_nothing(response: Response) -> None:
    return None


def _check_database(db: str | None) -> tuple[Check, list[str]]:
    if db is None:
        return Check("database", "skipped", "no --db"), []
    if "://" not in db and not Path(db).exists():
        if os.access(Path(db).parent, os.W_OK):
            return Check("database", "ok", f"{db} will be made by the first night"), []
        return Check("database", "failed", f"{db} cannot be made", "Make its folder, writable by this user."), []
    try:
        with Store.open(db, create=True) as store:
            with store.write() as connection:  # Changes nothing, but needs the right to.
                connection.execute(update(nights).where(nights.c.id < 0).values(done=0))
            with store.read() as connection:
                count, names = len(connection.execute(select(nights.c.id)).all()), list(known_names(connection, ()))
    except CensusError as error:
        remedy = "Check --db, that the server runs, and that this user may write there with this release."
        return Check("database", "failed", str(error), remedy), []
    return Check("database", "ok", f"{store.name} is writable and holds {count:,} night(s)"), names


def _check_redis(url: str | None) -> Check:
    if url is None:
        return Check("redis", "skipped", "no --redis; one machine needs none")
    import redis

    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as client:
            facts = client.info()
    except (redis.RedisError, ValueError) as error:
        return Check("redis", "failed", str(error), "Start Redis, or correct the host, port and password in --redis.")
    release = str(facts["redis_version"])
    if int(release.partition(".")[0]) < 7:
        return Check("redis", "failed", f"version {release} is too old", "Upgrade to Redis 7 or later.")
    if facts["maxmemory"] and facts["maxmemory_policy"] != "noeviction":
        return Check("redis", "failed", "it may evict an address's lease", "Set maxmemory-policy to noeviction.")
    return Check("redis", "ok", f"version {release} answers")


def _check_limits(db: str | None) -> Iterator[Check]:
    files = open_file_limit()
    if (room := addresses_within(files)) < NightSettings.addresses:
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

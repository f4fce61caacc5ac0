"""Put the app together, and serve it."""

import asyncio
import ipaddress
import os
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from crawler.core.clock import Clock
from crawler.core.errors import CensusError, InputError
from registry.app.api import labels as api_labels
from registry.app.api import records as api_records
from registry.app.api import reports as api_reports
from registry.app.api import topics as api_topics
from registry.app.cache import StoreCache
from registry.app.catalogue import CatalogueReader, stored_groups
from registry.app.database import Database
from registry.app.failures import explain_failures
from registry.app.guards import add_headers, guard
from registry.app.pages import (
    audits,
    changes,
    dashboard,
    directory,
    domain,
    queues,
    reports,
    review,
    signing_in,
    topics,
    visit,
)
from registry.app.rendering import make_templates, static_file
from registry.app.services import SERVICES, Services
from registry.app.topic_jobs import TopicJobs
from registry.app.visits import Visits
from registry.core.settings import Settings
from registry.core.terminal import warn
from registry.reports.build import build_report
from registry.reports.changes.listing import FoundChanges, find_changes
from registry.store import Store
from registry.topics.learning import next_sites

MAX_BODY_BYTES = 64 * 1024
_PAGES = (signing_in, dashboard, changes, directory, domain, reports, topics, queues, review, audits, visit)
_API = (api_records, api_reports, api_labels, api_topics)


def make_app(
    store: Store, settings: Settings | None = None, clock: Clock = time.time, visits_per_hour: int = 0
) -> web.Application:
    """The app on an open store. `settings` names the dictionaries, and says how names are visited on request."""
    settings = settings or Settings()
    dictionaries, database = settings.crawl.dictionaries, Database(store)
    app = web.Application(middlewares=[explain_failures, guard], client_max_size=MAX_BODY_BYTES)

    def every_change(nights: tuple[int | None, int | None]) -> FoundChanges:
        with store.read() as connection:
            return find_changes(connection, ["all"], from_night=nights[0], to_night=nights[1])

    app[SERVICES] = Services(
        database=database,
        catalogue=CatalogueReader(dictionaries),
        reports=StoreCache(database, clock, lambda asked: build_report(store, asked, now=clock())),
        changes=StoreCache(database, clock, every_change, "scan", size=2),  # Each may hold a million names.
        groups=StoreCache(database, clock, lambda _: stored_groups(store), "groups"),
        topic_progress=StoreCache(database, clock, lambda name: next_sites(store, name).progress, "scan"),
        topic_jobs=TopicJobs(database),
        templates=make_templates(),
        dictionaries=dictionaries,
        clock=clock,
        visits=Visits(settings, visits_per_hour, clock),
    )
    for module in (*_PAGES, *_API):
        app.add_routes(module.routes)
    app.router.add_get("/static/{name}", static_file, name="static")
    app.on_response_prepare.append(add_headers)
    app.on_cleanup.append(lambda _: asyncio.to_thread(database.close))
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Serve the app for the length of the block, and yield its URL. With port 0 the system picks one."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except UnicodeError:
            raise InputError(f"{host[:100]!r} is not a host name or address") from None
        except OSError as error:
            # asyncio wraps the system's words in its own. The resolver's errors have numbers below 0.
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            raise CensusError(f"cannot listen on {host} port {port}: {cause}") from error
        address, port = runner.addresses[0][:2]
        if not ipaddress.ip_address(address).is_loopback:
            warn("other machines can reach this over plain HTTP: put a proxy with TLS in front of it")
        yield f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    finally:
        await runner.cleanup()


def serve(app: web.Application, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Serve the app until Ctrl-C or SIGTERM. `ready` is called with its URL."""

    async def run() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with listening(app, host, port) as url:
            ready(url)
            await stop.wait()

    asyncio.run(run())

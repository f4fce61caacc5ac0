"""A whole night, from the list to its verdict."""

import logging
import sys
import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from registry.clock import Clock, stamp
from registry.night.lanes import Lanes, addresses_within
from registry.night.ledger import Ledger
from registry.night.progress import Progress, status_counts
from registry.night.running import run_night
from registry.night.staging import Selection
from registry.night.start import Guards, start_night
from registry.pipeline import live_pipeline, open_file_limit, run, warn_without_contact
from registry.pool import Workers
from registry.settings import NightSettings, Settings
from registry.store import Store

log = logging.getLogger(__name__)


def crawl(
    store: Store,
    selection: Selection,
    workers: Workers,
    settings: Settings,
    night_settings: NightSettings,
    guards: Guards = Guards(),  # noqa: B008  It is frozen.
    clock: Clock = time.time,
    redis: str | None = None,
) -> Any:
    """Run or resume a night, and return its row. With `redis`, workers can join it."""
    if redis:
        from registry.cluster.coordinator import check_redis, on_many_machines

        run(check_redis(redis))
    night_settings = within_file_limit(night_settings)
    # The ledger's thread needs the interpreter back after each row. The default would make it wait 5 ms.
    sys.setswitchinterval(0.001)
    with store.night_lock():
        night = start_night(store, selection, guards, version=workers.wait_for_models, at=stamp(clock()))
        warn_without_contact(settings)
        log.info("night %d %s: %s names", night.id, "resumes" if night.resumed else "starts", f"{night.names:,}")
        with Ledger(store, night.id, workers.version, night_settings, clock) as ledger, closing(Progress()) as progress:
            if redis:
                row = run(on_many_machines(redis, ledger, workers, settings, progress.show))
            else:
                row = run(_on_this_machine(ledger, workers, settings, progress))
    if row.finished_at:
        ending = "is complete" if row.ending == "complete" else "met its deadline"
        log.info(
            "night %d %s: %s of %s done; %s", row.id, ending, f"{row.done:,}", f"{row.names:,}", status_counts(row)
        )
    return row


async def _on_this_machine(ledger: Ledger, workers: Workers, settings: Settings, progress: Progress) -> Any:
    async with live_pipeline(settings, workers=workers) as pipeline:
        return await run_night(pipeline, ledger, Lanes(pipeline, ledger, settings.crawl.agreements), progress.show)


def within_file_limit(settings: NightSettings) -> NightSettings:
    limit = open_file_limit()
    room = addresses_within(limit)
    if room >= settings.addresses:
        return settings
    log.warning("the limit of %d open files allows %d addresses at once, not %d", limit, room, settings.addresses)
    return replace(settings, addresses=room)

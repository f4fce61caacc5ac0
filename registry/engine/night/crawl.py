"""A whole night, from the list to its verdict."""

import logging
import sys
import time
from collections.abc import Callable, Coroutine
from contextlib import closing
from dataclasses import replace
from typing import Any

from crawler.core.clock import Clock, stamp
from registry.core.settings import NightSettings, Settings
from registry.engine.night.batch_writer import BatchWriter
from registry.engine.night.lanes import Lanes, addresses_within
from registry.engine.night.progress import NightProgress, status_counts
from registry.engine.night.running import run_night
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.engine.pipeline import live_pipeline, open_file_limit, run, warn_without_contact
from registry.engine.pool import Workers
from registry.engine.provenance import note_inputs
from registry.store import Store
from registry.store.topics import list_topics

log = logging.getLogger(__name__)

# Does a started night's work, showing its row as it goes, and returns the last.
Runner = Callable[[BatchWriter, Workers, Settings, Callable[[Any], None]], Coroutine[Any, Any, Any]]


async def on_this_machine(
    writer: BatchWriter, workers: Workers, settings: Settings, show: Callable[[Any], None]
) -> Any:
    async with live_pipeline(settings, workers=workers) as pipeline:
        return await run_night(pipeline, writer, Lanes(pipeline, writer, settings.crawl.agreements), show)


def crawl(
    store: Store,
    selection: ListSelection,
    workers: Workers,
    settings: Settings,
    night_settings: NightSettings,
    guards: Guards = Guards(),  # noqa: B008  It is frozen.
    clock: Clock = time.time,
    runner: Runner = on_this_machine,
) -> Any:
    """Run or resume a night, and return its row."""
    night_settings = within_file_limit(night_settings)
    # The ledger's thread needs the interpreter back after each row. The default would make it wait 5 ms.
    sys.setswitchinterval(0.001)
    with store.night_lock():
        night = start_night(store, selection, guards, version=workers.wait_for_models, at=stamp(clock()))
        for warning in note_inputs(store, settings.model, settings.crawl.dictionaries, stamp(clock())):
            log.warning("%s", warning)
        warn_without_contact(settings)
        log.info("night %d %s: %s names", night.id, "resumes" if night.resumed else "starts", f"{night.names:,}")
        with (
            BatchWriter(store, night.id, workers.version, night_settings, clock) as writer,
            closing(NightProgress()) as progress,
        ):
            row = run(runner(writer, workers, settings, progress.show))
        if row.finished_at:
            _update_topics(store, stamp(clock()))
    if row.finished_at:
        ending = "is complete" if row.ending == "complete" else "met its deadline"
        log.info(
            "night %d %s: %s of %s done; %s", row.id, ending, f"{row.done:,}", f"{row.names:,}", status_counts(row)
        )
    return row


def _update_topics(store: Store, at: str) -> None:
    with store.read() as connection:
        has_topics = bool(list_topics(connection))
    if has_topics:
        from registry.topics.applying import update_topics  # Only a store with topics pays for SciPy.

        update_topics(store, at=at)


def within_file_limit(settings: NightSettings) -> NightSettings:
    limit = open_file_limit()
    room = addresses_within(limit)
    if room >= settings.addresses:
        return settings
    log.warning("the limit of %d open files allows %d addresses at once, not %d", limit, room, settings.addresses)
    return replace(settings, addresses=room)

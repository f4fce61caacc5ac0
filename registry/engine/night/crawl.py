"""A whole night, from the list to its verdict."""

import logging
import sys
import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from crawler.core.clock import Clock, stamp
from registry.core.settings import NightSettings, Settings
from registry.engine.night.progress import NightProgress, status_counts
from registry.engine.night.running import run_night
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.engine.pipeline import open_file_limit, run, warn_without_contact
from registry.engine.pool import ModelProcess
from registry.engine.provenance import note_inputs
from registry.engine.scheduler.dispatcher import Transport
from registry.engine.scheduler.local_transport import LocalTransport
from registry.engine.writing.batch_writer import BatchWriter
from registry.formats.asn_table import AsnTable
from registry.store import Store, nights
from registry.store.networks import save_networks
from registry.store.topics import list_topics

log = logging.getLogger(__name__)

FILES_AN_ADDRESS, FILES_SPARE = 6, 100  # Open at once, in a fetch process.


def crawl(
    store: Store,
    selection: ListSelection,
    models: ModelProcess,
    settings: Settings,
    night_settings: NightSettings,
    guards: Guards = Guards(),  # noqa: B008  It is frozen.
    clock: Clock = time.time,
    redis: str | None = None,
    asn_table: AsnTable | None = None,
) -> Any:
    """Run or resume a night, and return its row. With the URL of a `redis`, workers on other machines can join."""
    addresses = addresses_within_file_limit(night_settings.addresses, settings.workers)
    night_settings = replace(night_settings, addresses=addresses)
    # The batch writer's thread needs the interpreter back after each row. The default would make it wait 5 ms.
    sys.setswitchinterval(0.001)
    with store.night_lock():
        night = start_night(store, selection, guards, version=models.wait, at=stamp(clock()))
        for warning in note_inputs(store, settings.model, settings.crawl.dictionaries, stamp(clock())):
            log.warning("%s", warning)
        warn_without_contact(settings)
        log.info("night %d %s: %s names", night.id, "resumes" if night.resumed else "starts", f"{night.names:,}")
        with (
            BatchWriter(store, night.id, models.wait(), night_settings, clock) as writer,
            closing(NightProgress()) as progress,
        ):
            row = run(run_night(settings.crawl, writer, _transport(writer, models, settings, redis), progress.show))
        if row.finished_at:
            with store.write() as connection:
                save_networks(connection, asn_table)
            _update_topics(store, stamp(clock()))
    if row.finished_at:
        ending = "is complete" if row.ending == "complete" else "met its deadline"
        log.info(
            "night %d %s: %s of %s done; %s", row.id, ending, f"{row.done:,}", f"{row.names:,}", status_counts(row)
        )
    return row


def _transport(writer: BatchWriter, models: ModelProcess, settings: Settings, redis: str | None) -> Transport:
    if redis is None:
        return LocalTransport(models, settings, writer.settings.addresses)
    # One machine loads no Redis client.
    from registry.engine.distributed.shared_settings import night_key, settings_to_share
    from registry.engine.distributed.transport import RedisTransport

    with writer.store.read() as connection:
        key = night_key(nights.find_night(connection, writer.night))
    shared = settings_to_share(settings.crawl, writer.settings, writer.version)
    return RedisTransport(redis, key, shared, models, settings, writer.settings.addresses)


def _update_topics(store: Store, at: str) -> None:
    with store.read() as connection:
        has_topics = bool(list_topics(connection))
    if has_topics:
        from registry.topics.applying import update_topics  # Only a store with topics pays for SciPy.

        update_topics(store, at=at)


def addresses_within(open_files: int, processes: int) -> int:
    """How many addresses can be in work at once, under a limit on each process's open files."""
    return max(1, processes * (open_files - FILES_SPARE) // FILES_AN_ADDRESS)


def addresses_within_file_limit(addresses: int, processes: int) -> int:
    room = addresses_within(limit := open_file_limit(), processes)
    if room < addresses:
        log.warning("the limit of %d open files allows %d addresses at once, not %d", limit, room, addresses)
    return min(room, addresses)

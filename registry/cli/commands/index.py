import logging
import sys
import time
from collections.abc import Iterable

import click

from registry.cli.options import db_option

log = logging.getLogger(__name__)

LOG_SECONDS = 10.0
LOG_SITES = 10_000


@click.command("index")
@db_option
def command(db: str) -> None:
    """Index the stored text that no night has indexed, as after an upgrade.

    It can run beside a night. Stopped and run again, it goes on where it was.

    \b
    Example:
      tld-census index --db census.db
    """
    from registry.search.indexing import index_sites
    from registry.store import Store
    from registry.topics.profiles import backfill_profiles

    with Store.open(db) as store:
        added, total = _follow(index_sites(store))
        backfill_profiles(store, _log_profiles)
    click.echo(f"Indexed {added:,} sites. All {total:,} stored sites can be searched.")


def _log_profiles(done: int) -> None:
    if done % LOG_SITES == 0:
        log.info("%s sites read for topics", f"{done:,}")


def _follow(steps: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """Show the progress of (done, total) steps, and return how many they added and the total."""
    started = logged = time.monotonic()
    first, done, total = None, 0, 0
    for done, total in steps:
        first, now = done if first is None else first, time.monotonic()
        left = f", about {(total - done) * (now - started) / (done - first) / 60:.0f} min left" if done > first else ""
        line = f"{done:,} of {total:,} sites indexed{left}"
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{line}", nl=False, err=True)
        elif done == first or now - logged >= LOG_SECONDS:
            logged = now
            log.info("%s", line)
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)
    return done - (first or 0), total

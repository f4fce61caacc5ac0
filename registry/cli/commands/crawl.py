import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crawler.core.clock import seconds_of, stamp
from crawler.core.errors import CensusError, InputError
from registry.cli.deadline import missed_deadline, parse_deadline
from registry.cli.options import (
    EXISTING_FILE,
    FILE,
    FOLDER,
    SECONDS,
    Command,
    Parsed,
    db_option,
    fetch_options,
    log_format_option,
)
from registry.core import logs
from registry.core.settings import NightSettings, Settings

if TYPE_CHECKING:
    from registry.store import Store

log = logging.getLogger(__name__)

ANONYMOUS_NAMES = 1000
UNTRUSTED = 3
_defaults = NightSettings()


def _night_option(name: str, kind: Any, text: str) -> Callable[[Command], Command]:
    default = getattr(_defaults, name.removeprefix("--").replace("-", "_"))
    return click.option(name, type=kind, default=default, show_default=True, help=text)


@click.command("crawl")
@click.argument("names", metavar="LIST", type=FILE)
@db_option
@click.option("--redis", metavar="URL", help="Share the night with `worker`s, through this Redis.")
@click.option(
    "--deadline",
    type=Parsed("when", lambda text: (text, parse_deadline(text, time.time()))),
    help="End the night at this time of day (06:30) or after this span (8h, 90m).",
)
@click.option("--sample", type=click.IntRange(1), help="Crawl only this many names, chosen at random.")
@click.option("--only", type=FILE, help="Crawl only those names of the list that this file has too.")
@click.option("--keep-column", multiple=True, metavar="HEADING", help="Store this column of the list too; repeatable.")
@click.option("--asn-table", type=EXISTING_FILE, help="Give each name its network, from iptoasn's TSV or an MMDB file.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the sample, and the order of work.")
@click.option(
    "--confirm-shrink",
    is_flag=True,
    help="Accept a list in which over a tenth of the names have left, or are registered anew.",
)
@_night_option("--addresses", click.IntRange(1), "How many addresses are in work at once.")
@_night_option("--reread-days", click.IntRange(0), "Read an unchanged site in full again within this many days.")
@_night_option("--unseen-nights", click.IntRange(1), "Nights that `unseen` must last to replace a known record.")
@_night_option("--retry-after", SECONDS, "Wait before trying again what may be a passing fault.")
@_night_option("--keep-text-days", click.IntRange(1), "Delete stored text at this age.")
@_night_option("--keep-log-days", click.IntRange(1), "Delete request logs at this age.")
@click.option(
    "--known-names", multiple=True, metavar="NAME", help="A name that a sound resolver must find; repeatable."
)
@click.option("--warc", type=FOLDER, help="Write what is fetched to WARC files in this folder.")
@log_format_option
@fetch_options
def command(
    names: Path,
    db: str,
    redis: str | None,
    deadline: tuple[str, float] | None,
    settings: Settings,
    sample: int | None,
    only: Path | None,
    keep_column: tuple[str, ...],
    asn_table: Path | None,
    seed: int,
    confirm_shrink: bool,
    warc: Path | None,
    log_format: str,
    known_names: tuple[str, ...],
    **night_values: Any,
) -> None:
    """Run a night over a list of domains.

    LIST is text, a zone file, CSV or XLSX, plain or gzipped; - is standard input. Run again after a crash, the
    command resumes. After a finished night, it starts the next.

    \b
    Example:
      tld-census crawl it.zone --db census.db --contact https://registry.example/census --deadline 06:30
    """
    logs.set_up(as_json=log_format == "json")
    if str(names) != "-" and not names.exists():
        raise InputError(f"{names}: no such file")
    from registry.engine.pipeline import run, start_models

    with closing(start_models(settings)) as models:
        # Imported here, while the workers' models load.
        from crawler.core.names import normalise
        from registry.engine.night.crawl import crawl
        from registry.engine.night.staging import ListSelection
        from registry.engine.night.start import Guards
        from registry.formats.asn_table import read_asn_table
        from registry.store import Store

        if redis:
            from registry.engine.distributed.connection import check_redis

            run(check_redis(redis))
        night_settings = NightSettings(known_names=tuple(map(normalise, known_names)), **night_values)
        guards = Guards(1.0 if confirm_shrink else Guards.max_shrink, _most_names(settings))
        table = read_asn_table(asn_table) if asn_table else None
        with Store.open(db, create=True) as store:
            night_settings = replace(night_settings, deadline=_deadline_for(store, *deadline) if deadline else None)
            request_log = settings.crawl.request_log or store.request_log
            settings = replace(settings, warc=warc, crawl=replace(settings.crawl, request_log=request_log))
            selection = ListSelection(names, sample, only, seed, keep_column)
            night = crawl(store, selection, models, settings, night_settings, guards, redis=redis, asn_table=table)
    if not night.finished_at:
        raise CensusError(
            f"night {night.id} was stopped at {night.done:,} of {night.names:,}; the same command resumes it"
        )
    for trouble in night.troubles:
        log.error("do not trust night %d: %s", night.id, trouble["message"])
    if night.troubles:
        raise click.exceptions.Exit(UNTRUSTED)


def _deadline_for(store: "Store", text: str, deadline: float) -> float:
    """A restart just past the time of day closes the unfinished night, and does not run for a further day."""
    from registry.store.nights import find_night

    with store.read() as connection:
        last = find_night(connection)
    if last and not last.finished_at and (missed := missed_deadline(text, seconds_of(last.started_at), time.time())):
        log.warning("the deadline of night %d passed at %s, so nothing more is fetched", last.id, stamp(missed))
        return missed
    return deadline


def _most_names(settings: Settings) -> int | None:
    networks = settings.crawl.networks
    private = networks and all(network.is_private and network.prefixlen for network in networks)
    return None if settings.crawl.contact or private else ANONYMOUS_NAMES

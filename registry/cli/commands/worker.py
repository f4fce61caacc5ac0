import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from registry.cli.options import FOLDER, SECONDS, db_option, fetch_options, log_format_option
from registry.core import logs
from registry.core.settings import NightSettings, Settings


@click.command("worker")
@db_option
@click.option("--redis", required=True, metavar="URL", help="The Redis that `crawl` was given.")
@click.option("--wait", type=SECONDS, default=600, show_default=True, help="Give up after this long with no night.")
@click.option(
    "--addresses",
    type=click.IntRange(1),
    default=NightSettings.addresses,
    show_default=True,
    help="How many addresses this worker has in work at once.",
)
@click.option("--warc", type=FOLDER, help="Write what this worker fetches to WARC files in this folder.")
@log_format_option
@fetch_options
def command(
    db: str, redis: str, wait: float, addresses: int, warc: Path | None, log_format: str, settings: Settings
) -> None:
    """Join a night from another machine.

    It waits for `crawl --redis` to start, keeps that night's settings (delay, time-out, contact, agreements,
    opt-outs), and ends when the night does.

    \b
    Example:
      tld-census worker --db postgresql://census@db.example/census --redis redis://db.example
    """
    started = time.time()
    logs.set_up(as_json=log_format == "json")
    from registry.engine.pipeline import run, start_models

    with closing(start_models(settings)) as models:
        # Imported here, while the workers' models load.
        from registry.engine.distributed.connection import server_name
        from registry.engine.distributed.worker import Worker
        from registry.store import Store

        server_name(redis)
        with Store.attach(db) as store:
            request_log = settings.crawl.request_log or store.request_log
            settings = replace(settings, warc=warc, crawl=replace(settings.crawl, request_log=request_log))
            run(Worker(store, redis, models, settings, addresses).run(patience=wait, started=started))

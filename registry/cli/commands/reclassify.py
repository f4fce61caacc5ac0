import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crawler.core.clock import stamp
from registry.cli.options import db_option, dictionaries_option, model_option, workers_option
from registry.core.terminal import warn

if TYPE_CHECKING:
    from registry.engine.pool import Workers
    from registry.engine.reclassify import ReclassifyCounts
    from registry.store import Store


@click.command("reclassify")
@db_option
@click.option("--apply", is_flag=True, help="Store the new answers. Without it, nothing changes.")
@model_option
@dictionaries_option
@workers_option
def command(db: str, apply: bool, model: Path | None, dictionaries: Path | None, workers: int) -> None:
    """Apply a new model or dictionaries to the stored text, with no crawl.

    It shows what would change. Run it again with --apply to store that. People's labels stay as they are.

    \b
    Example:
      tld-census reclassify --db census.db --model spring-model --apply
    """
    from registry.engine.pipeline import run
    from registry.engine.pool import ModelProcess, Workers
    from registry.engine.provenance import missing_inputs, note_inputs
    from registry.review.consistency import reconcile
    from registry.review.locking import reviewing
    from registry.store import Store

    with Store.open(db) as store, store.night_lock() if apply else nullcontext():
        with store.read() as connection:
            for warning in missing_inputs(connection, model, dictionaries):
                warn(warning)
        changes = run(_reclassify(store, Workers(workers, ModelProcess.start(model, dictionaries)), apply))
        if apply:
            note_inputs(store, model, dictionaries, stamp(time.time()))
            with reviewing(store) as connection:
                reconcile(connection)
    verb = "changed" if apply else "would change"
    click.echo(f"{changes.sites:,} sites had answers from another model or other dictionaries.")
    click.echo(f"{changes.moves.total():,} {verb} category, and {changes.sectors:,} {verb} sector.")
    for (old, new), count in changes.moves.most_common():
        click.echo(f"{count:>10,}  {old} -> {new}  ({', '.join(changes.examples[old, new])})")
    if changes.without_text:
        click.echo(
            f"{changes.without_text:,} more have no stored text, and keep their answers until they are read again."
        )
    if changes.sites and not apply:
        click.echo("Nothing was stored. Add --apply to store these answers.")


async def _reclassify(store: "Store", workers: "Workers", apply: bool) -> "ReclassifyCounts":
    from registry.engine.reclassify import reclassify

    async with workers:
        async for changes in reclassify(store, workers, save=apply):
            if sys.stderr.isatty():
                click.echo(f"\r{changes.sites:,} sites", nl=False, err=True)
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)
    return changes

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from registry.cli.options import fetch_options
from registry.core.settings import Settings

if TYPE_CHECKING:
    from collections.abc import Callable

    from registry.core.record import Record

NAMES_AT_ONCE = 50


@click.command("classify-domain")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one record a line.")
@fetch_options
def command(names: tuple[str, ...], as_json: bool, settings: Settings) -> None:
    """Visit each name, and explain what it is used for.

    A NAME may be a URL, in any letter case. Its registered domain is visited, just as in a night.

    \b
    Example:
      classify-domain example.it
    """
    from registry.engine.pipeline import run, warn_without_contact
    from registry.formats.lists import domain_of

    domains = [domain_of(name) for name in names]
    warn_without_contact(settings)

    def show(record: "Record") -> None:
        if as_json:
            from registry.core.json_text import json_line

            sys.stdout.buffer.write(json_line(record.as_dict()).encode())
            sys.stdout.flush()
        else:
            from registry.cli.explanation import print_record

            print_record(record, settings.crawl.dictionaries)

    run(_visit_all(domains, replace(settings, workers=min(settings.workers, len(domains))), show))


async def _visit_all(domains: list[str], settings: Settings, show: "Callable[[Record], None]") -> None:
    """A record for each name, in their order, as soon as it is known. A domain named twice is visited once."""
    import asyncio

    from registry.engine.pipeline import live_pipeline

    places = asyncio.Semaphore(NAMES_AT_ONCE)

    async def visit(domain: str) -> "Record":
        async with places:
            return await pipeline.record(domain)

    async with live_pipeline(settings) as pipeline:
        visits = {domain: asyncio.create_task(visit(domain)) for domain in dict.fromkeys(domains)}
        try:
            for domain in domains:
                show(await visits[domain])
        finally:
            for task in visits.values():
                task.cancel()
            await asyncio.gather(*visits.values(), return_exceptions=True)

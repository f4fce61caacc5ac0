from pathlib import Path

import click

from crawler.core.errors import CensusError
from registry.cli.options import FILE, POSITIVE, SECONDS, fetch_options
from registry.core.settings import NightSettings, Settings


@click.command("plan")
@click.argument("names", metavar="LIST", type=FILE)
@click.option("--sample", type=click.IntRange(1, 100_000), default=5000, show_default=True, help="Names to resolve.")
@click.option("--hours", type=POSITIVE, default=8, show_default=True, help="The length of a night.")
@click.option("--request-seconds", type=SECONDS, default=0.4, show_default=True, help="What one request takes.")
@click.option("--addresses", type=click.IntRange(1), default=NightSettings.addresses, help="As for `crawl`.")
@click.option("--json", "as_json", is_flag=True, help="Print the projection as JSON.")
@fetch_options
def command(
    names: Path, sample: int, hours: float, request_seconds: float, addresses: int, as_json: bool, settings: Settings
) -> None:
    """Project a first night's hours, busiest addresses and disk.

    It resolves a sample of the list, and contacts no site.

    \b
    Example:
      tld-census plan it.zone --hours 8
    """
    from registry.core.json_text import json_line
    from registry.engine.night.staging import ListSelection
    from registry.engine.pipeline import run
    from registry.ops.planning import project, resolve_all, sample_of, text_lines

    count, chosen = sample_of(ListSelection(names, sample))
    resolutions = run(resolve_all(settings.crawl, chosen))
    plan = project(count, resolutions, settings, at_once=addresses, request_seconds=request_seconds, hours=hours)
    if plan.could_not_tell > plan.names / 2 and not plan.with_address:
        raise CensusError("no name of the sample gave an address to contact; check --nameserver and --networks")
    click.echo(json_line(plan).rstrip() if as_json else "\n".join(text_lines(plan, hours)))

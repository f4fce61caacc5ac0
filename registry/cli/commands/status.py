from pathlib import Path

import click

from registry.cli.filters import NIGHT_NUMBER
from registry.cli.options import db_option, output_option
from registry.formats.output import text_output


@click.command("status")
@db_option
@click.option("--night", type=NIGHT_NUMBER, help="Show this night. Default: the running or last one.")
@click.option("--format", "form", type=click.Choice(["text", "json", "prometheus"]), default="text", show_default=True)
@output_option
def command(db: str, night: int | None, form: str, output: Path | None) -> None:
    """Show the running or last night, and whether to trust it.

    \b
    Examples:
      tld-census status --db census.db
      tld-census status --db census.db --night 1
      tld-census status --db census.db --format prometheus --output census.prom
    """
    from registry.core.json_text import json_line
    from registry.ops.status import metric_lines, read_status, text_lines
    from registry.store import Store

    with Store.open(db) as store:
        status = read_status(store, night)
    with text_output(output) as file:
        if form == "json":
            file.write(json_line(status))
        else:
            file.writelines(f"{line}\n" for line in (text_lines if form == "text" else metric_lines)(status))

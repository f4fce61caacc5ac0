from pathlib import Path

import click

from registry.options import db_option, output_option
from registry.output import text_output


@click.command("export")
@db_option
@click.option("--format", "file_format", type=click.Choice(["jsonl"]), default="jsonl")
@output_option
def command(db: str, file_format: str, output: Path | None) -> None:
    """Write the current record of each domain.

    \b
    Example:
      tld-census export --db census.db --format jsonl
    """
    from registry.json_text import json_line
    from registry.store import Store
    from registry.store.records import read_records

    with Store.open(db) as store, store.read() as connection, text_output(output) as file:
        file.writelines(json_line(record.as_dict()) for record in read_records(connection))

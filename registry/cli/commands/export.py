import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.cli.options import db_option, dictionaries_option, output_option, taxonomy_option
from registry.core.record import ARCHIVE, NIGHT
from registry.core.terminal import warn
from registry.formats.output import binary_output, text_output

FORMATS = ("jsonl", "csv", "parquet")
separator_option = click.option(
    "--separator", type=click.Choice([",", ";"]), default=",", help="Of CSV. With ; decimals have a comma."
)
_OTHER_ENDINGS = ("xlsx", "xls", "ods", "tsv", "pdf", "docx", "xml", "gz", "zip", "html", "jsonl", "parquet")
_NIGHT = click.IntRange(1, 10**9)


def format_of(output: Path | None, formats: tuple[str, ...]) -> str:
    """As the file's name ends, or else the first. A name that promises another kind of file is refused."""
    ending = output.suffix[1:].lower() if output else ""
    ending = "html" if ending == "htm" else ending
    if ending in formats:
        return ending
    if ending in _OTHER_ENDINGS:
        raise InputError(f"{output}: cannot write .{ending}; give --format, one of {', '.join(formats)}")
    return formats[0]


@click.command("export")
@db_option
@click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: as --output ends, or jsonl.")
@output_option
@click.option("--status", "statuses", type=click.Choice([s.value for s in Status]), multiple=True, help="Repeatable.")
@taxonomy_option
@click.option("--category", "categories", multiple=True, help="Only this category; repeatable.")
@click.option("--disagreement", is_flag=True, help="Only the sites on which the two classifiers differ.")
@click.option("--night", type=_NIGHT, help="Only the names that this night was the last to try.")
@click.option("--source", type=click.Choice([NIGHT, ARCHIVE]), help="Only the records of nights, or of archives.")
@click.option("--as-of", type=_NIGHT, help="The machine's status, category and sector as they stood after this night.")
@click.option("--fields", default="", metavar="A,B", help="Only these fields, in this order.")
@click.option("--registrants", is_flag=True, help="Add the list's registrant, region and registration date.")
@separator_option
@dictionaries_option
def command(
    db: str,
    file_format: str | None,
    output: Path | None,
    fields: str,
    separator: str,
    dictionaries: Path | None,
    **asked: Any,
) -> None:
    """Write the current record of each domain.

    \b
    Examples:
      tld-census export --db census.db --format jsonl
      tld-census export --db census.db --category wine --fields domain,title,region --output wineries.csv
    """
    from registry.formats.export import writers
    from registry.formats.export.selection import ExportSelection, check_night, read
    from registry.formats.export.spreadsheet import MAX_ROWS
    from registry.store import Store
    from registry.store.taxonomies import find_taxonomy

    file_format = file_format or format_of(output, FORMATS)
    if file_format == "parquet" and (output is None or str(output) == "-") and sys.stdout.isatty():
        raise InputError("Parquet is not text: give --output FILE")
    selection = ExportSelection(chosen=tuple(fields.replace(",", " ").split()), **asked)
    names = selection.fields(flat=file_format != "jsonl")
    with Store.open(db) as store, store.read() as connection, closing(read(connection, selection, names)) as rows:
        known = find_taxonomy(connection, selection.taxonomy, dictionaries).categories
        if unknown := set(selection.categories) - known.keys():
            raise InputError(
                f"no category {min(unknown)!r}; there are {', '.join(known)}. Your own need --dictionaries"
            )
        check_night(connection, selection.night or selection.as_of)
        if file_format == "parquet":
            with binary_output(output) as stream:
                count = writers.write_parquet(stream, rows, names)
        else:
            with text_output(output) as file:
                is_csv = file_format == "csv"
                count = writers.write_csv(file, rows, names, separator) if is_csv else writers.write_jsonl(file, rows)
    if file_format == "csv" and count >= MAX_ROWS:
        warn(f"{count:,} rows are more than a spreadsheet opens ({MAX_ROWS - 1:,}); filter them, or use Parquet")
    if selection.night and not count:
        warn(f"no record was last tried on night {selection.night}; --as-of gives the answers as they stood then")

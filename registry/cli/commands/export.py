import sys
from contextlib import closing
from pathlib import Path

import click

from crawler.core.errors import InputError
from registry.cli.filters import NIGHT_NUMBER, filter_options
from registry.cli.options import db_option, output_option
from registry.core.record_filter import RecordFilter
from registry.core.terminal import warn
from registry.formats.output import as_text, binary_output

FORMATS = ("jsonl", "csv", "parquet")
separator_option = click.option(
    "--separator", type=click.Choice([",", ";"]), default=",", help="Of CSV. With ; decimals have a comma."
)
_OTHER_ENDINGS = ("xlsx", "xls", "ods", "tsv", "pdf", "docx", "xml", "gz", "zip", "html", "jsonl", "parquet")


def format_of(output: Path | None, formats: tuple[str, ...]) -> str:
    """The format that the file's name ends in, or else the first. Another kind of file's ending is refused."""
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
@filter_options
@click.option(
    "--as-of", type=NIGHT_NUMBER, help="The machine's status, category and sector as they stood after this night."
)
@click.option("--fields", default="", metavar="A,B", help="Only these fields, in this order.")
@click.option("--registrants", is_flag=True, help="Add the list's registrant, region and registration date.")
@click.option("--text", is_flag=True, help="Add the text of each site's pages.")
@click.option("--typed", is_flag=True, help="In Parquet, write dates, times and objects as such, and not as text.")
@separator_option
def command(
    db: str,
    file_format: str | None,
    output: Path | None,
    wanted: RecordFilter,
    as_of: int | None,
    fields: str,
    registrants: bool,
    text: bool,
    typed: bool,
    separator: str,
    dictionaries: Path | None,
) -> None:
    """Write the current record of each domain.

    \b
    Examples:
      tld-census export --db census.db --format jsonl
      tld-census export --db census.db --category wine --fields domain,title,region --output wineries.csv
      tld-census export --db census.db --region Toscana --text --typed --output toscana.parquet
    """
    from registry.formats.export import writers
    from registry.formats.export.selection import TEXT_FIELDS, ExportSelection, read
    from registry.formats.export.spreadsheet import MAX_CELL, MAX_ROWS
    from registry.store import Store
    from registry.store.filters import check_filter, check_night

    file_format = file_format or format_of(output, FORMATS)
    if file_format == "parquet" and (output is None or str(output) == "-") and sys.stdout.isatty():
        raise InputError("Parquet is not text: give --output FILE")
    selection = ExportSelection(wanted, as_of, registrants, text, tuple(fields.replace(",", " ").split()))
    names = selection.fields(flat=file_format != "jsonl")
    with (
        binary_output(output, spool=True) as stream,
        Store.open(db) as store,
        store.read() as connection,
        closing(read(connection, selection, names)) as rows,
    ):
        check_filter(connection, wanted, dictionaries)
        check_night(connection, as_of)
        if file_format == "parquet":
            from registry.formats.export.parquet import write_parquet

            count = write_parquet(stream, rows, names, typed=typed)
        else:
            with as_text(stream) as file:
                is_csv = file_format == "csv"
                count = writers.write_csv(file, rows, names, separator) if is_csv else writers.write_jsonl(file, rows)
    if file_format == "csv" and count >= MAX_ROWS:
        warn(f"{count:,} rows are more than a spreadsheet opens ({MAX_ROWS - 1:,}); filter them, or use Parquet")
    if file_format == "csv" and not set(names).isdisjoint(TEXT_FIELDS):
        warn(f"CSV cuts a site's text at {MAX_CELL:,} characters; JSON Lines and Parquet keep all of it")
    if wanted.night and not count:
        warn(f"no record was last tried on night {wanted.night}; --as-of gives the answers as they stood then")
    elif wanted.groups and not count:
        warn("no record passes these filters; `report --by DIMENSION` shows how each group is spelt")

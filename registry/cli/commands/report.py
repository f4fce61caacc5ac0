import time
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.cli.commands.export import format_of, separator_option
from registry.cli.options import EXISTING_FILE, db_option, dictionaries_option, output_option, taxonomy_option
from registry.core.report_request import FORMATS, MAX_MIN_GROUP, NACE_REVISIONS, NAMES, UNITS, ReportRequest
from registry.formats.output import text_output

_NUMBER = click.IntRange(1, 10**9)


@click.command("report")
@db_option
@click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: as --output ends, or text.")
@output_option
@separator_option
@taxonomy_option
@click.option("--nace", type=click.Choice(NACE_REVISIONS), default="2", help="The revision that sectors are given in.")
@click.option("--count", type=click.Choice(UNITS), default=NAMES, help="Sites merge aliases; businesses, VAT numbers.")
@click.option(
    "--by", metavar="DIMENSION", multiple=True, help="Break down by region, language, network...; repeatable."
)
@click.option(
    "--status", type=click.Choice([s.value for s in Status]), help="Rank a breakdown's groups by this status."
)
@click.option("--category", "categories", multiple=True, help="Break down only this category; repeatable.")
@click.option("--secondary", is_flag=True, help="In breakdowns, count a site under its secondary category too.")
@click.option("--top", type=click.IntRange(0), default=25, show_default=True, help="Rows of a breakdown; 0 for all.")
@click.option(
    "--min-group", type=click.IntRange(0, MAX_MIN_GROUP), default=0, help="Suppress groups smaller than this."
)
@click.option("--from-night", type=_NUMBER, help="Show change since this night. Default: the one before.")
@click.option("--to-night", type=_NUMBER, help="Show change up to this night. Default: the last.")
@click.option("--audit", type=_NUMBER, help="Correct by this audit. Default: the latest with answers enough.")
@click.option("--register", type=EXISTING_FILE, help="A business register: VAT number, ATECO code, region.")
@dictionaries_option
@click.option("--freeze", metavar="NAME", help="Keep the report under this name, in every format.")
@click.option("--frozen", metavar="NAME", help="Print a frozen report.")
@click.option("--list-frozen", is_flag=True, help="Name the frozen reports.")
def command(
    db: str,
    file_format: str | None,
    output: Path | None,
    separator: str,
    freeze: str | None,
    frozen: str | None,
    list_frozen: bool,
    **asked: Any,
) -> None:
    """Report what the names are used for.

    \b
    Examples:
      tld-census report --db census.db
      tld-census report --db census.db --category wine --by region
      tld-census report --db census.db --taxonomy industry --by region
      tld-census report --db census.db --count sites --min-group 5 --freeze 2026-q1 --output report.html
    """
    from registry.reports import frozen as kept
    from registry.reports.build import build_report
    from registry.reports.render import render
    from registry.reports.render.csv import with_semicolons
    from registry.store import Store, frozen_reports

    file_format = file_format or format_of(output, FORMATS)
    source = click.get_current_context().get_parameter_source
    if frozen is not None and (
        freeze is not None or any(source(name) is ParameterSource.COMMANDLINE for name in asked)
    ):
        raise InputError(
            "a frozen report prints as it was: with --frozen, give only --format, --separator and --output"
        )
    if list_frozen and (freeze is not None or frozen is not None):
        raise InputError("--list-frozen goes with neither --freeze nor --frozen")
    request = ReportRequest(**asked, nameless=freeze is not None)
    with Store.open(db) as store, text_output(output) as file:
        if freeze is not None:
            with store.read() as connection:
                kept.check_name(connection, freeze)
            kept.freeze(store, freeze, build_report(store, request, now=time.time()), stamp(time.time()))
            frozen = freeze
        if list_frozen:
            with store.read() as connection:
                file.writelines(f"{row.frozen_at}  {row.name}\n" for row in frozen_reports.list_frozen(connection))
            return
        if frozen is None:
            printed = render(build_report(store, request, now=time.time()), file_format)
        else:
            with store.read() as connection:
                printed = kept.read_frozen(connection, frozen, file_format)
        file.write(with_semicolons(printed) if (file_format, separator) == ("csv", ";") else printed)

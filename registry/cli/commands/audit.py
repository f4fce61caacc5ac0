import time
from pathlib import Path
from typing import Any

import click

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.cli.commands.export import separator_option
from registry.cli.commands.labels import warn_of_names
from registry.cli.options import (
    FILE,
    POSITIVE,
    Command,
    db_option,
    dictionaries_option,
    output_option,
    taxonomy_option,
)
from registry.formats.output import text_output


@click.group("audit")
def command() -> None:
    """Plan and draw the random sample that corrects a report.

    \b
    Examples:
      tld-census audit plan --db census.db --category wine --margin 0.1
      tld-census audit draw --db census.db --size 2000
    """


def _goal_options(function: Command) -> Command:
    options = (
        db_option,
        taxonomy_option,
        click.option("--size", type=int, help="How many labels."),
        click.option("--margin", type=POSITIVE, help="Half the 95% interval of the share, in percentage points."),
        click.option("--category", help="The one to be most precise about. Default: all together."),
        dictionaries_option,
    )
    for option in reversed(options):
        function = option(function)
    return function


@command.command("plan")
@_goal_options
def plan(db: str, **asked: Any) -> None:
    """Say how many labels a margin needs, or what margin a size gives. It changes nothing.

    \b
    Example:
      tld-census audit plan --db census.db --category wine --margin 0.1
    """
    from registry.audit.planning import Goal, plan_audit
    from registry.audit.strata import read_strata
    from registry.reports.figures import StratumRow
    from registry.reports.render.sections import strata_table
    from registry.reports.render.text import table_lines, wrapped
    from registry.store import Store
    from registry.store.taxonomies import find_taxonomy

    goal = Goal(**asked)
    with Store.open(db) as store, store.read() as connection:
        made = plan_audit(read_strata(connection, find_taxonomy(connection, goal.taxonomy, goal.dictionaries)), goal)
    summary = (
        f"{sum(made.drawn):,} labels should give the share of {goal.category or made.subject} "
        f"within ±{made.margin:.2g} "
        f"points, or ±{made.count_margin:,} names, if the classifiers' confidence is about right."
    )
    strata = [
        StratumRow(stratum.name, round(stratum.size), drawn, drawn / stratum.size)
        for stratum, drawn in zip(made.strata, made.drawn, strict=True)
    ]
    click.echo("\n".join([wrapped(summary), "", *table_lines(strata_table(strata))]))


@command.command("draw")
@_goal_options
@click.option("--seed", type=click.IntRange(0, 2**62), help="Default: the audit's number.")
def draw(db: str, seed: int | None, **asked: Any) -> None:
    """Draw the sample and freeze it. Reviewers then find it in `serve`.

    \b
    Example:
      tld-census audit draw --db census.db --category wine --margin 0.1
    """
    from registry.audit.drawing import draw_audit
    from registry.audit.planning import Goal
    from registry.store import Store
    from registry.store.audits import list_audits

    goal = Goal(**asked)
    with Store.open(db) as store:
        with store.read() as connection:
            number = len(list_audits(connection)) + 1
        number = draw_audit(store, goal, seed=number if seed is None else seed, at=stamp(time.time()))
        with store.read() as connection:
            [drawn] = [audit for audit in list_audits(connection) if audit.id == number]
    click.echo(f"Audit {drawn.id}: {drawn.items:,} names from night {drawn.night}. Label them in `tld-census serve`.")


def _subject(taxonomy: str, category: str | None) -> str:
    return f"{category} in {taxonomy}" if category and taxonomy != DEFAULT_TAXONOMY else category or taxonomy


@command.command("list")
@db_option
def list_all(db: str) -> None:
    """Show each audit and how far its labelling has got.

    \b
    Example:
      tld-census audit list --db census.db
    """
    from registry.store import Store
    from registry.store.audits import list_audits

    with Store.open(db) as store, store.read() as connection:
        for audit in list_audits(connection):
            click.echo(
                f"Audit {audit.id}: night {audit.night}, drawn {audit.drawn_at[:10]} for "
                f"{_subject(audit.taxonomy, audit.category)}, {audit.answered:,} of {audit.items:,} answered"
            )


@command.command("items")
@click.argument("number", type=click.IntRange(1, 10**9))
@db_option
@output_option
@separator_option
def items(number: int, db: str, output: Path | None, separator: str) -> None:
    """Write an audit's names, inclusion probabilities and answers as CSV, for a statistician.

    \b
    Example:
      tld-census audit items 1 --db census.db --output audit.csv
    """
    import msgspec

    from registry.formats.export.spreadsheet import SheetWriter
    from registry.store import Store
    from registry.store.audits import AuditItem, read_audit_items

    with Store.open(db) as store, store.read() as connection, text_output(output) as file:
        if not (found := read_audit_items(connection, number)):
            raise InputError(f"there is no audit {number}")
        sheet = SheetWriter(file, separator)
        for row in (AuditItem.__struct_fields__, *map(msgspec.structs.astuple, found)):
            sheet.write(row)


@command.command("import")
@click.argument("number", type=click.IntRange(1, 10**9))
@click.argument("file", type=FILE)
@db_option
@click.option("--labelled-by", default="import", show_default=True, help="For the rows that name nobody.")
@click.option("--replace", is_flag=True, help="Replace answers that differ.")
@dictionaries_option
def import_(number: int, file: Path, db: str, labelled_by: str, replace: bool, dictionaries: Path | None) -> None:
    """Read an audit's answers from CSV or XLSX: the columns domain and answer, and optionally sector.

    The file of `audit items`, filled in, will do. A file with a bad row changes nothing.

    \b
    Example:
      tld-census audit import 1 audit.csv --db census.db
    """
    from registry.review.answers import load_choices
    from registry.review.batches import AUDIT, audit_taxonomy
    from registry.review.importing import import_audit_answers
    from registry.review.label_files import read_label_file
    from registry.store import Store
    from registry.store.audits import read_audit_items

    with Store.open(db) as store:
        with store.read() as connection:
            choices = load_choices(connection, audit_taxonomy(connection, number), dictionaries)
        given = read_label_file(file, choices, by=labelled_by, at=stamp(time.time()), source=AUDIT)
        done = import_audit_answers(store, number, given, replace=replace)
        with store.read() as connection:
            left = sum(item.answer is None for item in read_audit_items(connection, number))
    if len(done.unknown) == len(given):
        raise InputError(f"{file}: none of its names is in audit {number}, such as {done.unknown[0]}")
    click.echo(
        f"Answered {len(done.labelled):,} names; {len(done.same):,} had that answer, and {left:,} have none yet."
    )
    warn_of_names("left with another answer, which --replace would replace", done.kept)
    warn_of_names("not in this audit's sample, and left out", done.unknown)

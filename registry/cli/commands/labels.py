import time
from pathlib import Path

import click

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.cli.options import FILE, db_option, dictionaries_option, output_option, taxonomy_option
from registry.core.terminal import warn
from registry.formats.output import text_output


@click.group("labels")
def command() -> None:
    """Import, export and withdraw people's labels.

    \b
    Examples:
      tld-census labels export --db census.db --output labels.csv
      tld-census labels import labels.csv --db census.db
    """


@command.command("export")
@db_option
@taxonomy_option
@output_option
@click.option("--separator", type=click.Choice([",", ";"]), default=",", help="Between cells.")
def export(db: str, taxonomy: str, output: Path | None, separator: str) -> None:
    """Write each name's label as CSV, with who gave it and when.

    \b
    Example:
      tld-census labels export --db census.db --output labels.csv
    """
    from registry.review.label_files import export_labels
    from registry.store import Store
    from registry.store.taxonomies import find_taxonomy

    with Store.open(db) as store, store.read() as connection, text_output(output) as file:
        export_labels(connection, find_taxonomy(connection, taxonomy).id, file, separator)


@command.command("import")
@click.argument("file", type=FILE)
@db_option
@taxonomy_option
@click.option("--labelled-by", default="import", show_default=True, help="For the rows that name nobody.")
@click.option("--replace", is_flag=True, help="Replace labels that differ. The earlier ones stay in the history.")
@dictionaries_option
def import_(file: Path, db: str, taxonomy: str, labelled_by: str, replace: bool, dictionaries: Path | None) -> None:
    """Read labels from CSV or XLSX: the columns domain and label, and optionally sector, by, at and note.

    A file with a bad row changes nothing. Imported labels override the machine's, and never enter an audit.

    \b
    Example:
      tld-census labels import labels.csv --db census.db
    """
    from registry.review.answers import load_choices
    from registry.review.importing import import_labels
    from registry.review.label_files import read_label_file
    from registry.store import Store

    with Store.open(db) as store:
        with store.read() as connection:
            choices = load_choices(connection, taxonomy, dictionaries)
        given = read_label_file(file, choices, by=labelled_by, at=stamp(time.time()))
        done = import_labels(store, given, replace=replace)
    if len(done.unknown) == len(given):
        raise InputError(f"{file}: none of its names is in the store, such as {done.unknown[0]}")
    click.echo(f"Labelled {len(done.labelled):,} of {len(given):,} names; {len(done.same):,} had that label already.")
    for words, names in {
        "left with another label, which --replace would replace": done.kept,
        "not in the store": done.unknown,
        "with no site in sight, so their labels do not count yet": done.without_site,
        "found parked, and now counted as active by their labels": done.unparked,
    }.items():
        warn_of_names(words, names)


def warn_of_names(words: str, names: list[str]) -> None:
    if names:
        warn(f"{words}: {len(names):,} ({', '.join(names[:5])}{', ...' * (len(names) > 5)})")


@command.command("withdraw")
@click.argument("names", nargs=-1, required=True)
@db_option
@taxonomy_option
@dictionaries_option
def withdraw(names: tuple[str, ...], db: str, taxonomy: str, dictionaries: Path | None) -> None:
    """Remove each name's latest label, so that the one before it holds, or else the machine's answer.

    \b
    Example:
      tld-census labels withdraw poggiodeicorvi.example --db census.db
    """
    from registry.formats.lists import domain_of
    from registry.review.decisions import take_back
    from registry.review.labels import latest_settlement
    from registry.review.locking import reviewing
    from registry.store import Store
    from registry.store.taxonomies import find_taxonomy

    with Store.open(db) as store, reviewing(store) as connection:
        find_taxonomy(connection, taxonomy, dictionaries)
        settlements = {latest_settlement(connection, domain_of(name), taxonomy) for name in names}
        for settlement in settlements:
            take_back(connection, settlement)
    click.echo(f"Labels withdrawn: {len(settlements):,}.")

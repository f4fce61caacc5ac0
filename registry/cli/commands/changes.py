"""The `changes` command."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from registry.cli.commands.export import format_of, separator_option
from registry.cli.filters import NIGHT_NUMBER
from registry.cli.options import db_option, output_option
from registry.core.change_kinds import KIND_CHOICES
from registry.core.terminal import plain, warn
from registry.formats.output import text_output

if TYPE_CHECKING:
    from registry.reports.changes.listing import FoundChanges, NamedChange

FORMATS = ("text", "jsonl", "csv")
MAX_EVIDENCE_CHARACTERS = 120


@click.command("changes")
@db_option
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(KIND_CHOICES, case_sensitive=False),
    metavar="KIND",
    multiple=True,
    help=f"Only this kind; repeatable. One of: {', '.join(KIND_CHOICES)}.",
)
@click.option("--from-night", type=NIGHT_NUMBER, help="List changes since this night. Default: the one before.")
@click.option("--to-night", "--night", type=NIGHT_NUMBER, help="List changes up to this night. Default: the last.")
@click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: as --output ends, or text.")
@output_option
@separator_option
def command(
    db: str,
    kinds: tuple[str, ...],
    from_night: int | None,
    to_night: int | None,
    file_format: str | None,
    output: Path | None,
    separator: str,
) -> None:
    """List the names that changed in the last night, the likely takeovers first.

    Each line is one change, so a name may have several. What only a new model or our own sight changed is listed
    when --kind asks for it. A flag is a lead for a person, not a finding.

    \b
    Examples:
      tld-census changes --db census.db
      tld-census changes --db census.db --kind flagged --kind new-shop --output leads.csv
    """
    from msgspec.structs import asdict

    from registry.formats.export.writers import write_csv, write_jsonl
    from registry.reports.changes.listing import NamedChange, describe_changes, find_changes
    from registry.store import Store

    file_format = file_format or format_of(output, FORMATS)
    with text_output(output, spool=True) as file, Store.open(db) as store, store.read() as connection:
        found = find_changes(connection, kinds, from_night=from_night, to_night=to_night)
        changes = describe_changes(connection, found.events)
        if file_format == "text":
            _write_text(file, changes, max((len(event.domain) for event in found.events), default=0))
        elif file_format == "csv":
            write_csv(file, map(asdict, changes), NamedChange.__struct_fields__, separator)
        else:
            write_jsonl(file, map(asdict, changes))
    _sum_up(found)


def _write_text(file: TextIO, changes: Iterable["NamedChange"], width: int) -> None:
    for change in changes:
        line = f"{change.kind:<14}  {change.domain:<{min(width, 40)}}  {change.summary}"
        if change.evidence and change.kind in ("takeover", "flagged", "found-flagged"):
            found = "; ".join(words for one in change.evidence.values() for words in one["found"])
            line += f"  ({found[:MAX_EVIDENCE_CHARACTERS]})" * bool(found)
        file.write(f"{plain(line).rstrip()}\n")


def _sum_up(found: "FoundChanges") -> None:
    """On standard error, so that the changes can be piped."""
    if not (span := found.span):
        click.echo("There is nothing to compare yet: changes take two nights.", err=True)
        return
    counts = ", ".join(f"{count:,} {kind}" for kind, count in found.counts.items())
    until = f"night {span.end}" if span.end > span.start else "now"
    click.echo(f"From night {span.start} to {until}: {counts or 'no such change'}.", err=True)
    for night in found.troubled:
        warn(f"night {night} should not be trusted, and our own trouble may pass for change in the web")
    if not found.is_finished:
        warn(f"night {span.end} has not finished, so there may be more")

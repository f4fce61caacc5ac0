import itertools
import json
import sys
from pathlib import Path

import click

from registry.cli import options
from registry.core.terminal import plain
from registry.formats.output import text_output


@click.command()
@click.argument("name", nargs=-1)
@options.db_option
@click.option("--kind", type=click.Choice(["place", "person", "organisation"]), help="Only entities of this kind.")
@click.option("--year", type=click.IntRange(1991, 2099), help="Only the captures of this year.")
@click.option("--captures", is_flag=True, help="List each capture that mentions NAME, with its URL and time.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="At most this many lines.")
@click.option("--json", "as_json", is_flag=True, help="One object a line, in place of tab-separated columns.")
@options.output_option
def command(
    name: tuple[str, ...],
    db: str,
    kind: str | None,
    year: int | None,
    captures: bool,
    limit: int | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Find the domains and captures whose archived URLs mention NAME.

    With no NAME, list the places, persons and organisations, commonest first.

    \b
    Example:
      tld-census entities Montalcino --db census.db --captures
    """
    from contextlib import closing

    from registry.archive.entities import stored_spellings
    from registry.store import Store
    from registry.store.mentions import MIN_URLS, count_mentions, list_captures

    if captures and not name:
        raise click.UsageError("--captures needs a NAME")
    wanted, count = stored_spellings(" ".join(name)) if any(name) else [], 0
    with Store.open(db) as store, store.read() as connection, text_output(output) as stream:
        search = list_captures if captures else count_mentions
        with closing(search(connection, wanted, kind, year)) as rows:
            for count, row in enumerate(itertools.islice(rows, limit), 1):
                if count == 1 and not as_json:
                    print(*row, sep="\t", file=stream)
                print(json.dumps(row) if as_json else "\t".join(plain(str(cell)) for cell in row.values()), file=stream)
    if not count:
        print(f"nothing found; an entity is kept when {MIN_URLS} or more archived URLs hold it", file=sys.stderr)

from pathlib import Path

import click

from crawler.core.errors import InputError
from registry.cli.options import db_option
from registry.formats.output import whole_file


@click.command("backup")
@db_option
@click.argument("copy", type=click.Path(dir_okay=False, path_type=Path))
def command(db: str, copy: Path) -> None:
    """Copy a SQLite store, even while a night runs.

    The copy is a store: to restore, give it as --db. For PostgreSQL, use pg_dump.

    \b
    Example:
      tld-census backup --db census.db census-monday.db
    """
    from registry.store import Store

    with Store.open(db) as store:
        if store.path is None:
            raise InputError("back up a PostgreSQL store with `pg_dump --format custom`")
        if copy.exists():
            raise InputError(f"{copy}: exists already")
        with whole_file(copy) as partial:
            store.copy_to(partial)

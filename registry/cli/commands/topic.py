import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from crawler.core.clock import stamp
from registry.cli.options import FILE, db_option, output_option
from registry.core.terminal import plain
from registry.formats.output import text_output


@click.group("topic")
def command() -> None:
    """Count a new subject in the stored text, from a few words and a few dozen labels.

    \b
    Examples:
      tld-census topic add bike-hire "noleggio biciclette" --db census.db
      tld-census topic next bike-hire --db census.db
      tld-census topic apply bike-hire --db census.db
    """


@contextmanager
def _counter(doing: str) -> Iterator[Callable[[int], None]]:
    """Show a running count of sites on a terminal."""
    shown = sys.stderr.isatty()
    try:
        yield lambda count: click.echo(f"\r\x1b[K{doing}: {count:,} sites", nl=False, err=True) if shown else None
    finally:
        if shown:
            click.echo("\r\x1b[K", nl=False, err=True)


@command.command()
@click.argument("name")
@click.argument("description")
@db_option
def add(name: str, description: str, db: str) -> None:
    """Start a topic. DESCRIPTION is a few words that its sites would use, in their language.

    A topic is a taxonomy whose categories are yes and no, so every command with --taxonomy takes its name.

    \b
    Example:
      tld-census topic add bike-hire "noleggio biciclette" --db census.db
    """
    from registry.store import Store
    from registry.topics.catalogue import add_topic
    from registry.topics.profiles import backfill_profiles

    with Store.open(db) as store, _counter("Reading the stored text, once for all topics") as progress:
        backfill_profiles(store, progress)
        add_topic(store, name, description, at=stamp(time.time()))
    click.echo(f"Added {name}. `tld-census topic next {name}` gives the first sites to label.")


@command.command("next")
@click.argument("name")
@db_option
@click.option("--size", type=int, default=10, show_default=True, help="How many sites.")
def next_(name: str, db: str, size: int) -> None:
    """Print the domains whose labels would teach the topic most, one a line.

    It learns from the labels so far, and says on standard error how good the topic is and whether more labels help.
    Give the answers, yes or no, with `labels import --taxonomy NAME`.

    \b
    Example:
      tld-census topic next bike-hire --size 10 --db census.db
    """
    from registry.store import Store
    from registry.topics.learning import describe_progress, next_sites

    with Store.open(db) as store:
        chosen = next_sites(store, name, size)
    for domain in chosen.domains:
        click.echo(domain)
    click.echo(describe_progress(chosen.progress) if chosen.domains else "No site is left to label.", err=True)


@command.command()
@click.argument("name")
@db_option
def apply(name: str, db: str) -> None:
    """Answer yes or no for every stored site. A label overrides the answer, and later nights keep it up.

    \b
    Example:
      tld-census topic apply bike-hire --db census.db
    """
    from registry.store import Store
    from registry.topics.applying import apply_topic
    from registry.topics.learning import describe_progress

    with Store.open(db) as store, _counter("Working") as progress:
        done = apply_topic(store, name, at=stamp(time.time()), progress=progress)
    click.echo(f"Answered for {done.sites:,} sites, {done.yes:,} of them yes.")
    click.echo(describe_progress(done.progress))


@command.command("list")
@db_option
def list_all(db: str) -> None:
    """Show each topic, its labels, and whether its answers have learnt from them all.

    \b
    Example:
      tld-census topic list --db census.db
    """
    from registry.store import Store
    from registry.store.topics import list_topics

    with Store.open(db) as store, store.read() as connection:
        for topic in list_topics(connection):
            if topic.applied_at is None:
                state = "not applied" if topic.applied_labels is None else "partly applied: apply it again"
            elif topic.applied_labels != topic.labels:
                state = f"applied when it had {topic.applied_labels:,}"
            else:
                state = f"applied, and up to date on {topic.applied_at[:10]}"
            click.echo(f"{topic.id}: {plain(topic.description)} ({topic.labels:,} labels; {state})")


@command.command()
@click.argument("name")
@click.argument("new_name")
@db_option
def rename(name: str, new_name: str, db: str) -> None:
    """Give a topic another name. Its answers, labels and audits follow.

    \b
    Example:
      tld-census topic rename bike-hire cycle-hire --db census.db
    """
    from registry.store import Store
    from registry.topics.catalogue import rename_topic

    with Store.open(db) as store:
        rename_topic(store, name, new_name)
    click.echo(f"{name} is now {new_name}.")


@command.command()
@click.argument("name")
@db_option
def remove(name: str, db: str) -> None:
    """Delete a topic with its answers, labels and audits. Frozen reports stay.

    \b
    Example:
      tld-census topic remove bike-hire --db census.db
    """
    from registry.store import Store
    from registry.topics.catalogue import remove_topic

    with Store.open(db) as store:
        remove_topic(store, name)
    click.echo(f"Removed {name}, with its answers, labels and audits.")


@command.command("export")
@click.argument("name")
@db_option
@output_option
def export(name: str, db: str, output: Path | None) -> None:
    """Write a topic's description and examples to a file, for another store.

    \b
    Example:
      tld-census topic export bike-hire --db census.db --output bike-hire.json
    """
    from registry.store import Store
    from registry.topics.transfer import export_topic

    with Store.open(db) as store, store.read() as connection, text_output(output) as file:
        file.write(export_topic(connection, name).decode())


@command.command("import")
@click.argument("file", type=FILE)
@db_option
@click.option("--name", help="Default: the name that it had.")
def import_(file: Path, db: str, name: str | None) -> None:
    """Add a topic that `topic export` wrote. It has learnt from its examples, and is ready to apply.

    \b
    Example:
      tld-census topic import bike-hire.json --db other.db
    """
    from registry.store import Store
    from registry.topics.profiles import backfill_profiles
    from registry.topics.transfer import import_topic

    with Store.open(db) as store, _counter("Reading the stored text, once for all topics") as progress:
        name, examples = import_topic(store, file, name, at=stamp(time.time()))
        backfill_profiles(store, progress)
    click.echo(f"Added {name}, with {examples:,} examples. `tld-census topic apply {name}` answers for this store.")

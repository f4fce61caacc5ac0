from itertools import groupby
from pathlib import Path

import click

from crawler.core.errors import CensusError, InputError
from registry.cli.commands.train import labels_option
from registry.cli.options import db_option, dictionaries_option, output_option, taxonomy_option
from registry.core.terminal import plain
from registry.formats.output import text_output


@click.group("dictionary")
def command() -> None:
    """Check the word lists, find words for them, and see which ones made a store.

    \b
    Example:
      tld-census dictionary check --dictionaries my-words
    """


@command.command()
@dictionaries_option
def check(dictionaries: Path | None) -> None:
    """List duplicates, conflicts and entries that can never match. Exit status 1 if there are any.

    \b
    Example:
      tld-census dictionary check --dictionaries my-words
    """
    from classify import checking

    problems = checking.check(dictionaries)
    for problem in problems:
        click.echo(plain(str(problem)))
    if problems:
        raise CensusError(f"problems in the word lists: {len(problems):,}")
    click.echo("No duplicates, conflicts or entries that can never match.")


@command.command()
@db_option
@labels_option
@taxonomy_option
@click.option("--category", "wanted", multiple=True, help="Only for this category; repeatable.")
@click.option("--words", type=click.IntRange(1, 10_000), default=20, show_default=True, help="For each category.")
@dictionaries_option
@output_option
def propose(
    db: str,
    labels: Path | None,
    taxonomy: str,
    wanted: tuple[str, ...],
    words: int,
    dictionaries: Path | None,
    output: Path | None,
) -> None:
    """Propose words that a category's labelled sites use and its list lacks, by TF-IDF.

    They come in the format of a word list. Read them before you paste them in.

    \b
    Example:
      tld-census dictionary propose --db census.db --labels labels.csv --category wine
    """
    from classify.dictionary import Dictionaries
    from classify.learning import proposing
    from classify.learning.examples import prepare
    from classify.reading import Reader
    from registry.review.training import trainable_choices, training_examples
    from registry.store import Store

    reader = Reader(dictionaries)
    lists = Dictionaries(reader.lemmatisers, dictionaries)
    with Store.open(db) as store, store.read() as connection:
        choices = trainable_choices(connection, taxonomy, dictionaries)
        categories = choices.taxonomy.listed
        if unknown := set(wanted) - set(categories):
            raise InputError(f"no word list for {min(unknown)!r}; use one of {', '.join(categories)}")
        prepared = [prepare(example, reader, lists) for example in training_examples(connection, labels, choices)]
    proposals = [
        found for name in wanted or categories for found in proposing.propose(prepared, lists, taxonomy, name, words)
    ]
    proposals.sort(key=lambda found: (found.category, found.language))
    if not proposals:
        click.echo(f"Nothing to propose: no new word stands in {proposing.MIN_SITES} sites of a category.", err=True)
    with text_output(output) as file:
        for (category, language), group in groupby(proposals, lambda found: (found.category, found.language)):
            file.write(f"# For taxonomies/{taxonomy}/{category}.txt\n[{language} positive]\n")
            for found in group:
                figures = f"TF-IDF {found.score:.3f}, in {found.sites} of its sites and {found.other_sites} others"
                file.write(f"{plain(found.word):24} # {figures}\n")
            file.write("\n")


@command.command("list")
@db_option
@dictionaries_option
def list_all(db: str, dictionaries: Path | None) -> None:
    """Name the taxonomies that --taxonomy takes, and the own dictionaries and model that the store was made with.

    \b
    Example:
      tld-census dictionary list --db census.db
    """
    from classify.taxonomy import NACE
    from registry.store import Store, taxonomies

    with Store.open(db) as store, store.read() as connection:
        for name, taxonomy in taxonomies.known_taxonomies(connection, dictionaries).items():
            if name != NACE:
                click.echo(plain(f"{name}: {', '.join(taxonomy.categories)}"))
        for used in taxonomies.list_classifier_inputs(connection):
            click.echo(plain(f"Made with --{used.option} {used.path}, last on {used.used_at[:10]}."))


@command.command()
@db_option
@click.option("--own-dictionaries", "own_words", is_flag=True, help="Your dictionaries, and their taxonomies' answers.")
@click.option("--own-model", is_flag=True, help="Your model.")
@click.option("--own-taxonomy", "names", metavar="NAME", multiple=True, help="One taxonomy's answers; repeatable.")
def forget(db: str, own_words: bool, own_model: bool, names: tuple[str, ...]) -> None:
    """Tell a store that nights will run without something that it was made with, so that they stop warning.

    People's labels stay, and hold again if the taxonomy comes back.

    \b
    Example:
      tld-census dictionary forget --db census.db --own-model
    """
    from registry.store import Store, taxonomies

    if not (own_words or own_model or names):
        raise InputError("say what to forget: --own-dictionaries, --own-model or --own-taxonomy NAME")
    with Store.open(db) as store, store.night_lock(), store.write() as connection:
        own = taxonomies.remembered_taxonomies(connection)
        if unknown := set(names) - own.keys():
            raise InputError(f"{min(unknown)!r} is no taxonomy of your own dictionaries in this store")
        for name in own if own_words else names:
            taxonomies.forget_taxonomy(connection, name)
        for option, wanted in (("dictionaries", own_words), ("model", own_model)):
            if wanted:
                taxonomies.forget_classifier_input(connection, option)
    click.echo("Forgotten. `tld-census reclassify` shows what the next night would change.")

from itertools import groupby
from pathlib import Path

import click

from crawler.core.errors import CensusError, InputError
from registry.cli.commands.train import labels_option
from registry.cli.options import db_option, dictionaries_option, output_option
from registry.core.terminal import plain
from registry.formats.output import text_output


@click.group("dictionary")
def command() -> None:
    """Check the word lists, or find words for them.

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
@click.option("--category", "wanted", multiple=True, help="Only for this category; repeatable.")
@click.option("--words", type=click.IntRange(1, 10_000), default=20, show_default=True, help="For each category.")
@dictionaries_option
@output_option
def propose(
    db: str, labels: Path | None, wanted: tuple[str, ...], words: int, dictionaries: Path | None, output: Path | None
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
    from classify.taxonomy import AGRIFOOD
    from registry.review.training import training_examples
    from registry.store import Store

    reader = Reader(dictionaries)
    lists = Dictionaries(reader.lemmatisers, dictionaries)
    categories = lists.taxonomies[AGRIFOOD].listed
    if unknown := set(wanted) - set(categories):
        raise InputError(f"no word list for {min(unknown)!r}; use one of {', '.join(categories)}")
    with Store.open(db) as store, store.read() as connection:
        prepared = [prepare(example, reader, lists) for example in training_examples(connection, labels, dictionaries)]
    proposals = [found for name in wanted or categories for found in proposing.propose(prepared, lists, name, words)]
    proposals.sort(key=lambda found: (found.category, found.language))
    if not proposals:
        click.echo(f"Nothing to propose: no new word stands in {proposing.MIN_SITES} sites of a category.", err=True)
    with text_output(output) as file:
        for (category, language), group in groupby(proposals, lambda found: (found.category, found.language)):
            file.write(f"# For taxonomies/{AGRIFOOD}/{category}.txt\n[{language} positive]\n")
            for found in group:
                figures = f"TF-IDF {found.score:.3f}, in {found.sites} of its sites and {found.other_sites} others"
                file.write(f"{plain(found.word):24} # {figures}\n")
            file.write("\n")

from itertools import islice
from pathlib import Path

import click

from registry.cli.options import FILE, db_option, dictionaries_option

labels_option = click.option("--labels", type=FILE, help="A table with the columns domain and category: CSV or XLSX.")


@click.command("train")
@db_option
@labels_option
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The new model.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, help="Of splits and clusters.")
@click.option(
    "--cluster-sites",
    type=click.IntRange(min=1),
    metavar="N",
    help="Rebuild the word clusters from the text of up to N stored sites. Default: keep the shipped ones.",
)
@dictionaries_option
def command(
    db: str, labels: Path | None, output: Path, seed: int, cluster_sites: int | None, dictionaries: Path | None
) -> None:
    """Make a model from reviewers' labels, a labels file and the stored pages.

    The shipped training text is added to yours. Sites of an audit sample are left out, so that `evaluate` can score
    on them. The same input and seed give the same model.

    \b
    Example:
      tld-census train --db census.db --labels labels.csv --output spring.npz
    """
    from classify.dictionary import Dictionaries
    from classify.learning.examples import corpus
    from classify.learning.trainer import prepare_all, train
    from classify.model import CATEGORY_MODEL, load_model
    from classify.reading import Reader
    from classify.tokens import nltk_tokenizer
    from registry.formats.output import binary_output
    from registry.review.answers import load_choices
    from registry.review.training import crawled_text, training_examples
    from registry.store import Store

    def progress(message: str) -> None:
        click.echo(message, err=True)

    with Store.open(db) as store, binary_output(output) as file:
        with store.read() as connection:
            examples = training_examples(connection, labels, load_choices(connection, dictionaries=dictionaries))
            reader, shipped = Reader(dictionaries, nltk_tokenizer()), load_model(CATEGORY_MODEL)
            words, clusters = Dictionaries(reader.lemmatisers, dictionaries), shipped.space.clusters
            if cluster_sites or clusters is None:
                from classify.learning.clusters import build_clusters

                progress("Learning word clusters from the stored text")
                clusters = build_clusters(lambda: islice(crawled_text(connection, reader), cluster_sites), seed)
        written = corpus()
        progress(f"Reading {len(examples):,} labelled sites and {len(written):,} model-written texts")
        model = train(prepare_all(examples + written, reader, words), clusters, shipped.coefficients, seed, progress)
        model.write(file)
    progress(f"Wrote {output}. Score it with `evaluate`, and use it with --model.")

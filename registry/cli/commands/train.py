from itertools import islice
from pathlib import Path

import click

from classify.taxonomy import AGRIFOOD
from crawler.core.errors import InputError
from registry.cli.options import EXISTING_FILE, FILE, db_option, dictionaries_option, taxonomy_option

labels_option = click.option("--labels", type=FILE, help="A table with the columns domain and category: CSV or XLSX.")


@click.command("train")
@db_option
@labels_option
@taxonomy_option
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The new model.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, help="Of splits and clusters.")
@click.option(
    "--cluster-sites",
    type=click.IntRange(min=1),
    metavar="N",
    help="Rebuild the word clusters from the text of up to N stored sites. Default: keep those in use.",
)
@click.option(
    "--model",
    type=EXISTING_FILE,
    help="The model in use, to compare with. Its other taxonomies are copied to the new one. Default: the shipped one.",
)
@dictionaries_option
def command(
    db: str,
    labels: Path | None,
    taxonomy: str,
    output: Path,
    seed: int,
    cluster_sites: int | None,
    model: Path | None,
    dictionaries: Path | None,
) -> None:
    """Make a model from reviewers' labels, a labels file and the stored pages, and say whether it is better.

    The shipped training text is added to yours. Sites of an audit sample are left out, so that `evaluate` can score
    on them. The same input and seed give the same model.

    \b
    Example:
      tld-census train --db census.db --labels labels.csv --output spring.npz
    """
    from classify.classifier import SiteClassifier
    from classify.learning.evaluation import predictions
    from classify.learning.tables import training_verdict
    from classify.learning.trainer import Trainer
    from classify.model import load_models, write_models
    from classify.tokens import nltk_tokenizer
    from registry.formats.output import binary_output
    from registry.review.training import crawled_text, trainable_choices, training_examples
    from registry.store import Store

    def progress(message: str) -> None:
        click.echo(message, err=True)

    if cluster_sites and taxonomy != AGRIFOOD:
        raise InputError(f"only the {AGRIFOOD} model uses word clusters; leave out --cluster-sites")
    with Store.open(db) as store, binary_output(output) as file:
        with store.read() as connection:
            choices = trainable_choices(connection, taxonomy, dictionaries)
            examples = training_examples(connection, labels, choices)
            in_use, clusters = SiteClassifier.load(model, dictionaries, nltk_tokenizer()), None
            if cluster_sites:
                from classify.learning.clusters import build_clusters

                progress("Learning word clusters from the stored text")
                clusters = build_clusters(lambda: islice(crawled_text(connection, in_use.reader), cluster_sites), seed)
        trainer = Trainer(in_use, seed, progress)
        trainer.train(taxonomy, examples, clusters=clusters)
        write_models(file, (load_models(model) if model else {}) | {taxonomy: trainer.classifier.models[taxonomy]})
    unseen = [example for example in examples if not in_use.has_seen(taxonomy, example.site)]
    click.echo(
        training_verdict(trainer.cross_validated(taxonomy, unseen), predictions(choices.taxonomy, unseen, in_use))
    )
    progress(f"Wrote {output}. Score it with `evaluate`, and use it with --model.")

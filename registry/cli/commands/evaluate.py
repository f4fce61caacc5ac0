import json
import sys
from pathlib import Path

import click

from classify.nace import REVISIONS
from crawler.core.errors import InputError
from registry.cli.commands.train import labels_option
from registry.cli.options import (
    EXISTING_FILE,
    db_option,
    dictionaries_option,
    model_option,
    output_option,
    taxonomy_option,
)
from registry.core.terminal import warn
from registry.formats.output import text_output


@click.command("evaluate")
@db_option
@labels_option
@taxonomy_option
@click.option(
    "--revision",
    type=click.Choice(list(REVISIONS)),
    default="nace2",
    show_default=True,
    help="Of the labels' sector codes.",
)
@model_option
@click.option("--against", type=EXISTING_FILE, help="Compare with this other model.")
@click.option("--against-shipped", is_flag=True, help="Compare with the shipped model.")
@click.option("--allow-training-domains", is_flag=True, help="Score even on sites that a model learnt from.")
@click.option("--format", "file_format", type=click.Choice(["text", "json"]), default="text")
@dictionaries_option
@output_option
def command(
    db: str,
    labels: Path | None,
    taxonomy: str,
    revision: str,
    model: Path | None,
    against: Path | None,
    against_shipped: bool,
    allow_training_domains: bool,
    file_format: str,
    dictionaries: Path | None,
    output: Path | None,
) -> None:
    """Score a model on labelled sites: a labels file, or else the latest audit sample.

    \b
    Example:
      tld-census evaluate --db census.db --labels test.csv --model spring.npz --against-shipped
    """
    if against and against_shipped:
        raise InputError("give --against or --against-shipped, not both")

    from classify.classifier import SiteClassifier
    from classify.learning import evaluation, tables
    from registry.review.training import audit_labels, examples_of, read_training_labels, trainable_choices
    from registry.store import Store
    from registry.store.labels import audit_sites

    with Store.open(db) as store, store.read() as connection:
        choices = trainable_choices(connection, taxonomy, dictionaries)
        labelled = read_training_labels(labels, choices, revision) if labels else audit_labels(connection, taxonomy)
        examples = examples_of(connection, labelled, () if labels else audit_sites(connection))

    reports, outcomes = [], []
    for path in (model, against) if against or against_shipped else (model,):
        classifier = SiteClassifier.load(path, dictionaries)
        seen = [example.site.domain for example in examples if classifier.has_seen(taxonomy, example.site)]
        if seen:
            fault = f"{path or 'the shipped model'} learnt from {len(seen):,} of these sites, such as {seen[0]}"
            if not allow_training_domains:
                raise InputError(f"{fault}; score on others, or give --allow-training-domains")
            warn(f"{fault}, so its figures are not accuracy")
        with click.progressbar(examples, label=f"Scoring {classifier.version}", file=sys.stderr) as bar:
            found = evaluation.predictions(choices.taxonomy, bar, classifier)
        outcomes.append(found)
        reports.append({"version": classifier.version, "training_sites": len(seen), **evaluation.evaluate(found)})

    report = reports[0]
    if len(reports) == 2:
        report |= {"against": reports[1], "comparison": evaluation.compare(*outcomes)}
    with text_output(output) as file:
        file.write(json.dumps(report, indent=2) + "\n" if file_format == "json" else tables.as_text(report))

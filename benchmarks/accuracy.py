"""The figures of docs/accuracy.md: python -m benchmarks.accuracy DATA [--held-out] [--cross-validate]"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from classify.classifier import SiteClassifier
from classify.learning.evaluation import Prediction, evaluate, predictions, proportion
from classify.learning.examples import Example, one_page, read_written, shortened
from classify.learning.tables import figure
from classify.learning.trainer import Trainer
from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD
from training import names, sources
from training.build import build
from training.sources import SELECTED, SET_ASIDE, UNSELECTED, Sample

SHORT = Path(__file__).with_name("short-descriptions.tsv")
ABROAD = Path(__file__).with_name("short-descriptions-abroad.tsv")


def predicted(classifier: SiteClassifier, examples: Sequence[Example]) -> list[Prediction]:
    return predictions(classifier.dictionaries.taxonomies[AGRIFOOD], examples, classifier)


def row(name: str, cells: Sequence[str]) -> None:
    print(f"| {name} |", " | ".join(cells), "|")


def called_agrifood(outcomes: Sequence[Prediction], are_agrifood: bool) -> str:
    some = [it for it in outcomes if (it.example.category != NON_AGRIFOOD) == are_agrifood]
    return figure(proportion((it.result.category != NON_AGRIFOOD, 1) for it in some))


def agrifood_table(sets: Mapping[str, list[Prediction]]) -> None:
    reports = [evaluate(outcomes) for outcomes in sets.values()]
    print()
    row("Figure", [f"{name} ({len(outcomes)})" for name, outcomes in sets.items()])
    row("agrifood found", [called_agrifood(outcomes, True) for outcomes in sets.values()])
    row("false alarms", [called_agrifood(outcomes, False) for outcomes in sets.values()])
    for classifier in ("final", "dictionary", "svm"):
        for table in (AGRIFOOD, "categories"):
            row(f"{classifier}, {table}, F1", [figure(it["classifiers"][classifier][table]["f1"]) for it in reports])
    for name in ("sector_accuracy", "accuracy", "disagreements", "errors_among_disagreements"):
        row(name, [figure(report[name]) for report in reports])
    for name in ("mean_confidence", "mean_confidence_when_wrong"):
        row(name, [f"{report[name]:.3f}" if report[name] else "-" for report in reports])


def site_tables(sets: Mapping[str, list[tuple[Sample, Prediction]]]) -> None:
    agrifood_table({name: [outcome for _, outcome in pairs] for name, pairs in sets.items()})
    for title, counted in (("industry, any label", None), ("industry, first label", 1)):
        right = ([(it.result.industry in sample.industries[:counted], 1) for sample, it in s] for s in sets.values())
        row(title, [figure(proportion(trials)) for trials in right])
    sure = (fmean(it.result.industry_confidence or 0 for _, it in pairs) for pairs in sets.values())
    row("mean industry_confidence", [f"{value:.3f}" for value in sure])


def real_sites(data: Path, group: str) -> list[Sample]:
    return [it for it in sources.sample_sites(data, own_names=False) if it.group == group and it.is_real]


def held_out_sites(data: Path) -> None:
    """The owners that were set aside, scored by a build that leaves them out altogether."""
    others = [it for it in sources.sample_sites(data, own_names=True) if it.group != SET_ASIDE]
    classifier, samples = build(data, lambda _: None, others).classifier, real_sites(data, SET_ASIDE)
    versions = {SET_ASIDE: [it.example for it in samples], "shortened": [shortened(it.example) for it in samples]}
    site_tables({name: list(zip(samples, predicted(classifier, it), strict=True)) for name, it in versions.items()})


def cross_validated_sites(trainer: Trainer, data: Path) -> None:
    """All sites, each scored by the SVMs of the fold that leaves its owner out."""
    sets = {}
    for group in (SET_ASIDE, UNSELECTED, SELECTED):
        some = real_sites(data, group)
        sets[group] = list(zip(some, trainer.cross_validated(AGRIFOOD, [it.example for it in some]), strict=True))
    site_tables(sets)


def short_descriptions(shipped: SiteClassifier) -> None:
    """The errors of the odd Italian rows were read while the corpus and word lists were improved; the even, never."""
    italian, abroad = list(read_written(SHORT))[1::2], list(read_written(ABROAD))
    sets = {
        "Italian": italian,
        "untitled": [replace(it, site=one_page("", it.site.pages[0].blocks[0].text, "it")) for it in italian],
        **{code: [it for it in abroad if it.site.pages[0].language == code] for code in ("fr", "es")},
    }
    outcomes = {name: predicted(shipped, examples) for name, examples in sets.items()}
    agrifood_table(outcomes)
    farms = ([(it.is_right, 1) for it in found if it.example.category == "farmhouse"] for found in outcomes.values())
    row("farmhouses found", [figure(proportion(trials)) for trials in farms])


def peoples_text(shipped: SiteClassifier, data: Path) -> None:
    """Paragraphs that people wrote. They placed word clusters, unlabelled. These errors were never read."""
    shops = [
        one_page(row["name"] or "", row["text"], "de")
        for row in sources.rows(data, "text/german-farm-shops")
        if len((row["text"] or "").split()) >= 10
    ]
    articles = [
        one_page("", row["text"], "it") for row in sources.rows(data, "text/italian") if row["genre"].startswith("wiki")
    ]
    print()
    for name, sites in (("German farm shops", shops[1::2]), ("Italian news and encyclopedia texts", articles)):
        called = ((shipped.classify(site).category != NON_AGRIFOOD, 1) for site in sites)
        print(f"Of {len(sites)} {name}, called agrifood:", figure(proportion(called)))


def guesses(shipped: SiteClassifier, data: Path) -> None:
    examples = [example for example, _ in names.named_domains(data, 1)]
    answers = [shipped.guess_from_words(example.site.domain, []) for example in examples]
    cases = list(zip(examples, answers, names.tld_weights(examples), strict=True))
    print(f"\nGuesses from {len(cases)} bare names, weighted to {names.AGRIFOOD_SHARE:.0%} agrifood")
    for title, wanted in (("agrifood", True), ("non-agrifood", False)):
        part = [(e.accepts(said), sure, w) for e, (said, sure), w in cases if (said != NON_AGRIFOOD) == wanted]
        confidence = sum(sure * weight for _, sure, weight in part) / sum(weight for *_, weight in part)
        print(f"Said {title}: right {figure(proportion((r, w) for r, _, w in part))}, confidence {confidence:.3f}")
    found = ((e.accepts(said), w) for e, (said, _), w in cases if e.category != NON_AGRIFOOD)
    print("Agrifood names given their category:", figure(proportion(found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--held-out", action="store_true", help="also build without the sites set aside, and score them"
    )
    parser.add_argument("--cross-validate", action="store_true", help="also build from all sites, and score each fold")
    options = parser.parse_args()
    if options.held_out:
        held_out_sites(options.data)
    if options.cross_validate:
        cross_validated_sites(build(options.data, lambda _: None), options.data)
    shipped = SiteClassifier.load()
    short_descriptions(shipped)
    peoples_text(shipped, options.data)
    guesses(shipped, options.data)


if __name__ == "__main__":
    main()

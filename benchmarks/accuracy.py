"""The figures of docs/accuracy.md: python -m benchmarks.accuracy DATA [--tables]

The shipped model learnt from every sample site, so this trains five others, and scores each site with the one that
did not see its owner.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classify.classifier import SiteClassifier
from classify.learning.evaluation import Prediction, evaluate, proportion
from classify.learning.examples import Example, corpus, fold_of, one_page, prepare, read_written, shortened
from classify.learning.tables import as_text, figure
from classify.learning.trainer import prepare_all, train
from classify.taxonomy import NON_AGRIFOOD
from training import names, sources
from training.sectors import train_sectors

FOLDS, SEED = 5, 2
SHORT = Path(__file__).with_name("short-descriptions.tsv")


def cross_validate(
    shipped: SiteClassifier, data: Path, sites: Sequence[Example]
) -> tuple[list[Prediction], list[Prediction]]:
    """Each site's outcome, whole and shortened."""
    reader, dictionaries, clusters = shipped.reader, shipped.dictionaries, shipped.model.space.clusters
    assert clusters
    prepared = prepare_all([*sites, *corpus()], reader, dictionaries)
    notes = [prepare(example, reader, dictionaries) for example in sources.official_notes(data)]
    models = []
    for fold in range(FOLDS):
        left_out = {site.owner for site in sites if fold_of(site.owner, FOLDS, SEED) == fold}
        rest = [item for item in prepared if item.example.owner not in left_out]
        models.append(SiteClassifier(train(rest, clusters, {}), train_sectors(rest, notes), reader, dictionaries))

    def outcome(example: Example) -> Prediction:
        return Prediction(example, models[fold_of(example.owner, FOLDS, SEED)].classify(example.site))

    return [outcome(site) for site in sites], [outcome(shortened(site)) for site in sites]


def summary(sets: dict[str, list[Prediction]]) -> None:
    reports = [evaluate(outcomes) for outcomes in sets.values()]
    print("| Figure |", " | ".join(f"{name} ({len(outcomes)})" for name, outcomes in sets.items()), "|")
    for classifier in ("final", "dictionary", "svm"):
        for table in ("agrifood", "categories"):
            cells = (figure(report["classifiers"][classifier][table]["f1"]) for report in reports)
            print(f"| {classifier}, {table}, F1 |", " | ".join(cells), "|")
    for name in ("sector_accuracy", "accuracy", "disagreements", "errors_among_disagreements"):
        print(f"| {name} |", " | ".join(figure(report[name]) for report in reports), "|")
    for name in ("mean_confidence", "mean_confidence_when_wrong"):
        print(f"| {name} |", " | ".join(f"{report[name]:.3f}" if report[name] else "-" for report in reports), "|")
    print("| errors |", " | ".join(str(sum(not o.is_right for o in outcomes)) for outcomes in sets.values()), "|")


def short_descriptions(shipped: SiteClassifier) -> None:
    """The errors of the odd rows were read while the corpus and word lists were improved; those of the even, never."""
    written = list(read_written(SHORT))
    untitled = [replace(e, site=one_page("", e.site.pages[0].blocks[0].text, "it")) for e in written[1::2]]
    sets = {
        name: [Prediction(example, shipped.classify(example.site)) for example in examples]
        for name, examples in (("read half", written[::2]), ("held-out half", written[1::2]), ("untitled", untitled))
    }
    for name, outcomes in sets.items():
        others = [(o.result.category != NON_AGRIFOOD, 1) for o in outcomes if o.example.category == NON_AGRIFOOD]
        farms = [(o.is_right, 1) for o in outcomes if o.example.category == "farmhouse"]
        print(f"\nShort descriptions, {name}")
        print(f"Of {len(others)} other trades, called agrifood:", figure(proportion(others)))
        print(f"Of {len(farms)} farmhouses, found:", figure(proportion(farms)))
    summary(sets)


def peoples_text(shipped: SiteClassifier, data: Path) -> None:
    """Paragraphs that people wrote. They placed word clusters, unlabelled. These errors were never read."""
    shops = [
        one_page(row["name"] or "", row["text"], "de")
        for row in sources.rows(data / "text" / "german-farm-shops.jsonl.gz")
        if len((row["text"] or "").split()) >= 10
    ]
    articles = [
        one_page("", row["text"], "it")
        for row in sources.rows(data / "text" / "italian.jsonl.gz")
        if row["genre"].startswith("wiki")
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
    parser.add_argument("--tables", action="store_true", help="also print every table for the real businesses")
    options = parser.parse_args()
    shipped = SiteClassifier.load()
    sample = sources.sample_sites(options.data, own_names=False)
    whole, short = cross_validate(shipped, options.data, [example for example, _ in sample])
    real = [outcome for outcome, (_, is_real) in zip(whole, sample, strict=True) if is_real]
    summary(
        {
            "real businesses": real,
            "all": whole,
            "all, shortened": short,
        }
    )
    if options.tables:
        print(as_text(evaluate(real)))
    short_descriptions(shipped)
    peoples_text(shipped, options.data)
    guesses(shipped, options.data)


if __name__ == "__main__":
    main()

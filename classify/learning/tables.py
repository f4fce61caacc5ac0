"""An evaluation as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from classify.learning.evaluation import SIGNIFICANT, Prediction, Report, compare, proportion
from classify.taxonomy import NONE

MAX_MATRIX = 30  # Categories.
LOPSIDED = 0.5  # The share of one category among the labels.
_HEADS = ["Sites", "Precision", "Recall", "F1"]
_NAMES = {"svm": "SVM"}


def figure(share: Report | None) -> str:
    return f"{share['value']:.3f} ({share['low']:.2f}-{share['high']:.2f})" if share else "-"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
    return "\n".join([title, *(f"  {line}" for line in lines)])


def _scores(name: str, scores: Report) -> list[str]:
    return [name, str(scores["sites"]), *(figure(scores[key]) for key in ("precision", "recall", "f1"))]


def _name(classifier: str) -> str:
    return _NAMES.get(classifier, classifier.title())


def _titles(report: Report) -> dict[str, str]:
    """The titles of a classifier's tables, by key. Telling a category from none matters only if some site has none."""
    name = report["taxonomy"].capitalize()
    has_negatives = report["negative"] != NONE or NONE in report["confusion"]
    return ({report["taxonomy"]: f"{name} or not"} if has_negatives else {}) | {"categories": f"{name} categories"}


def _summary(reports: Sequence[Report]) -> list[list[str]]:
    return [
        *(
            [f"{title}, F1", *(figure(r["classifiers"]["final"][key]["f1"]) for r in reports)]
            for key, title in _titles(reports[0]).items()
        ),
        ["Accuracy", *(figure(r["accuracy"]) for r in reports)],
        ["Mean confidence", *(_number(r["mean_confidence"]) for r in reports)],
        ["Mean confidence when wrong", *(_number(r["mean_confidence_when_wrong"]) for r in reports)],
        ["Sites where the two disagree", *(figure(r["disagreements"]) for r in reports)],
        ["Share of the errors in those", *(figure(r["errors_among_disagreements"]) for r in reports)],
        ["NACE section, accuracy", *(figure(r["sector_accuracy"]) for r in reports)],
    ]


def _confusion(confusion: dict[str, dict[str, int]], negative: str) -> str:
    found = {*confusion, *(answer for row in confusion.values() for answer in row)}
    names = sorted(found, key=lambda name: (name == negative, name))
    if len(names) > MAX_MATRIX:
        pairs = [
            (count, truth, said) for truth, row in confusion.items() for said, count in row.items() if said != truth
        ]
        commonest = [[truth, said, str(count)] for count, truth, said in sorted(pairs, reverse=True)[:MAX_MATRIX]]
        return _table("Confusion: the commonest mistakes", [["Label", "Final answer", "Sites"], *commonest])
    rows = [
        [f"{number:2} {truth}", *(str(confusion.get(truth, {}).get(answer, ".")) for answer in names)]
        for number, truth in enumerate(names, 1)
    ]
    heads = ["", *(f"{number:2}" for number in range(1, len(names) + 1))]
    return _table("Confusion: a row for each label, a column for each final answer", [heads, *rows])


def _sections(report: Report) -> Iterator[str]:
    weighted = " Figures are weighted by the audit's design; counts are not." if report["weighted"] else ""
    if report.get("training_sites"):
        yield f"NOT ACCURACY: the model learnt from {report['training_sites']:,} of these sites."
    yield f"{report['sites']:,} sites, with 95% intervals.{weighted}"
    yield _table("The final answer", _summary([report]))
    classifiers = report["classifiers"]
    for key, title in _titles(report).items():
        rows = [_scores(_name(name), tables[key]) for name, tables in classifiers.items()]
        yield _table(title, [["Classifier", *_HEADS], *rows])
    for name in filter(classifiers.__contains__, ("dictionary", "svm", "final")):
        rows = [_scores(category, scores) for category, scores in classifiers[name]["each"].items()]
        overall = _scores("Overall", classifiers[name]["categories"])
        yield _table(f"{_name(name)}, by category", [["Category", *_HEADS], *rows, overall])
    yield _confusion(report["confusion"], report["negative"])
    bands = [
        [
            f"{band['above']:.2f}-{band['up_to']:.2f}",
            str(band["sites"]),
            _number(band["confidence"]),
            figure(band["accuracy"]),
        ]
        for band in report["calibration"]
    ]
    yield _table("Calibration", [["Confidence", "Sites", "Mean", "Right"], *bands])


def _comparison(first: Report, second: Report, found: Report) -> Iterator[str]:
    yield _table("Two models", [["", first["version"], second["version"]], *_summary([first, second])])
    verdict = "is unlikely to be chance" if found["p_value"] < SIGNIFICANT else "could be chance"
    yield (
        f"Sites that only the first gets right: {found['only_first_right']}. Only the second: "
        f"{found['only_second_right']}. That difference {verdict} (p = {found['p_value']:.3f})."
    )
    if second["training_sites"]:
        yield f"NOT ACCURACY: the second model learnt from {second['training_sites']:,} of these sites."


def training_verdict(new: Sequence[Prediction], in_use: Sequence[Prediction]) -> str:
    """Whether a new model's cross-validated answers beat those of the model in use, in plain words."""
    if not new:
        return "The model in use learnt from all of these sites, so they cannot tell which is better."
    found = compare(new, in_use)
    gained, lost = found["only_first_right"], found["only_second_right"]
    if found["p_value"] >= SIGNIFICANT:
        verdict = "These labels do not show that the new model is better or worse: the difference could be chance"
    else:
        verdict = f"The new model is {'better' if gained > lost else 'WORSE'} than the one in use, on sites like these"
    accuracies = (figure(proportion((it.is_right, it.weight) for it in model)) for model in (new, in_use))
    lines = [
        _table(
            f"Accuracy on {len(new):,} labelled sites",
            list(zip(("New, cross-validated", "In use"), accuracies, strict=True)),
        ),
        f"Sites that only the new model gets right: {gained:,}. Only the one in use: {lost:,}.",
        f"{verdict} (p = {found['p_value']:.3f}).",
    ]
    commonest, count = Counter(it.example.category for it in new).most_common(1)[0]
    if count > LOPSIDED * len(new) and commonest != new[0].negative:
        lines.append(
            f"{count:,} of these labels are {commonest}, so this says little of a whole zone. Score on an audit."
        )
    return "\n".join(lines)


def as_text(report: Report) -> str:
    compared = _comparison(report, report["against"], report["comparison"]) if "against" in report else ()
    return "\n\n".join([*_sections(report), *compared]) + "\n"

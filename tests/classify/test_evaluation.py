import pytest

from classify.answers import Answer, Verdict
from classify.classifier import Classification
from classify.learning.evaluation import Prediction, compare, evaluate, proportion
from classify.learning.examples import Example, one_page
from classify.learning.tables import as_text

NO = "non-agrifood"


def outcome(label, words, svm, final, confidence=0.9, also=(), weight=1.0):
    verdicts = {"dictionary": {"category": words, "confidence": 0.8}, "svm": {"category": svm, "confidence": 0.6}}
    answer = Answer(final, confidence, *(Verdict(it["category"], it["confidence"], []) for it in verdicts.values()))
    fields = (final, None, "C", confidence, words == svm, verdicts, None, 0.5, None, None, None)
    result = Classification(*fields, answers={"agrifood": answer})
    return Prediction(Example(one_page("", "", "it"), label, "owner", also), result, weight)


OUTCOMES = [
    outcome("wine", "wine", "wine", "wine"),
    outcome("wine", "oil", NO, "oil", also=("oil",)),
    outcome("oil", "wine", "oil", "wine", 0.6),
    outcome("meat", NO, NO, NO, 0.4),
    outcome(NO, NO, "meat", NO),
]


@pytest.mark.parametrize(
    ("classifier", "table", "expected"),
    [
        ("final", "agrifood", (1, 3 / 4, 6 / 7)),
        ("final", "categories", (2 / 3, 2 / 4, 4 / 7)),
        ("svm", "agrifood", (2 / 3, 2 / 4, 4 / 7)),
        ("union", "agrifood", (3 / 4, 3 / 4, 3 / 4)),
        ("intersection", "agrifood", (1, 2 / 4, 4 / 6)),
    ],
)
def test_scores_match_a_count_on_paper(classifier, table, expected):
    scores = evaluate(OUTCOMES)["classifiers"][classifier][table]
    assert [scores[name]["value"] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert scores["f1"]["low"] < scores["f1"]["value"] < scores["f1"]["high"]


def test_errors_confidence_and_confusion():
    report = evaluate(OUTCOMES)
    assert report["errors_among_disagreements"]["value"] == 0.5
    assert report["mean_confidence_when_wrong"] == 0.5
    assert report["confusion"]["wine"] == {"oil": 1, "wine": 1}
    assert [(band["sites"], band["accuracy"]["value"]) for band in report["calibration"]] == [(1, 0), (1, 0), (3, 1)]
    assert "0.857" in as_text(report)


def test_wilsons_interval_is_open_even_without_errors():
    assert proportion([(True, 1)] * 10) == pytest.approx({"value": 1, "low": 0.7225, "high": 1}, abs=1e-3)
    assert proportion([]) is None


def test_a_stratified_sample_is_weighted():
    report = evaluate([outcome(NO, NO, NO, NO, weight=9), outcome("wine", NO, NO, NO)])
    assert report["accuracy"]["value"] == 0.9
    assert "weighted" in as_text(report)


def test_two_models_are_compared_site_by_site():
    right, wrong = outcome(NO, NO, NO, NO), outcome("wine", NO, NO, NO)
    found = compare([right] * 8 + [wrong], [wrong] * 6 + [right] * 2 + [wrong])
    assert found == {"only_first_right": 6, "only_second_right": 0, "p_value": 2 / 64}

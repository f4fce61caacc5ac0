"""A model and a dictionaries folder as the first release made them. Every release must open them: never remake them."""

from pathlib import Path

import pytest

from classify.classifier import SiteClassifier
from crawler.core.errors import InputError
from support.classifying import DAIRY, LAWYER, WINERY, paragraph

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-1"


@pytest.fixture(scope="module")
def classifier():
    return SiteClassifier.load(RELEASE / "model.npz", RELEASE / "dictionaries")


def test_its_model_still_answers(classifier):
    assert classifier.classify(paragraph(*WINERY)).verdicts["svm"]["category"] == "wine"
    assert classifier.classify(paragraph(*LAWYER)).verdicts["svm"]["category"] == "non-agrifood"
    # Only this model's labels taught these words.
    assert classifier.classify(paragraph("Zorbel", "Zorbel e quintaldi, sbrenghi e tarvolli.")).category == "insects"
    assert classifier.has_seen("agrifood", paragraph("", "", domain="zorbel0.it"))
    assert classifier.guess_from_words("sito1.it", ["vini", "cantina", "vigneti", "barbera"])[0] == "wine"


def test_its_dictionaries_still_count(classifier):
    def by_words(*parts):
        return classifier.classify(paragraph(*parts)).verdicts["dictionary"]

    assert by_words("Insetti commestibili", "Grilli e larve.")["category"] == "insects"
    assert by_words("Mleczarnia", "Sery i twaróg od rolników.", "pl")["category"] == "dairy"
    assert "caseificio" not in {item["word"].lower() for item in by_words(*DAIRY)["evidence"]}
    assert classifier.classify(paragraph("Il veliero", "Vele e timoni.")).taxonomies["boats"]["category"] == "sail"


def test_its_model_asks_for_the_dictionaries_that_it_was_trained_with():
    with pytest.raises(InputError, match="define the category 'insects'"):
        SiteClassifier.load(RELEASE / "model.npz")

"""A model and a dictionaries folder as each release made them. Every later one must open them: never remake them."""

import pytest

from classify.classifier import SiteClassifier
from crawler.core.errors import InputError
from support.classifying import DAIRY, LAWYER, WINERY, paragraph
from support.releases import RELEASES


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def classifier(release):
    return SiteClassifier.load(release / "model.npz", release / "dictionaries")


def test_its_model_still_answers(classifier):
    assert classifier.classify(paragraph(*WINERY)).verdicts["svm"]["category"] == "wine"
    assert classifier.classify(paragraph(*LAWYER)).verdicts["svm"]["category"] == "non-agrifood"
    assert classifier.guess_from_words("sito1.it", ["vini", "cantina", "vigneti", "barbera"])[0] == "wine"


def test_its_model_keeps_what_its_labels_taught(release, classifier):
    if release.name == "release-1":
        invented = paragraph("Zorbel", "Zorbel e quintaldi, sbrenghi e tarvolli.")
        assert classifier.classify(invented).category == "insects"
        assert classifier.has_seen("agrifood", paragraph("", "", domain="zorbel0.it"))
    else:
        assert classifier.has_seen("agrifood", paragraph("", "", domain="ilcalicecurioso.example"))
        assert classifier.classify(paragraph(*LAWYER)).taxonomies["boats"]["verdicts"]["svm"]["category"] == "none"


def test_its_dictionaries_still_count(classifier):
    def by_words(*parts):
        return classifier.classify(paragraph(*parts)).verdicts["dictionary"]

    assert by_words("Insetti commestibili", "Grilli e larve.")["category"] == "insects"
    assert by_words("Mleczarnia", "Sery i twaróg od rolników.", "pl")["category"] == "dairy"
    assert "caseificio" not in {item["word"].lower() for item in by_words(*DAIRY)["evidence"]}
    assert classifier.classify(paragraph("Il veliero", "Vele e timoni.")).taxonomies["boats"]["category"] == "sail"


def test_its_model_asks_for_the_dictionaries_that_it_was_trained_with(release):
    with pytest.raises(InputError, match="define the category 'insects'"):
        SiteClassifier.load(release / "model.npz")

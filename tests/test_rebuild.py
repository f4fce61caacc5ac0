"""A clone alone can rebuild working models."""

from pathlib import Path

import pytest

from classify.classifier import SiteClassifier
from classify.learning import examples, synthetic
from support.classifying import DAIRY, LAWYER, paragraph, shipped


@pytest.fixture
def rebuild(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from training import __main__, build

    # A part of the corpus and ready-made clusters keep this quick.
    whole = examples.corpus()
    monkeypatch.setattr(examples, "corpus", lambda: whole[::10])
    monkeypatch.setattr(synthetic, "LIST_TEXTS", 1)
    monkeypatch.setattr(build, "build_clusters", lambda *_: shipped().models["agrifood"].space.clusters)
    return __main__.main


def test_without_the_public_data_it_builds_a_model_and_says_what_it_lacks(rebuild, tmp_path, capsys):
    rebuild(["--output", str(tmp_path / "model.npz")])
    assert "Lacking unselected-sites: real sites" in capsys.readouterr().err
    classifier = SiteClassifier.load(tmp_path / "model.npz")
    assert all(model.about["labels"] == {} for model in classifier.models.values())
    assert classifier.classify(paragraph(*DAIRY)).category == "dairy"
    assert classifier.classify(paragraph(*LAWYER)).activity == "lawyer"


def test_such_a_model_does_not_replace_the_shipped_one(rebuild, capsys):
    with pytest.raises(SystemExit):
        rebuild([])
    assert "give --output" in capsys.readouterr().err

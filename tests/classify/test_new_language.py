"""A further language, with a word list and a sentence model small enough to write here."""

import numpy as np
import pytest

from classify.classifier import SiteClassifier
from classify.learning import new_language
from classify.lexicon import base_lexicon
from crawler.core.errors import InputError
from support.classifying import paragraph
from support.commands import invoke

ENGLISH = {
    "piekarnia": "bakery",
    "piekarz": "baker",
    "chleb": "bread",
    "ciasto": "cake",
    "zakwas": "dough",
    "dentysta": "dentist",
    "zęby": "tooth",
    "stomatologia": "dental",
    "pacjent": "patient",
}


@pytest.fixture
def small_sources(monkeypatch):
    """The sentence model gives a Polish word the vector of its translation, as the real one nearly does."""
    base = base_lexicon()

    def embed(words):
        rows = [base.rows[base.lemma(ENGLISH[word], "en") if word in ENGLISH else word] for word in words]
        return base.vectors[rows].astype(np.float32)

    monkeypatch.setattr(new_language, "REQUIREMENTS", ())
    monkeypatch.setattr(new_language, "word_frequencies", lambda _: dict.fromkeys(ENGLISH, 1e-5))
    monkeypatch.setattr(new_language, "dictionary_lemmatiser", lambda _: str)
    monkeypatch.setattr(new_language, "embed_words", embed)
    monkeypatch.setattr(new_language, "STOP_WORDS", 0)


def test_a_language_is_classified_by_its_vectors_before_it_has_word_lists(small_sources, tmp_path):
    invoke("language", "PL", "--dictionaries", tmp_path / "own")
    classifier = SiteClassifier.load(dictionaries=tmp_path / "own")
    bakery = classifier.classify(paragraph("Piekarnia", "Piekarz: chleb, ciasto, zakwas. " * 12, "pl"))
    dentist = classifier.classify(paragraph("Dentysta", "Stomatologia: zęby, pacjent. " * 15, "pl"))
    assert (bakery.category, bakery.activity, bakery.caveat) == ("pasta-bread", "bakery", None)
    assert (dentist.category, dentist.industry, dentist.activity) == ("non-agrifood", "healthcare", "dentist")


def test_the_command_says_what_is_wrong(monkeypatch, tmp_path):
    monkeypatch.setattr(new_language, "REQUIREMENTS", ("numpy", "absent_package"))
    for code, message in (("pol", "no two-letter"), ("it", "built in"), ("pl", "pip install absent_package$")):
        with pytest.raises(InputError, match=message):
            invoke("language", code, "--dictionaries", tmp_path / "own")
    assert not (tmp_path / "own").exists()

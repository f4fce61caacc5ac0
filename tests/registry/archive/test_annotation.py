import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from registry.archive.annotation import Annotator


@pytest.fixture(scope="module")
def annotate():
    annotator = Annotator()
    return lambda path: annotator.annotate(f"http://www.roma.it:8080/{path}")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("news/2014/il-vino_rosso.html?q=pane", "vino rosso"),
        ("index.php/OlioNuovo2009;jsessionid=abcdef", "olio nuovo"),
        ("caff%C3%A8/citt%E0/K%C3%A4se+Brot", "caffe citta kaese brot"),
        ("3f9a8bcd77ef/mMoYbxPXBToiqo", ""),
    ],
)
def test_words(annotate, path, words):
    assert annotate(path).words == tuple(words.split())


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("chi-siamo", "it"),
        ("ueber-uns/geschichte.html", "de"),
        ("opening-hours", "en"),
        ("nos-produits", "fr"),
        ("where-to-sleep-montalcino", "en"),
        ("blog/index.php", None),
        ("qwxzk", None),
    ],
)
def test_language(annotate, path, language):
    assert annotate(path).language == language


@pytest.mark.parametrize(
    ("path", "entities"),
    [
        ("brunello-di-montalcino", {"montalcino": "place"}),
        ("wohnungen-in-M%C3%BCnchen/berlin.html", {"muenchen": "place", "berlin": "place"}),
        ("flights-to-new-york", {"new york": "place"}),
        ("intervista-a-carlo-ferrara", {"carlo ferrara": "person"}),
        ("rede-von-angela-merkel", {"angela merkel": "person"}),
        ("accordo-coldiretti", {"coldiretti": "organisation"}),
        ("partner/brezzolini-srl", {"brezzolini srl": "organisation"}),
        ("universita-di-pisa", {"universita pisa": "organisation"}),
        ("greve-in-chianti", {"greve chianti": "place"}),
        ("castiglione-della-pescaia", {}),
        ("friuli-venezia-giulia", {}),
        ("erba-del-prato", {}),
        ("negozi-a-prato", {"prato": "place"}),
        ("gesund-essen", {}),
        ("sede-di-via-milano", {}),
        ("mario/rossi", {}),
        ("", {}),
    ],
)
def test_entities(annotate, path, entities):
    assert dict(annotate(path).entities) == entities


@given(st.text())
def test_any_path_gives_short_entities_and_long_words(annotate, path):
    found = annotate(f"{path}/montalcino")
    assert all(len(word) >= 3 for word in found.words)
    assert all(len(entity.name.split()) <= 2 for entity in found.entities)


def test_an_analyst_adds_names_and_stop_words(tmp_path):
    (tmp_path / "entities").mkdir()
    (tmp_path / "entities/places.txt").write_text("Tavernellino, Prato\r\n", "utf-16")
    (tmp_path / "entities/not-entities.txt").write_text("Siena")
    (tmp_path / "url-stop-words.txt").write_text("scheda")
    found = Annotator(tmp_path).annotate("http://a.it/scheda/tavernellino/siena")
    assert (found.words, found.entities) == (("tavernellino", "siena"), (("tavernellino", "place"),))
    (tmp_path / "entities/cues.toml").write_text("plaice = []")
    with pytest.raises(InputError, match=r"cues\.toml: 'plaice'"):
        Annotator(tmp_path)

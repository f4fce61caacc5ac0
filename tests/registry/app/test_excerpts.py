from hypothesis import given
from hypothesis import strategies as st

from crawler.core.site import Block, Page, Site, Zone
from crawler.core.status import Reason
from registry.app.excerpts import HOME_CHARACTERS, Marker, excerpts


def verdicts(dictionary=(), svm=()):
    found = {"dictionary": dictionary, "svm": svm}
    return {name: {"evidence": [{"word": word} for word in words]} for name, words in found.items()}


def test_whole_words_are_marked_by_whose_they_are():
    marker = Marker(verdicts(["vino", "vino rosso", "olio", "c++"], ["Olio", "caffè"]))
    runs = marker.runs("Divino VINO ROSSO, vino e l'olio; CAFFÈ c++ vinoteca")
    assert [run for run in runs if run[1]] == [
        ("VINO ROSSO", "dictionary"),
        ("vino", "dictionary"),
        ("olio", "both"),
        ("CAFFÈ", "svm"),
        ("c++", "dictionary"),
    ]


@given(st.text("ab İß(\\.", max_size=30), st.lists(st.text("ab İß(\\.", max_size=3), max_size=4))
def test_marking_changes_no_text(text, words):
    assert "".join(run for run, _ in Marker(verdicts(words)).runs(text)) == text


def test_each_passage_is_shown_once_and_a_deciding_word_is_never_cut_off():
    menu = (Block("Home", Zone.NAV), Block("Vini", Zone.NAV), Block("Usiamo i cookie", Zone.NOTICE))
    filler = tuple(Block(f"{number} " + "parole " * 20) for number in range(200))
    pages = (
        Page("/", "Casa", blocks=(*menu, *filler, Block("In fondo, la cantina"))),
        Page("/privacy", "Privacy", blocks=menu, boilerplate=True),
        Page("/vini", "Vini", blocks=(*menu, Block("Rossi", heading=2), Block("Uno"), Block("Due"))),
    )
    home, wines, privacy = excerpts(Site("a.it", Reason.READ, pages), verdicts(["cantina"]))

    def shown(excerpt):
        return ["".join(text for text, _ in passage.runs) for passage in excerpt.passages]

    assert shown(home)[-2:] == ["In fondo, la cantina", "Home · Vini"]
    assert home.is_cut and len("".join(shown(home))) < HOME_CHARACTERS + 300
    assert (shown(wines), shown(privacy), privacy.is_minor) == (["Rossi", "Uno · Due"], [], True)

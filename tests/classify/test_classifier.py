import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from classify.classifier import SiteClassifier
from classify.lexicon import load_lexicon
from crawler.core.site import Block, Page, Site, Zone
from crawler.core.status import Reason
from support.classifying import DAIRY, HOTEL, LAWYER, WINERY, html, paragraph, shipped, write
from support.pages import page, site

POLISH = (
    "Piekarnia Złoty Kłos",
    "Nasza piekarnia codziennie wypieka świeży chleb na zakwasie, bułki oraz ciasta według tradycyjnych receptur. "
    "Zapraszamy do naszych sklepów w całym mieście od poniedziałku do soboty. Chleb pieczemy od wielu pokoleń.",
)


def classify(*page_parts, **options):
    return shipped().classify(paragraph(*page_parts, **options))


@pytest.mark.parametrize(
    ("parts", "category", "sectors"),
    [
        (WINERY, "wine", "AC"),
        (DAIRY, "dairy", "C"),
        (LAWYER, "non-agrifood", "M"),
        (HOTEL, "non-agrifood", "I"),
        (
            (
                "Brauerei Eck",
                "Wir brauen unser Bier seit 1890 im eigenen Sudhaus aus Hopfen, Malz und Quellwasser. Helles, "
                "Weizen und Bockbier gibt es im Fass und in der Flasche.",
                "de",
            ),
            "beverages",
            "C",
        ),
        (
            (
                "Le Fournil",
                "Notre boulangerie pétrit chaque nuit des pains au levain, des baguettes de tradition et des "
                "croissants pur beurre, cuits au four à bois.",
                "fr",
            ),
            "pasta-bread",
            "C",
        ),
        (
            (
                "Cold Brook",
                "Our fish farm raises rainbow trout and char in spring water, from our own hatchery to the "
                "smokehouse, and delivers fresh fillets weekly.",
                "en",
            ),
            "fishing",
            "A",
        ),
    ],
)
def test_plain_cases_in_four_languages(parts, category, sectors):
    result = classify(*parts)
    assert (result.category, result.agreement, result.caveat) == (category, True, None)
    assert result.sector in sectors
    assert result.confidence > 0.7
    assert (result.agrifood_score > 0.5) == (category != "non-agrifood")


@pytest.mark.parametrize(
    "parts",
    [
        (
            "Calici sparsi, un wine blog",
            "Sono un wine blogger: articoli, recensioni e interviste su vini e cantine che incontro. Leggi "
            "gli ultimi post, lascia un commento e iscriviti alla newsletter.",
        ),
        (
            "Enomec",
            "Costruzione di macchine per imbottigliamento: riempitrici, tappatori ed etichettatrici per "
            "vino, birra e olio. Ricambi, automazione e assistenza tecnica.",
        ),
        (
            "Pixel Rosso, web agency",
            "Agenzia di comunicazione: siti web, e-commerce e social media marketing. Nel portfolio il sito "
            "di una cantina, le etichette di un vino e il logo di una pizzeria.",
        ),
    ],
)
def test_those_who_talk_of_wine_do_not_make_it(parts):
    assert classify(*parts).category == "non-agrifood"


def test_evidence_quotes_the_page_that_it_names():
    pages = {"/": html("Benvenuti", "Una storia di famiglia tra le colline."), "/vini": html(*WINERY)}
    result = shipped().classify(site(pages))
    for verdict in result.verdicts.values():
        assert "http://example.it/vini" in {item["page"] for item in verdict["evidence"]}
        for item in verdict["evidence"]:
            assert item["word"] in pages[item["page"].removeprefix("http://example.it")]


def test_little_text_says_so_and_leans_on_the_name():
    named = classify("Benvenuti", "Dal 1950.", domain="caseificiorossi.it")
    assert (named.category, named.caveat) == ("dairy", "little-text")
    assert named.confidence <= 0.5
    assert named.verdicts["dictionary"]["evidence"][0]["page"] is None
    assert classify(*LAWYER, domain="caseificiorossi.it").category == "non-agrifood"


@pytest.mark.parametrize(("words", "caveat"), [(13, "little-text"), (14, None)])
def test_little_text_is_under_fifteen_words(words, caveat):
    assert classify("Frantoio", "olive " * words).caveat == caveat


def test_outside_pages_count_only_when_text_is_scarce():
    outside = replace(page(html(WINERY[0], WINERY[1] * 3), "http://other.it/"), outside=True)
    thin, full = paragraph("Benvenuti", "Entra."), paragraph(LAWYER[0], LAWYER[1] * 3)
    assert shipped().classify(replace(thin, pages=(*thin.pages, outside))).category == "wine"
    assert shipped().classify(replace(full, pages=(*full.pages, outside))) == shipped().classify(full)


def test_boilerplate_pages_are_left_out():
    plain = paragraph(*LAWYER)
    privacy = replace(page(html(*WINERY), "http://sito1.it/privacy"), boilerplate=True)
    assert shipped().classify(replace(plain, pages=(*plain.pages, privacy))) == shipped().classify(plain)


@pytest.mark.parametrize("zone", [Zone.NAV, Zone.FOOTER, Zone.NOTICE, Zone.MAIN])
def test_repeated_blocks_count_once_a_site(zone):
    def weight(pages):
        blocks = (Block("I vigneti", zone),)
        read = tuple(Page(f"http://a.it/{n}", language="it", blocks=blocks) for n in range(pages))
        text = shipped().reader.read(Site("a.it", Reason.READ, read))
        return text.weights[text.words == load_lexicon().number("vigneto")].item()

    assert weight(8) == weight(1) > 0


@pytest.mark.parametrize(
    "parts", [(*POLISH, "pl"), ("山田酒造", "私たちは百年以上にわたり日本酒を造り続けています。" * 5, "ja")]
)
def test_an_unreadable_language_is_no_sure_answer(parts):
    result = classify(*parts)
    assert result.caveat == "unreadable-language"
    assert max(result.confidence, *(verdict["confidence"] for verdict in result.verdicts.values())) <= 0.3


def test_a_readable_version_of_the_site_is_enough():
    result = shipped().classify(site({"/": html(*POLISH, "pl"), "/it": html(DAIRY[0], DAIRY[1] * 2)}))
    assert (result.category, result.caveat) == ("dairy", None)


def test_a_wrongly_detected_language_is_overruled():
    read = paragraph(*DAIRY)
    result = shipped().classify(replace(read, pages=(replace(read.pages[0], language="la"),)))
    assert (result.category, result.caveat) == ("dairy", None)


def test_a_language_is_added_as_data(tmp_path):
    files = {
        "languages/pl.toml": 'endings = ["a", "i", "em", "y"]\nstop_words = "na do od w oraz"',
        "taxonomies/agrifood/pasta-bread.txt": "[pl positive]\n+piekarnia, +chleb, bułka, na zakwasie",
    }
    result = SiteClassifier.load(dictionaries=write(tmp_path, files)).classify(paragraph(*POLISH, "pl"))
    assert (result.category, result.caveat) == ("pasta-bread", None)


def test_a_mixed_business_has_a_secondary_category():
    oil = "Nel nostro frantoio moliamo le olive dei nostri oliveti: olio extravergine di oliva estratto a freddo."
    result = classify("Fattoria Due Colli", f"{WINERY[1]} {oil}")
    assert {result.category, result.secondary} == {"wine", "oil"}
    assert classify(*WINERY).secondary is None


def test_a_guess_from_words_is_less_sure_than_a_reading():
    category, confidence = shipped().guess_from_words("sito1.it", ["vini", "cantina", "vigneti", "barbera"])
    assert category == "wine"
    assert confidence < classify(*WINERY).confidence
    assert shipped().guess_from_words("autofficinaverdi.it", [])[0] == "non-agrifood"


pieces = st.lists(
    st.sampled_from([*WINERY[1].split(), "¶", "\u0301", "½", "ﬁ", "İ", "dell'olio"]) | st.text(max_size=8)
)


@given(pieces, pieces, st.sampled_from(["it", "de", "pl", None]), st.sampled_from(Zone))
def test_any_text_gets_a_whole_answer(title, body, language, zone):
    home = Page("http://a.it/", " ".join(title), language, blocks=(Block(" ".join(body), zone),), words=len(body))
    result = shipped().classify(Site("a.it", Reason.READ, (home,)))
    json.dumps([result.verdicts, result.taxonomies], allow_nan=False)
    assert 0 < result.confidence < 1
    assert result.agreement == (result.verdicts["dictionary"]["category"] == result.verdicts["svm"]["category"])
    if result.activity:
        activity = shipped().dictionaries.taxonomies["activity"].categories[result.activity]
        assert (result.industry, result.sector) == (activity.parent, activity.sector)
        assert result.category in activity.agrifood
        assert result.answers["activity"].confidence <= result.industry_confidence < 1
    else:
        assert (result.industry, result.industry_confidence) == (None, None)


def test_a_site_without_pages_gets_an_answer():
    assert shipped().classify(Site("a.it", Reason.READ)).caveat == "little-text"


def test_a_night_imports_no_heavy_library_and_ignores_the_hash_seed():
    script = (
        "import sys; from classify.classifier import SiteClassifier\n"
        "from classify.learning.examples import one_page\n"
        f"print(SiteClassifier.load().classify(one_page(*{WINERY!r}, 'it', 'a.it')))\n"
        "assert not {'nltk', 'sklearn', 'scipy', 'gensim', 'libsvm'} & set(sys.modules)"
    )
    first, second = (
        subprocess.run([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}, capture_output=True, check=True)
        for seed in "12"
    )
    assert b"category='wine'" in first.stdout
    assert first.stdout == second.stdout

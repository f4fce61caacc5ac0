"""Industries and activities, their agreement with category and sector, and the traits of a site."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from classify.classifier import SiteClassifier
from classify.learning.examples import corpus
from classify.linking import DEFAULT_POOL, ClassMapping
from classify.taxonomy import load_taxonomies
from classify.traits import TRAITS, traits_of
from crawler.core.site import Facts
from support.classifying import HOTEL, LAWYER, WINERY, html, paragraph, shipped, write
from support.pages import site

DISH = (
    "Risotto ai funghi",
    "Il risotto ai funghi porcini è un primo piatto della cucina lombarda, con brodo, burro e parmigiano. "
    "Si prepara in mezz'ora, ed è buono a pranzo e a cena.",
)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (LAWYER, ("legal", "lawyer", "M", "non-agrifood")),
        (HOTEL, ("tourism", "hotel", "I", "non-agrifood")),
        (WINERY, ("agriculture", "winery", "C", "wine")),
        (
            (
                "Praktijk Van Damme",
                "Uw tandarts in Lier zorgt voor een gezond gebit, van de jaarlijkse controle tot een kroon of "
                "implantaat. Maak vandaag nog een afspraak.",
                "nl",
            ),
            ("healthcare", "dentist", "Q", "non-agrifood"),
        ),
        (
            (
                "El Pastor",
                "En nuestra quesería elaboramos cada mañana queso de oveja y cuajada con la leche de los rebaños del "
                "valle, y lo curamos seis meses.",
                "es",
            ),
            ("manufacturing", "dairy", "C", "dairy"),
        ),
        (
            (
                "I Bellini",
                "Benvenuti nel sito personale della mia famiglia. Qui trovate il nostro albero genealogico, le foto "
                "dei nonni e i ricordi delle nostre vacanze.",
            ),
            ("personal", "personal-page", None, "non-agrifood"),
        ),
    ],
)
def test_the_four_answers_agree(parts, expected):
    result = shipped().classify(paragraph(*parts))
    assert (result.industry, result.activity, result.sector, result.category) == expected
    answer = result.taxonomies["industry"]
    assert (answer["category"], answer["confidence"]) == (result.industry, result.industry_confidence)
    assert answer["agreement"] and all(verdict["evidence"] for verdict in answer["verdicts"].values())


@pytest.mark.parametrize(
    "parts", [("山田酒造", "私たちは日本酒を造り続けています。" * 9, "ja"), ("Benvenuti", "Entra.")]
)
def test_a_site_that_tells_us_nothing_has_no_industry_or_sector(parts):
    result = shipped().classify(paragraph(*parts))
    assert (result.industry, result.industry_confidence, result.activity, result.sector) == (None,) * 4


def test_the_same_words_are_a_recipe_or_a_restaurant_by_what_the_site_declares():
    def declaring(kind):
        markup = f'<script type="application/ld+json">{{"@context":"https://schema.org","@type":"{kind}"}}</script>'
        return shipped().classify(site({"/": html(*DISH).replace("<main>", f"{markup}<main>")}))

    assert declaring("Restaurant").category == "restaurant"
    assert declaring("Recipe").agrifood_score < declaring("Restaurant").agrifood_score - 0.1


@pytest.mark.parametrize(
    ("text", "hours"),
    [("Lun-Ven 9:00 - 18:30", 1), ("de 8h30 à 12h00", 1), ("van 9u00 tot 17u00", 1), ("Il 12.03.2024 alle 10:30", 0)],
)
def test_opening_hours_are_noticed(text, hours):
    assert traits_of(paragraph("Negozio", text)).values[TRAITS.index("hours")] == hours


def test_a_vat_number_or_a_cart_speaks_against_a_private_site():
    plain = paragraph("Marta", "Ciao, sono Marta e qui racconto le mie passioni, i miei viaggi e le mie foto. " * 2)

    def personal(facts):
        classifier = shipped()
        reading = classifier.read(replace(plain, facts=facts))
        predictor = classifier.predictors["activity"]
        return predictor.opinion(reading).probabilities[predictor.classes.index("personal-page")]

    assert personal(Facts()) > max(personal(Facts(vat_number="IT00743110157")), personal(Facts(shop=True)))


def test_every_activity_is_whole_and_has_training_text():
    taxonomies = load_taxonomies()
    activities = taxonomies["activity"].categories
    assert {activity.parent for activity in activities.values()} == set(taxonomies["industry"].categories)
    for activity in activities.values():
        assert bool(activity.sector) == bool(activity.sector_2_1) == (activity.parent != "personal")
    assert all(text.category in activities[text.activity].agrifood for text in corpus())
    assert shipped().models["activity"].stages["category"].classes == list(activities)


def test_an_analyst_adds_an_activity(tmp_path):
    files = {
        "taxonomies/activity/taxonomy.toml": '[categories.falconer]\nname = "Falconer"\nparent = "leisure"'
        '\ndivision = "93"',
        "taxonomies/activity/falconer.txt": "[it positive]\n+falconeria, +falconiere, rapaci",
    }
    text = "Il falconiere vi presenta i suoi rapaci: ogni giorno dimostrazioni di falconeria con gufi, poiane e aquile."
    result = SiteClassifier.load(dictionaries=write(tmp_path, files)).classify(paragraph("Falconeria", text))
    assert (result.industry, result.activity, result.sector) == ("leisure", "falconer", "R")


def test_an_analysts_own_pair_of_taxonomies_agrees(tmp_path):
    files = {
        "taxonomies/craft/taxonomy.toml": '[categories.water]\nname = "On water"',
        "taxonomies/boats/taxonomy.toml": 'parent = "craft"\n[categories.sail]\nname = "Sail"\nparent = "water"',
        "taxonomies/boats/sail.txt": "[it positive]\n+veliero, +randa",
    }
    classifier = SiteClassifier.load(dictionaries=write(tmp_path, files))
    for parts, expected in ((("Il veliero", "Randa e timone."), ["water", "sail"]), (LAWYER, [None, None])):
        answers = classifier.classify(paragraph(*parts)).answers
        assert [answers[name].category for name in ("craft", "boats")] == expected


@given(st.integers(0, 2**32 - 1))
def test_a_link_keeps_the_coarse_totals_and_an_empty_opinion_changes_no_order(seed):
    taxonomies = shipped().dictionaries.taxonomies
    link, chance = ClassMapping.to_parent(taxonomies["activity"], taxonomies["industry"]), np.random.default_rng(seed)
    fine, coarse = (chance.dirichlet(np.ones(size)) for size in link.shares.shape)
    assert link.joint(coarse, fine).sum(axis=0) == pytest.approx(coarse)
    base_rates = np.array(taxonomies["activity"].frequencies)
    reading = shipped().read(site({"/": html(*DISH)}))
    assert link.pooled(DEFAULT_POOL, coarse, base_rates / base_rates.sum(), reading).argmax() == coarse.argmax()

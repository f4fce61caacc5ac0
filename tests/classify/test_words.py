import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify.lexicon import load_lexicon
from classify.tokens import nltk_tokenizer, plain_tokenizer
from classify.words import name_ngrams, split_name
from crawler.core.text import fold
from support.classifying import shipped


@pytest.mark.parametrize(
    ("domain", "words"),
    [
        ("areaperta.it", ["area", "aperta"]),
        ("freshalohe.it", ["fresh", "alohe"]),
        ("www.AziendAgricolaNeri.it", ["azienda", "agricola", "neri"]),
        ("pizzeria-da-mario2.it", ["pizzeria", "da", "mario"]),
        ("provinciale.it", ["provinciale"]),
        ("xn--caff-8oa.it", ["caffe"]),
        ("weingutberger.de", ["weingut", "berger"]),
        ("123.it", []),
    ],
)
def test_a_name_splits_into_words(domain, words):
    assert split_name(domain) == words


@given(st.text("aeiorstnlcmpv", min_size=1, max_size=40))
def test_a_split_spells_the_name_again(label):
    previous, endings = "", {label}
    for word in split_name(f"{label}.it"):
        candidates = {(lead + rest) for rest in endings for lead in ("", previous[-1:])}
        endings = {text.removeprefix(word) for text in candidates if text.startswith(word)}
        previous = word
    assert "" in endings


@given(st.text(max_size=100))
def test_any_name_can_be_split(name):
    assert all(split_name(name))


def test_ngrams_overlap():
    assert {"pane", "panetteria"} <= set(name_ngrams("lapanetteria.it", "it", load_lexicon()))


@given(st.text())
def test_a_night_cuts_text_as_nltk_does(text):
    assert plain_tokenizer(fold(text)) == nltk_tokenizer()(fold(text))


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("it", "vino", "VINI"),
        ("it", "caffè", "caffe\u0300"),
        ("it", "olio di oliva", "olio d’oliva"),
        ("it", "zurlinghetto", "zurlinghetti"),
        ("en", "berry", "berries"),
        ("de", "Weinberg", "Weinbergen"),
        ("de", "Käse", "Kaese"),
        ("fr", "fromage", "fromages"),
    ],
)
def test_forms_of_a_word_meet(language, one, other):
    lemmatiser = shipped().reader.lemmatisers[language]
    assert lemmatiser.lemmas(one) == lemmatiser.lemmas(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pasta", "pasto"),
        ("pesca", "pesce"),
        ("tenuta", "tenere"),
        ("riso", "ridere"),
        ("latte", "latta"),
        ("ristorante", "ristoranti"),
    ],
)
def test_different_words_stay_apart(one, other):
    lemmatiser = shipped().reader.lemmatisers["it"]
    assert lemmatiser.lemma(one) != lemmatiser.lemma(other)


def test_a_rare_german_compound_also_counts_as_its_halves():
    assert {"ziege", "metzgerei"} <= set(shipped().reader.lemmatisers["de"].lemmas("Ziegenmetzgerei"))

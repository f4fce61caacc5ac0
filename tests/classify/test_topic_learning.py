import random

import numpy as np
import pytest

from classify.learning.examples import corpus, one_page
from classify.profiles import MAX_LEMMAS, is_profile, profile_of, unpack_profiles
from classify.topics.learner import Pool, TopicLearner
from classify.topics.model import TopicModel
from registry.topics.profiles import description_profile, shipped_reader


def profile(title, text, language="it"):
    return profile_of(shipped_reader().read(one_page(title, text, language, "x.it")))


def learner(description, labelled, pool):
    return TopicLearner(description_profile(description)[0], labelled, Pool(pool), shipped_reader().lexicon)


@pytest.fixture(scope="module")
def texts():
    examples = [example for example in corpus() if example.category != "farmhouse"][:2400:4]
    packed = [profile_of(shipped_reader().read(example.site)) for example in examples]
    return packed, np.array([example.category == "restaurant" for example in examples])


def test_a_profile_keeps_the_heaviest_lemmas_and_knows_the_title():
    letters = random.Random(1)
    filler = " ".join("".join(letters.choices("bcdfgkqxz", k=8)) for _ in range(400))
    unpacked = unpack_profiles([profile("Biciclette", f"{filler} noleggio noleggio"), profile("", "")])
    number, lemmas = shipped_reader().lexicon.number, unpacked.lemmas[unpacked.columns]
    assert unpacked.starts[1] == MAX_LEMMAS
    assert number("noleggio") in lemmas
    assert unpacked.in_title[lemmas == number("bicicletta")].tolist() == [True]


def test_damaged_profiles_are_refused_or_harmless():
    whole, lexicon, chance = profile("Zorbel", "cantina e vino di zorbel"), shipped_reader().lexicon, random.Random(2)
    assert is_profile(whole, lexicon)
    damaged = [b"", *(whole[:size] for size in range(len(whole)))]
    for place in range(len(whole)):
        damaged.append(whole[:place] + chance.randbytes(1) + whole[place + 1 :])
    accepted = [packed for packed in damaged if is_profile(packed, lexicon)]
    assert 0 < len(accepted) < len(damaged)
    assert np.isfinite(learner("vino", [(packed, True) for packed in accepted], [whole]).scores).all()


def test_the_labels_that_it_asks_for_beat_the_description_alone(texts):
    packed, truth = texts
    labelled, scores = [], []
    for _ in range(5):
        rest = [number for number in range(len(packed)) if number not in labelled]
        learnt = learner("ristoranti", [(packed[n], truth[n]) for n in labelled], [packed[n] for n in rest])
        found = truth.copy()
        found[rest] = learnt.scores > 0
        scores.append(2 * (found & truth).sum() / (found.sum() + truth.sum()))
        assert (learnt.progress().f1 is None) == (len(labelled) < 30)
        labelled += [rest[place] for place in learnt.choose(10)]
    assert len(set(labelled)) == 50
    assert scores[-1] > max(0.7, scores[0] + 0.1)


def test_a_stored_model_answers_the_same_with_evidence_and_in_another_language(texts):
    lexicon, model = (
        shipped_reader().lexicon,
        learner("ristorante", list(zip(*texts, strict=True))[:300], texts[0]).model({}),
    )
    sites = unpack_profiles(
        [
            profile("Ristorante", "Il menù del ristorante: antipasti, primi e pizze. Prenota un tavolo per la cena."),
            profile("Restaurant", "Our chef serves lunch and dinner. See the menu and book a table.", "en"),
            profile("Avvocato", "Studio legale: diritto civile, penale e del lavoro."),
        ]
    )
    answers = list(model.answers(sites, lexicon))
    assert answers == list(TopicModel.from_bytes(model.to_bytes()).answers(sites, lexicon))
    assert [(it.category, it.dictionary.category) for it in answers] == [("yes", "yes"), ("yes", "no"), ("no", "no")]
    assert "ristorante" in [item.word for item in answers[0].svm.evidence]


@pytest.mark.parametrize("sites", [0, 1, 2])
def test_a_tiny_pool_is_no_error(sites):
    learnt = learner("vino", [], [profile("Vino", "cantina"), profile("", "")][:sites])
    assert sorted(learnt.choose(10)) == list(range(sites))

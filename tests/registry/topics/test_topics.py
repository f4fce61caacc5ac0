import json

import pytest
from sqlalchemy import func, select

from crawler.core.clock import DAY, stamp
from crawler.core.errors import InputError
from registry.ops.erasure import Subject, erase
from registry.store import Store
from registry.store.saving import expire_sites
from registry.store.tables import all_tables
from registry.store.tables.taxonomies import profiles
from registry.topics import learning
from registry.topics.applying import apply_topic, update_topics
from support.classifying import DAIRY, LAWYER, WINERY
from support.commands import export, invoke
from support.reviewing import Reviewing
from support.stores import FIRST_NIGHT, active, other, run_night, with_text

BIKES = "Noleggio di biciclette e mountain bike a {}: affitta una bici per un giorno, con casco e lucchetto."
TOWNS = ("Roma", "Lucca", "Bari", "Como")
TEXTS = {f"bike{n}.it": BIKES.format(town) for n, town in enumerate(TOWNS)}
TEXTS |= {f"car{n}.it": f"Noleggio di auto e furgoni a {town}, con assicurazione." for n, town in enumerate(TOWNS)}
TEXTS |= {"wine.it": WINERY[1], "dairy.it": DAIRY[1], "law.it": LAWYER[1]}
BIKE_SITES = {name for name in TEXTS if name.startswith("bike")}


def night(store, texts, *others):
    run_night(store, [*(with_text(active(name, title="Benvenuti"), text) for name, text in texts.items()), *others])


def topic(store, *words):
    return invoke("topic", *words, "--db", store.name)


def teach(store, tmp_path, names):
    (file := tmp_path / "l.csv").write_text("".join(f"{it},{'yes' if it in BIKE_SITES else 'no'}\n" for it in names))
    invoke("labels", "import", file, "--taxonomy", "bikes", "--db", store.name)


def found(store, name="bikes"):
    answers = {domain: (it["taxonomies"] or {}).get(name, {}) for domain, it in export(store.name).items()}
    return {domain for domain, answer in answers.items() if answer.get("category") == "yes"}


def started(db):
    with Store.open(db, create=True) as store:
        night(store, TEXTS, other("parked.it", "for-sale"))
        topic(store, "add", "bikes", "noleggio biciclette")
        yield store


@pytest.fixture
def store(db):
    yield from started(db)


@pytest.fixture
def lite(tmp_path):
    yield from started(tmp_path / "census.db")


def test_a_topic_is_learnt_applied_and_kept_up_by_later_nights(store, tmp_path):
    asked = topic(store, "next", "bikes", "--size", 5).split()
    teach(store, tmp_path, asked)
    assert sorted(topic(store, "next", "bikes", "--size", 50).split() + asked) == sorted(TEXTS)
    assert apply_topic(store, "bikes", at=stamp(FIRST_NIGHT + DAY / 2)).sites == len(TEXTS)
    assert found(store) == BIKE_SITES

    changes = {"new.it": BIKES.format("Pisa"), "law.it": BIKES.format("Asti")}
    night(
        store,
        {name: text for name, text in (TEXTS | changes).items() if name != "bike3.it"},
        other("bike3.it", "for-sale"),
    )
    update_topics(store, at=stamp(FIRST_NIGHT + 1.5 * DAY))
    assert found(store) == BIKE_SITES - {"bike3.it"} | set(changes)
    evidence = export(store.name)["new.it"]["taxonomies"]["bikes"]["verdicts"]["svm"]["evidence"]
    assert "bicicletta" in [item["word"] for item in evidence]


def test_a_label_overrides_it_and_a_round_can_be_labelled_as_a_batch(lite):
    topic(lite, "apply", "bikes")
    batch = learning.next_batch(lite, "bikes", 1, by="anna", at=stamp(FIRST_NIGHT))
    domain = Reviewing(lite).label_next(batch, "anna", "no")
    assert domain in BIKE_SITES - found(lite)
    assert "1 labels; applied when it had 0" in topic(lite, "list")


def test_renaming_takes_everything_along_and_removing_leaves_nothing(store, tmp_path):
    def rows():
        with store.read() as connection:
            return {it.name: connection.scalar(select(func.count()).select_from(it)) for it in all_tables()}

    before = rows()
    teach(store, tmp_path, ["bike0.it", "car0.it"])
    Reviewing(store).label_next(
        learning.next_batch(store, "bikes", 2, by="anna", at=stamp(FIRST_NIGHT)), "anna", "cannot-tell"
    )
    topic(store, "apply", "bikes")
    topic(store, "rename", "bikes", "cycles")
    assert (found(store, "cycles"), found(store)) == (BIKE_SITES, set())
    assert "car0.it,no" in invoke("labels", "export", "--taxonomy", "cycles", "--db", store.name)
    topic(store, "remove", "cycles")
    assert rows() == before | {"topics": 0}


def test_it_is_carried_to_a_store_with_other_names(lite, tmp_path):
    topic(lite, "remove", "bikes")
    topic(lite, "add", "bikes", "noleggio")  # Which fits the cars too, so only the examples can tell them apart.
    teach(lite, tmp_path, ["bike0.it", "bike1.it", "car0.it", "car1.it"])
    topic(lite, "export", "bikes", "--output", file := tmp_path / "bikes.json")
    with Store.open(tmp_path / "other.db", create=True) as second:
        night(second, {f"x{name}": text for name, text in TEXTS.items()})
        erase(second, Subject(("bike1.it",)), None, stamp(FIRST_NIGHT))
        topic(second, "import", file, "--name", "cycles")
        topic(second, "apply", "cycles")
        assert found(second, "cycles") == {f"x{name}" for name in BIKE_SITES}
        assert "(3 labels" in topic(second, "list")
        damaged = json.loads(file.read_text())
        damaged["examples"][0]["profile"] = "AAAAAAAA"
        for content, message in ((json.dumps(damaged), "damaged"), ("[1]", "not a file that")):
            file.write_text(content)
            with pytest.raises(InputError, match=message):
                topic(second, "import", file)


def test_in_a_large_store_search_finds_the_sites_that_the_sample_lacks(lite, monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE", 2)
    invoke("index", "--db", lite.name)
    assert set(topic(lite, "next", "bikes", "--size", 50).split()) >= BIKE_SITES


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("add", "agrifood", "vino"), "already a taxonomy"),
        (("add", "a b", "vino"), "only letters"),
        (("add", "empty", "della 12"), "a few words"),
        (("rename", "bikes", "bikes"), "already a taxonomy"),
        (("next", "boats"), "no topic 'boats'; there are bikes"),
        (("remove", "agrifood"), "no topic"),
        (("next", "bikes", "--size", 0), "from 1 to"),
    ],
)
def test_bad_input_is_refused(lite, words, message):
    with pytest.raises(InputError, match=message):
        topic(lite, *words)


def test_a_description_whose_only_word_no_lexicon_has_finds_its_sites(db):
    rare = {f"z{n}.it": f"Vendiamo {word} a Roma e dintorni." for n, word in enumerate(("zorbelli", "uno zorbello"))}
    with Store.open(db, create=True) as store:
        night(store, TEXTS | rare)
        topic(store, "add", "rare", "zorbelli")
        topic(store, "apply", "rare")
        assert found(store, "rare") == set(rare)


def test_a_sites_profile_expires_with_its_text(store):
    for days, left in ((-1, len(TEXTS)), (1, 0)):
        with store.write() as connection:
            expire_sites(connection, stamp(FIRST_NIGHT + days * DAY))
            assert connection.scalar(select(func.count()).select_from(profiles)) == left

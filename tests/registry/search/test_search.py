import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete, text, update

from crawler.core.errors import CensusError, InputError
from registry.core.record_filter import RecordFilter
from registry.ops.erasure import Subject, erase
from registry.search import indexing, search, search_domains, sites_like
from registry.store import Store, search_index
from registry.store.tables.records import sites
from registry.store.tables.search import search_entries
from support.commands import invoke
from support.stores import active, label, other, run_night, with_text

TEXTS = {
    "ruote.it": (
        "Noleggio biciclette",
        "Noleggio di biciclette da corsa in città.\nCaschi e lucchetti per ogni ciclista.",
    ),
    "albergo.it": ("Albergo Lago", "Camere con vista sul lago.\nNoleggio di barche.\nPortate la vostra bicicletta."),
    "pedal.it": ("Pedal Tours", "Bike rental by the day.\nWe rent road bikes, with a helmet for every cyclist."),
    "cantina.it": ("Cantina", "I nostri vini rossi nascono dalle uve del vigneto.\nScrivi a info@zibibbo.example"),
    "auto.it": ("Wheels", "Car rental at the airport, with insurance for the driver."),
}


def site(domain, title, words, **fields):
    language = "en" if domain in ("pedal.it", "auto.it") else "it"
    return with_text(active(domain, title=title, language=language, **fields), words)


def fill(store):
    answers = [site(name, *said, region="Umbria" if name == "albergo.it" else None) for name, said in TEXTS.items()]
    run_night(store, [*answers, with_text(other("vendo.it", "for-sale"), "Noleggio biciclette: dominio in vendita")])


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as opened:
        fill(opened)
        yield opened


def find(store, words, widen=False, limit=20, **wanted):
    with store.read() as connection:
        return search(connection, words, RecordFilter(**wanted), widen=widen, limit=limit)


def found(*arguments, **options):
    return [hit.domain for hit in find(*arguments, **options).hits]


def test_words_phrases_and_filters(store):
    for words, domains in {
        "noleggio biciclette": ["ruote.it", "albergo.it"],
        "BICICLETTA noleggi": ["ruote.it", "albergo.it"],
        "citta": ["ruote.it"],
        "vino rosso": ["cantina.it"],
        "il vino per le uve": ["cantina.it"],
        '"noleggio di bicicletta"': ["ruote.it"],
        '"biciclette di noleggio"': [],
        '"lago noleggio"': [],  # The two words stand in different paragraphs.
        "noleggio -barca": ["ruote.it"],
        "barche OR elefanti camere": ["albergo.it"],
        "car rental": ["auto.it"],
        "info@zibibbo.example": ["cantina.it"],
    }.items():
        assert found(store, words) == domains, words
    assert found(store, "noleggio", groups=(("region", "umbria"),)) == ["albergo.it"]
    assert found(store, "noleggio", statuses=("parked",)) == ["vendo.it"]
    label(store, {"ruote.it": "parked"})
    assert found(store, "noleggio") == ["albergo.it"]
    with store.read() as connection:
        assert set(search_domains(connection, ["barche", "vini rossi", "?"], 9)) == {"albergo.it", "cantina.it"}


def test_a_snippet_marks_the_words_as_the_site_spells_them(store):
    snippet = find(store, "uva vino").hits[0].snippet
    assert (snippet.text, snippet.url) == ("I nostri vini rossi nascono dalle uve del vigneto.", "https://cantina.it/")
    assert [snippet.text[start:end] for start, end in snippet.highlights] == ["vini", "uve"]


def test_widening_and_likeness_cross_languages(store):
    hits = find(store, "noleggio di biciclette", widen=True).hits
    assert [(hit.domain, hit.match) for hit in hits] == [
        ("ruote.it", "exact"),
        ("albergo.it", "exact"),
        ("pedal.it", "related"),
    ]
    with store.read() as connection:
        assert sites_like(connection, "pedal.it").hits[0].domain == "ruote.it"
        with pytest.raises(InputError, match="no indexed text"):
            sites_like(connection, "altro.it")


def test_of_too_many_matches_those_in_titles_come_first(store, monkeypatch):
    monkeypatch.setattr(search_index, "MAX_RANKED", 2)
    answers = [site(f"a{number}.it", "Sito", "Vendiamo anche ombrelli.") for number in range(5)]
    run_night(store, [*answers, site("z.it", "Ombrelli", "Ne abbiamo di ogni colore.")])
    result = find(store, "ombrello", limit=2)
    assert (result.hits[0].domain, len(result.hits), result.is_complete) == ("z.it", 2, False)


def test_a_filter_that_few_matches_pass_finds_the_same_sites(store, monkeypatch):
    monkeypatch.setattr(search_index, "_PROBED_MATCHES", 5)
    regions = {f"a{number}.it": "Molise" if number == 7 else "Lazio" for number in range(9)}
    answers = [site(name, "Sito", "Vendiamo ombrelli.", region=region) for name, region in regions.items()]
    run_night(store, [*answers, site("z.it", "Sito", "Vendiamo scarpe.", region="Molise")])
    assert found(store, "ombrello", groups=(("region", "molise"),)) == ["a7.it"]
    assert len(found(store, "ombrello", groups=(("region", "lazio"),))) == 8


def test_the_index_follows_nights_retention_and_erasure(store):
    def in_file(word):
        store.empty_journal()
        return bool(store.path) and word in store.path.read_bytes()

    assert store.path is None or (in_file(b"ibibb") and in_file(b"irport"))
    with store.write() as connection:
        connection.execute(update(sites).where(sites.c.domain == "auto.it").values(stored_at="2001-01-01T00:00:00Z"))
    changed = [site("ruote.it", "Monopattini", "Vendiamo monopattini."), other("albergo.it", "no-home-page")]
    run_night(store, [*changed, "cantina.it", "auto.it"])
    assert found(store, "noleggio OR airport") == []
    assert found(store, "monopattino") == ["ruote.it"]
    assert found(store, "bike") == []  # It has left the list.
    assert not in_file(b"irport")
    erase(store, Subject(("cantina.it",)), None, "2026-04-01T00:00:00Z")
    assert found(store, "vino") == [] and not in_file(b"ibibb")
    if store.path:
        with store.write() as connection:
            connection.execute(text("INSERT INTO search_index (search_index) VALUES ('integrity-check')"))


def test_an_index_is_built_in_steps_that_can_be_resumed(store, db, monkeypatch):
    with store.write() as connection:
        connection.execute(delete(search_entries))
    with pytest.raises(CensusError, match="run `tld-census index`"):
        find(store, "vino")
    monkeypatch.setattr(indexing, "BATCH", 2)
    steps = indexing.index_sites(store)
    assert [next(steps), next(steps)] == [(0, 6), (2, 6)]
    assert find(store, "vino").unindexed == 4
    assert invoke("index", "--db", db).startswith("Indexed 4 sites")
    assert found(store, "noleggio biciclette") == ["ruote.it", "albergo.it"]


def test_any_query_is_answered_or_refused(store):
    @given(st.lists(st.sampled_from([*"\"'-*():&|!\\ \0", " OR ", "NOT", "head:", "vino", "x0"]) | st.text(max_size=4)))
    def check(parts):
        with suppress(InputError):
            assert set(found(store, "".join(parts))) <= TEXTS.keys()

    check()


def test_the_command(tmp_path: Path):
    with Store.open(db := tmp_path / "census.db", create=True) as store:
        run_night(store, [site("ruote.it", "=Bici\x1b[2J", "Noleggio \x1b[31m biciclette")])
    assert (
        invoke("search", "bicicletta", "--db", db)
        == "ruote.it  =Bici [2J  (non-agrifood)\n    Noleggio  [31m biciclette\n"
    )
    assert json.loads(invoke("search", "noleggio", "--db", db, "--format", "jsonl"))["url"] == "https://ruote.it/"
    assert "ruote.it,'=Bici" in invoke("search", "noleggio", "--db", db, "--format", "csv", "--language", "it")
    assert invoke("search", "noleggio", "--db", db, "--where", "language=de") == ""

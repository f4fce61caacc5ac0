"""An analyst's own taxonomy is stored, filtered, queued and labelled as the default one is."""

from collections import Counter

import pytest
from sqlalchemy import select

from classify.answers import Answer, Evidence, Verdict
from crawler.core.errors import InputError
from registry.engine.provenance import note_inputs
from registry.review.decisions import take_back
from registry.store.batches import count_disagreements, list_batches
from registry.store.records import current_in
from support.classifying import LAWYER, write
from support.commands import export, invoke
from support.reviewing import disputed
from support.stores import other, run_night

BOATS = {
    "taxonomies/boats/taxonomy.toml": '[categories.sail]\nname = "Sailing"\n[categories.motor]\nname = "Motor"',
    "taxonomies/boats/sail.txt": "[it positive]\nvela",
}
AT = "2026-03-01T01:00:00Z"


def boat(domain, svm, dictionary=None, **fields):
    verdicts = (Verdict(said, 0.8, [Evidence("vela", 1, None)]) for said in (dictionary or svm, svm))
    return disputed(domain, taxonomies={"boats": Answer(svm, 0.7, *verdicts).as_json()}, **fields)


@pytest.fixture
def harbour(reviewing, tmp_path):
    note_inputs(reviewing.store, None, write(tmp_path / "own", BOATS), AT)
    run_night(
        reviewing.store, [boat("a.it", "sail"), boat("b.it", "motor", "sail"), boat("c.it", None), disputed("d.it")]
    )
    return reviewing


def categories(reviewing):
    """By the view that reports count, which the exported records must agree with."""
    view = current_in("boats").c
    found = reviewing.read(lambda connection: dict(connection.execute(select(view.domain, view.category)).all()))
    records = export(reviewing.store.name)
    assert {name: (it["taxonomies"] or {}).get("boats", {}).get("category") for name, it in records.items()} == found
    return list(dict(sorted(found.items())).values())


def test_labels_override_one_taxonomy_and_travel_as_a_file(harbour, tmp_path):
    options = ("--db", harbour.store.name, "--taxonomy", "boats")
    (file := tmp_path / "labels.csv").write_text("Dominio;Boats\na.it;none\nb.it;Sailing\nd.it;motor\n")
    invoke("labels", "import", file, *options)
    assert categories(harbour) == [None, "sail", None, "motor"]
    record = harbour.record("b.it")
    assert (record.category, record.label) == ("oil", None)
    assert record.taxonomies["boats"]["label"]["machine_category"] == "motor"
    assert invoke("export", *options, "--category", "sail", "--fields", "domain").split() == ['{"domain":"b.it"}']
    assert "b.it,sail" in invoke("labels", "export", *options)
    assert "b.it" not in invoke("labels", "export", "--db", harbour.store.name)
    invoke("labels", "withdraw", "a.it", "b.it", *options)
    assert categories(harbour) == ["sail", "motor", None, "motor"]
    with pytest.raises(InputError, match="unknown taxonomy 'cars'"):
        invoke("labels", "import", file, "--db", harbour.store.name, "--taxonomy", "cars")


def test_each_taxonomy_has_its_own_queue_and_parked_empties_them_all(harbour):
    assert [harbour.read(count_disagreements, name) for name in ("boats", "agrifood")] == [1, 4]
    boats, food = harbour.batch(taxonomy="boats"), harbour.batch()
    assert harbour.label_next(boats, "anna", "sail") == "b.it"
    assert (harbour.progress(food), harbour.said("b.it", "boats")) == ((4, 0, 0), ("sail", "anna"))
    harbour.undo(boats, "anna")
    harbour.label_next(boats, "anna", "parked")
    assert (harbour.record("b.it").status, harbour.progress(food)) == ("parked", (3, 0, 1))
    assert (categories(harbour), harbour.read(count_disagreements, "boats")) == (["sail", None, None, None], 0)
    harbour.undo(boats, "anna")
    assert (harbour.record("b.it").status, harbour.progress(food)) == ("active", (4, 0, 0))


def test_withdrawing_a_label_leaves_those_of_other_taxonomies(harbour):
    harbour.give("a.it", "motor", taxonomy="boats")
    settlement = harbour.give("a.it", "wine")
    with harbour.store.write() as connection:
        take_back(connection, settlement)
    assert (harbour.said("a.it"), harbour.said("a.it", "boats")) == (None, ("motor", "dora"))


def test_a_changed_site_returns_to_a_queue_in_each_taxonomy_and_a_new_name_takes_each_label(harbour):
    for name in ("a.it", "b.it"):
        harbour.give(name, "motor", taxonomy="boats")
        harbour.give(name, "wine")
    tonight = [boat("a.it", "sail", text=LAWYER[1]), boat("b.it", "sail"), boat("c.it", "sail", redirects_to="b.it")]
    run_night(harbour.store, [*tonight, disputed("d.it")])
    assert categories(harbour) == ["sail", "motor", "motor", None]
    assert Counter((batch.taxonomy, batch.open) for batch in harbour.read(list_batches)) == {
        ("boats", 1): 1,
        ("agrifood", 1): 1,
    }


def test_a_night_without_the_dictionaries_says_so_and_keeps_their_answers(harbour):
    warnings = note_inputs(harbour.store, None, None, AT)
    assert ("--dictionaries" in warnings[0], "boats" in warnings[1]) == (True, True)
    run_night(harbour.store, [disputed("a.it"), other("b.it", "for-sale"), disputed("c.it"), disputed("d.it")])
    assert categories(harbour) == ["sail", None, None, None]
    assert harbour.record("a.it").taxonomies["boats"]["evidence"][0]["word"] == "vela"
    assert "boats: sail, motor" in invoke("dictionary", "list", "--db", harbour.store.name)

    invoke("dictionary", "forget", "--db", harbour.store.name, "--own-dictionaries")
    assert (note_inputs(harbour.store, None, None, AT), categories(harbour)) == ([], [None] * 4)

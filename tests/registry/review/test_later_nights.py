from registry.ops.erasure import Subject, erase
from registry.review.decisions import take_back
from registry.store.batches import list_batches
from registry.store.labels import audit_sites, training_sites
from support.classifying import DAIRY, LAWYER, WINERY
from support.reviewing import disputed
from support.stores import audit, other, run_night, with_text


def texts(reviewing, source):
    found = reviewing.read(lambda connection: list(source(connection)))
    return {one.domain: (one.category, one.site.pages[0].blocks[0].text) for one in found}


def test_a_label_survives_small_changes_and_returns_to_the_queue_after_a_large_one(reviewing):
    names = ("same.it", "news.it", "sold.it", "lapsed.it", "down.it")
    run_night(reviewing.store, [disputed(name, text=WINERY[1]) for name in names])
    for name in names:
        reviewing.give(name, "wine")
    tonight = [
        disputed("same.it", text=WINERY[1]),
        disputed("news.it", text=f"{WINERY[1]} Domenica siamo aperti anche la sera."),
        disputed("sold.it", text=LAWYER[1]),
        with_text(other("lapsed.it", "for-sale"), "Questo dominio è in vendita"),
        other("down.it", "timeout"),
    ]
    run_night(reviewing.store, tonight)
    assert [reviewing.record(name).category for name in names] == ["wine", "wine", "oil", None, "wine"]
    assert reviewing.record("lapsed.it").status == "parked"
    assert texts(reviewing, training_sites) == dict.fromkeys(names, ("wine", WINERY[1]))

    run_night(reviewing.store, tonight)
    [batch] = reviewing.read(list_batches)
    assert (batch.queue, batch.open) == ("changed", 2)
    assert [reviewing.label_next(batch.id, "anna", said) for said in ("parked", "non-agrifood")] == [
        "lapsed.it",
        "sold.it",
    ]
    assert reviewing.record("sold.it").category == "non-agrifood"
    assert texts(reviewing, training_sites)["sold.it"] == ("non-agrifood", LAWYER[1])


def test_slow_drift_is_measured_from_the_text_that_was_labelled(lite):
    words = [f"parola{first}{second}" for first in "abc" for second in "abcdefghij"]
    for night in range(4):
        run_night(lite.store, [disputed("a.it", text=" ".join(words[2 * night : 2 * night + 10]))])
        if night == 0:
            lite.give("a.it", "wine")
        assert lite.record("a.it").category == ("wine" if night < 3 else "oil")


def test_an_audited_site_is_for_scoring_under_any_of_its_names(reviewing):
    audited = disputed("alias.it", redirects_to="a.it", text=WINERY[1])
    run_night(reviewing.store, [audited])
    batch = reviewing.batch(audit=audit(reviewing.store, lambda _: None))
    reviewing.label_next(batch, "anna", "wine")
    later = [disputed("b.it", text=DAIRY[1]), disputed("b-alias.it", redirects_to="b.it"), disputed("c.it")]
    run_night(reviewing.store, [audited, disputed("a.it", text=WINERY[1]), *later])
    for name, said in {"a.it": "wine", "b.it": "dairy", "c.it": "cannot-tell"}.items():
        reviewing.give(name, said)
    assert texts(reviewing, training_sites) == {"b.it": ("dairy", DAIRY[1])}
    assert texts(reviewing, audit_sites) == {"alias.it": ("wine", WINERY[1])}


def test_a_batch_goes_on_when_one_of_its_sites_is_erased(lite):
    run_night(lite.store, [disputed("a.it", 0.1), disputed("b.it", 0.2), disputed("c.it", 0.3)])
    batch = lite.batch()
    lite.label_next(batch, "anna", "wine")
    lite.take(batch, "anna")
    erase(lite.store, Subject(("a.it", "b.it")), None, "2026-03-02T00:00:00Z")
    assert (lite.take(batch, "anna").domain, lite.progress(batch), texts(lite, training_sites)) == (
        "c.it",
        (1, 0, 0),
        {},
    )


def test_a_labelled_sites_new_names_take_its_label(reviewing):
    text = " ".join([WINERY[1]] * 5)
    run_night(reviewing.store, [disputed("a.it", text=text), disputed("waiting.it")])
    batch, settlement = reviewing.batch(), reviewing.give("a.it", "wine")
    tonight = [
        *(disputed(name, text=text) for name in ("a.it", "mirror.it")),
        disputed("waiting.it", redirects_to="a.it"),
        disputed("guest.it", redirects_to="a.it", final_url="https://a.it/guests/rossi", text=DAIRY[1]),
    ]
    run_night(reviewing.store, tonight)
    names = ("a.it", "mirror.it", "waiting.it", "guest.it")
    assert [reviewing.record(name).category for name in names] == ["wine", "wine", "wine", "oil"]
    assert (reviewing.progress(batch), list(texts(reviewing, training_sites))) == ((0, 0, 2), ["a.it"])
    with reviewing.store.write() as connection:
        take_back(connection, settlement)
    assert [reviewing.said(name) for name in names] == [None] * 4


def test_a_label_does_not_replace_an_unseen_one_on_another_name_of_the_site(lite):
    run_night(lite.store, [disputed("a.it", text=WINERY[1]), disputed("b.it", text=LAWYER[1])])
    lite.give("a.it", "wine")
    lite.give("b.it", "non-agrifood")
    run_night(lite.store, [disputed("a.it", text=WINERY[1]), disputed("b.it", redirects_to="a.it", text=WINERY[1])])
    [changed] = lite.read(list_batches)
    assert lite.label_next(changed.id, "anna", "cannot-tell") == "b.it"
    assert lite.said("a.it") == ("wine", "dora")
    lite.give("a.it", "farmhouse")
    assert lite.said("b.it") == ("farmhouse", "dora")


def test_a_label_given_with_no_site_in_sight_does_not_overrule_what_a_night_then_finds(lite):
    said = {"winery.it": "wine", "lapsed.it": "wine", "built.it": "parked"}
    run_night(lite.store, list(said), ending="deadline")
    for name, label in said.items():
        lite.give(name, label)
    run_night(lite.store, [disputed("winery.it"), other("lapsed.it", "for-sale"), disputed("built.it")])
    assert [lite.record(name).category for name in said] == ["wine", None, "oil"]
    assert lite.read(list_batches)[0].open == 2


def test_an_audits_answer_is_not_scored_on_the_text_of_a_later_owner(lite):
    run_night(lite.store, [disputed("a.it", text=WINERY[1]), disputed("b.it", text=WINERY[1])])
    batch = lite.batch(audit=audit(lite.store, lambda _: None))
    for _ in range(2):
        lite.label_next(batch, "anna", "wine")
    run_night(lite.store, [disputed("b.it", text=LAWYER[1])])
    run_night(lite.store, [disputed("a.it", text=LAWYER[1]), disputed("b.it", text=LAWYER[1])])
    # A gap in the list deletes no label, so a.it keeps the text that was judged, as b.it does.
    assert texts(lite, audit_sites) == dict.fromkeys(("a.it", "b.it"), ("wine", WINERY[1]))

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from registry.review.decisions import HOLD_SECONDS, take_back
from registry.review.labels import ConflictError
from registry.store.decisions import batch_decisions, settled_decisions
from registry.store.labels import past_labels
from registry.store.tables.reports import audit_items
from registry.store.tables.review import decisions
from support.reviewing import disputed
from support.stores import active, audit, other, report, run_night, with_text


def batch_of(reviewing, count, **order):
    run_night(reviewing.store, [disputed(f"s{number}.it", number / 100) for number in range(count)])
    return reviewing.batch(**order)


def test_a_label_overrides_the_machine_and_undo_restores_it(reviewing):
    batch = batch_of(reviewing, 2)
    reviewing.answer(reviewing.take(batch, "anna"), "anna", "restaurant", note="ha  un\nmenù")
    record = reviewing.record("s0.it")
    assert (record.category, record.sector, record.confidence) == ("restaurant", "I", 1)
    assert (record.label["by"], record.label["at"][:13]) == ("anna", "2026-03-01T13")
    assert reviewing.label_next(batch, "anna", "parked") == "s1.it"
    assert (reviewing.record("s1.it").status, reviewing.progress(batch)) == ("parked", (0, 0, 2))

    assert [reviewing.undo(batch, "anna").domain for _ in range(2)] == ["s1.it", "s0.it"]
    assert (reviewing.record("s0.it").category, reviewing.record("s1.it").status, reviewing.progress(batch)) == (
        "oil",
        "active",
        (2, 0, 0),
    )
    again = reviewing.take(batch, "anna")
    assert (again.domain, again.note) == ("s0.it", "ha un menù")
    with pytest.raises(ConflictError, match="nothing to undo"):
        reviewing.undo(batch, "anna")


def test_cannot_tell_settles_the_item_and_leaves_the_machines_answer(lite):
    batch = batch_of(lite, 1)
    lite.label_next(batch, "anna", "cannot-tell")
    assert (lite.record("s0.it").category, lite.record("s0.it").label, lite.progress(batch)) == ("oil", None, (0, 0, 1))


def test_a_chosen_sector_wins_and_a_confirmed_category_keeps_the_machines(lite):
    run_night(lite.store, [active("a.it", "wine", sector="A"), active("b.it", "wine", sector="A")])
    lite.give("a.it", "wine")
    lite.give("b.it", "wine", sector="G")
    assert (lite.record("a.it").sector, lite.record("b.it").sector) == ("A", "G")


def test_a_skipped_site_comes_last_and_is_free_for_others_at_once(reviewing):
    batch = batch_of(reviewing, 3)
    reviewing.skip(reviewing.take(batch, "anna"), "anna", "later")
    reviewing.skip(reviewing.take(batch, "anna"), "anna")
    assert reviewing.undo(batch, "anna").domain == "s1.it"
    reviewing.skip(reviewing.take(batch, "anna"), "anna")
    assert reviewing.label_next(batch, "anna", "wine") == "s2.it"
    back = reviewing.take(batch, "anna")
    assert (back.domain, back.note, bool(back.skipped_at)) == ("s0.it", "later", True)
    assert reviewing.take(batch, "bruno").domain == "s1.it"


def test_two_label_blind_and_a_third_settles_their_conflict(reviewing):
    batch = batch_of(reviewing, 2, readers=2)
    for said in ("wine", "wine"):
        reviewing.label_next(batch, "anna", said)
    assert reviewing.take(batch, "anna") is None
    assert (reviewing.said("s0.it"), reviewing.read(settled_decisions, "s0.it")) == (None, [])
    for said in ("wine", "dairy"):
        reviewing.label_next(batch, "bruno", said)
    assert (reviewing.said("s0.it"), reviewing.said("s1.it")) == (("wine", "anna and bruno"), None)
    assert reviewing.progress(batch) == (0, 1, 1)

    assert reviewing.take(batch, "anna", "conflict") is reviewing.take(batch, "bruno", "conflict") is None
    reviewing.label_next(batch, "carla", "meat", state="conflict")
    assert reviewing.said("s1.it") == ("meat", "carla")
    with pytest.raises(ConflictError, match=r"carla has settled s1\.it"):
        reviewing.undo(batch, "bruno")
    assert reviewing.undo(batch, "carla").state == "conflict"
    assert reviewing.said("s1.it") is None

    looking = reviewing.take(batch, "carla", "conflict")
    reviewing.undo(batch, "bruno")
    with pytest.raises(ConflictError, match="no longer a conflict"):
        reviewing.answer(looking, "carla", "meat")


def test_a_late_answer_is_kept_and_overwrites_nothing(reviewing):
    batch = batch_of(reviewing, 1)
    left_open = reviewing.take(batch, "anna")
    assert reviewing.take(batch, "bruno") is None
    reviewing.waited += HOLD_SECONDS
    reviewing.label_next(batch, "bruno", "dairy")
    assert reviewing.answer(left_open, "anna", "wine") is False
    assert reviewing.said("s0.it") == ("dairy", "bruno")
    assert {(row.reviewer, row.answer) for row in reviewing.read(settled_decisions, "s0.it")} == {
        ("anna", "wine"),
        ("bruno", "dairy"),
    }
    reviewing.undo(batch, "bruno")
    assert reviewing.said("s0.it") == ("wine", "anna")


def test_a_form_sent_twice_counts_once(lite):
    batch = batch_of(lite, 1, readers=2)
    item = lite.take(batch, "anna")
    assert lite.answer(item, "anna", "wine") and lite.answer(item, "anna", "wine")
    with pytest.raises(ConflictError, match="already labelled"):
        lite.answer(item, "anna", "oil")
    assert lite.progress(batch) == (1, 0, 0)


def test_a_label_from_elsewhere_takes_the_site_out_of_its_batch_until_it_is_withdrawn(reviewing):
    batch = batch_of(reviewing, 2)
    looking = reviewing.take(batch, "anna")
    settlements = [reviewing.give(name, "meat") for name in ("s0.it", "s1.it")]
    assert reviewing.answer(looking, "anna", "wine") is False
    assert (reviewing.said("s0.it"), reviewing.take(batch, "anna")) == (("meat", "dora"), None)
    with reviewing.store.write() as connection:
        for settlement in settlements:
            take_back(connection, settlement)
    assert (reviewing.said("s0.it"), reviewing.take(batch, "anna").domain) == (("wine", "anna"), "s1.it")


def test_undo_does_not_reopen_what_someone_has_relabelled(lite):
    batch = batch_of(lite, 1)
    lite.label_next(batch, "anna", "wine")
    lite.give("s0.it", "meat")
    with pytest.raises(ConflictError, match="dora has labelled"):
        lite.undo(batch, "anna")
    assert [row.label for row in lite.read(past_labels, "s0.it")] == ["meat", "wine"]


def audit_answers(reviewing):
    return dict(reviewing.read(lambda connection: connection.execute(select(audit_items.c["domain", "answer"])).all()))


def test_only_an_audits_own_answers_enter_it(reviewing):
    names = [disputed("a.it"), disputed("alias.it", redirects_to="a.it"), disputed("b.it"), disputed("c.it")]
    run_night(reviewing.store, [*names, with_text(other("p.it", "for-sale"), "In vendita")])
    batch = reviewing.batch(audit=audit(reviewing.store, lambda _: None), asks_sector=True)
    reviewing.give("b.it", "meat")
    assert set(audit_answers(reviewing).values()) == {None}

    truth = {"a.it": "wine", "alias.it": "wine", "b.it": "cannot-tell", "c.it": "oil", "p.it": "parked"}
    answered = []
    while item := reviewing.take(batch, "anna"):
        reviewing.answer(item, "anna", truth[item.domain])
        answered.append(item.domain)
    assert (len(answered), audit_answers(reviewing)) == (4, truth)
    assert (reviewing.said("a.it"), reviewing.said("b.it")) == (("wine", "anna"), ("meat", "dora"))
    [wine] = [row for row in report(reviewing.store)["categories"]["rows"] if row["id"] == "wine"]
    assert wine["corrected"]["count"] == 2

    for _ in answered:
        reviewing.undo(batch, "anna")
    assert (set(audit_answers(reviewing).values()), reviewing.said("alias.it")) == ({None}, None)


@pytest.mark.parametrize("readers", [1, 2])
def test_reviewers_at_once_lose_and_overwrite_nothing(reviewing, readers):
    count, people = 12, ("anna", "bruno", "carla", "dora")
    batch, together = batch_of(reviewing, count, readers=readers), threading.Barrier(len(people))

    def work(who):
        chance, said = random.Random(who), {}
        together.wait()
        while item := reviewing.take(batch, who):
            said[item.domain, who] = chance.choice(["wine", "oil"])
            assert reviewing.answer(item, who, said[item.domain, who])
        return said

    with ThreadPoolExecutor(len(people)) as pool:
        said = {key: answer for some in pool.map(work, people) for key, answer in some.items()}
    stored = reviewing.read(lambda connection: connection.execute(select(decisions)).all())
    assert {(row.domain, row.reviewer): row.answer for row in stored} == said
    assert len(said) == count * readers
    for number in range(count):
        answers = {answer for (domain, _), answer in said.items() if domain == f"s{number}.it"}
        assert (reviewing.said(f"s{number}.it") or [None])[0] == (min(answers) if len(answers) == 1 else None)


def test_of_answers_at_the_same_instant_one_is_the_label_and_all_are_kept(reviewing):
    batch = batch_of(reviewing, 1)
    item, said = reviewing.take(batch, "anna"), {"anna": "wine", "bruno": "oil", "carla": "meat", "dora": "dairy"}
    together = threading.Barrier(len(said))

    def work(who):
        together.wait()
        return reviewing.answer(item, who, said[who])

    with ThreadPoolExecutor(len(said)) as pool:
        [first] = [who for who, counted in zip(said, pool.map(work, said), strict=True) if counted]
    assert [(row.label, row.labelled_by) for row in reviewing.read(past_labels, "s0.it")] == [(said[first], first)]
    assert {row.reviewer: row.answer for row in reviewing.read(settled_decisions, "s0.it")} == said


def test_a_screen_left_open_on_a_closed_batch_changes_no_answer_of_the_audit(reviewing):
    run_night(reviewing.store, [disputed("a.it")])
    number = audit(reviewing.store, lambda _: None)
    closed = reviewing.batch(audit=number, readers=2)
    reviewing.label_next(closed, "anna", "oil")
    left_open = [reviewing.take(closed, "bruno"), "bruno", "oil"]
    reviewing.close(closed)
    reviewing.label_next(reviewing.batch(audit=number), "carla", "wine")

    assert reviewing.answer(*left_open) is False
    assert (audit_answers(reviewing), reviewing.said("a.it")) == ({"a.it": "wine"}, ("wine", "carla"))
    assert len(reviewing.read(settled_decisions, "a.it")) == 3


def test_each_undone_site_comes_back_with_its_note(reviewing):
    batch = batch_of(reviewing, 4)
    for note in ("uno", "due", "tre"):
        reviewing.label_next(batch, "anna", "wine", note=note)
    for _ in range(3):
        reviewing.undo(batch, "anna")
        reviewing.take(batch, "anna")
    assert reviewing.take(batch, "bruno").domain == "s1.it"  # Only the site on screen is held.
    reviewing.waited += HOLD_SECONDS
    for note in ("uno", "due", "tre", None):
        item = reviewing.take(batch, "anna")
        assert item.note == note
        reviewing.answer(item, "anna", "oil")


@pytest.mark.parametrize("meanwhile", ["comes back", "is held", "is settled"])
def test_undo_after_a_skip_never_takes_the_label_before_it(reviewing, meanwhile):
    batch = batch_of(reviewing, 2)
    reviewing.label_next(batch, "anna", "wine")
    reviewing.skip(reviewing.take(batch, "anna"), "anna")
    item = reviewing.take(batch, "anna" if meanwhile == "comes back" else "bruno")
    if meanwhile == "is settled":
        reviewing.answer(item, "bruno", "oil")
    assert (reviewing.undo(batch, "anna").domain, reviewing.said("s0.it")) == ("s1.it", ("wine", "anna"))
    assert (reviewing.take(batch, "anna") is not None) == (meanwhile == "comes back")
    assert (reviewing.undo(batch, "anna").domain, reviewing.said("s0.it")) == ("s0.it", None)


def test_a_closed_batch_refuses_undo_and_shows_its_unsettled_answers(reviewing):
    batch = batch_of(reviewing, 2, readers=2)
    for who, answers in (("anna", ("wine", "wine")), ("bruno", ("wine", "oil"))):
        for answer in answers:
            reviewing.label_next(batch, who, answer, note=who)
    assert {one.domain for one in reviewing.read(batch_decisions, batch)} == {"s0.it"}
    reviewing.close(batch)
    with pytest.raises(ConflictError, match="is closed"):
        reviewing.undo(batch, "bruno")
    assert [(one.answer, one.note) for one in reviewing.read(batch_decisions, batch)][2:] == [
        ("wine", "anna"),
        ("oil", "bruno"),
    ]
    assert len(reviewing.read(settled_decisions, "s1.it")) == 2


def test_a_late_blind_answer_never_settles_a_conflict(reviewing):
    batch = batch_of(reviewing, 1, readers=2)
    left_open = reviewing.take(batch, "dora")
    reviewing.waited += HOLD_SECONDS
    reviewing.label_next(batch, "anna", "wine")
    reviewing.label_next(batch, "bruno", "oil")
    with pytest.raises(ConflictError, match="see both answers first"):
        reviewing.answer(left_open, "dora", "meat")
    reviewing.label_next(batch, "carla", "wine", state="conflict")
    assert reviewing.answer(left_open, "dora", "meat") is False
    reviewing.undo(batch, "carla")
    assert (reviewing.said("s0.it"), reviewing.progress(batch)) == (None, (0, 1, 0))

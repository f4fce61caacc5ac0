import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from registry.review.agreement import Pairs, agreements, cohen, fleiss
from support.reviewing import disputed
from support.stores import run_night


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1, max_size=30))
def test_kappa_is_scikit_learns(pairs):
    if len({label for pair in pairs for label in pair}) == 1:
        assert cohen(Pairs(pairs)).kappa is fleiss(Pairs(pairs)).kappa is None
    else:
        assert cohen(Pairs(pairs)).kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_fleiss_takes_chance_from_both_reviewers_together():
    # 60% alike. 65% of all answers are "y", so chance gives 0.65² + 0.35² = 0.545.
    found = fleiss(Pairs({("y", "y"): 45, ("y", "n"): 15, ("n", "y"): 25, ("n", "n"): 15}))
    assert (found.sites, found.alike, found.kappa) == (100, 60, pytest.approx(0.055 / 0.455))


def test_only_the_two_blind_answers_count(reviewing):
    run_night(reviewing.store, [disputed(f"s{number}.it") for number in range(4)])
    batch = reviewing.batch(readers=2)
    slow = reviewing.take(batch, "dora")
    reviewing.waited += 3600
    for who, answers in (("bruno", "wine wine oil oil"), ("anna", "wine wine oil wine")):
        for answer in answers.split():
            reviewing.label_next(batch, who, answer)
    reviewing.label_next(batch, "carla", "wine", state="conflict")
    reviewing.answer(slow, "dora", "meat")
    found = reviewing.read(agreements)
    assert {people: (one.sites, one.alike, one.kappa) for people, one in found.by_reviewers.items()} == {
        ("anna", "bruno"): (4, 3, 0.5)
    }
    assert (found.by_batch, found.confusions) == ({batch: found.overall}, [(("oil", "wine"), 1)])


def test_an_answer_changed_after_both_were_given_neither_counts_nor_was_shown_the_others(reviewing):
    run_night(reviewing.store, [disputed("a.it"), disputed("b.it")])
    batch = reviewing.batch(readers=2)
    reviewing.label_next(batch, "anna", "meat")
    reviewing.undo(batch, "anna")  # A slip, mended before anyone else has answered.
    for who, answers in (("anna", "wine wine"), ("bruno", "wine oil")):
        for answer in answers.split():
            reviewing.label_next(batch, who, answer)
    seen = {who: reviewing.read(agreements, "agrifood", who).confusions for who in ("anna", "bruno", "carla")}
    assert seen == {"anna": [], "bruno": [], "carla": [(("oil", "wine"), 1)]}
    reviewing.undo(batch, "bruno")
    reviewing.label_next(batch, "bruno", "wine")
    reviewing.close(batch)
    found = reviewing.read(agreements, "agrifood", "bruno")
    assert (found.overall.sites, found.overall.alike, found.confusions) == (2, 1, seen["carla"])

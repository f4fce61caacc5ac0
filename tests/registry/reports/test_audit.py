import csv
import io
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from classify.taxonomy import load_taxonomy
from crawler.core.errors import InputError
from registry.audit.drawing import choose
from registry.audit.interval import Sampled, estimate
from registry.audit.planning import Goal, plan_audit
from registry.audit.strata import Frame, Stratum
from registry.audit.weights import SamplingWeights
from registry.ops.erasure import Subject, erase
from registry.store.audits import reopen
from registry.store.reach import WaitingNames
from support.commands import invoke
from support.stores import SECTORS, active, audit, label, many, open_items, other, report, run_night

# A name says what it truly is.
TRUTHS = {"v": "wine", "o": "oil", "n": "non-agrifood", "p": "parked", "c": "cannot-tell"}
STRATA = [
    Stratum("oil, sure", ("oil, sure",), {1: 5000}, "oil", True, 0.9, 0.95),
    Stratum("wine, sure", ("wine, sure",), {1: 20_000}, "wine", True, 0.9, 0.95),
    Stratum("non-agrifood, low", ("non-agrifood, low",), {1: 1_900_000}, "non-agrifood", False, 0.99, 0.004),
    Stratum("parked", ("parked",), {1: 150_000}, None, False, 0, 0),
]
FRAME = Frame(load_taxonomy("agrifood"), STRATA, SamplingWeights(WaitingNames(Counter(), Counter()), {}))


def truth(domain):
    return TRUTHS[domain[0]]


def corrected(made, table="categories"):
    return {row["id"]: row["corrected"] for row in made[table]["rows"] if row["corrected"]}


def kinds(made):
    return {notice["kind"] for notice in made["notices"]}


def small_night(store):
    wine = [*many(4, "v", "wine"), active("n.it", "wine"), active("v.it", "wine", redirects_to="v0.it")]
    rest = [*many(5, "n"), active("o.it"), active("c.it"), active("p.it")]
    parked = [other("o1.it", "blank"), other("p1.it", "blank"), other("x.it", "forwards-to-platform")]
    run_night(store, [*wine, *rest, *parked, other("y.it", "timeout")])


def test_an_audit_of_every_name_gives_the_truth(store):
    small_night(store)
    audit(store, truth, sectors=SECTORS | {"non-agrifood": "M"})
    made = report(store)
    exact = {key: (found["low"], found["count"], found["high"]) for key, found in corrected(made).items()}
    expected = {"wine": 5, "oil": 2, "non-agrifood": 6, "cannot-tell": 1, "dairy": 0}
    assert exact.items() >= {key: (count,) * 3 for key, count in expected.items()}.items()
    assert (corrected(made)["oil"]["share"], made["categories"]["corrected_of"]) == (round(2 / 14, 6), 14)
    assert made["categories"]["agrifood"]["corrected"]["count"] == 7
    assert [corrected(made, "sectors")[key]["count"] for key in ("C", "M", "G", "cannot-tell")] == [7, 6, 0, 1]
    assert kinds(made) == {"cannot-tell"}
    assert corrected(report(store, count="sites"))["wine"]["count"] == 4


def test_each_answer_weighs_as_many_names_as_it_stands_for(sqlite):
    run_night(sqlite, [*many(10, "v", "wine"), *many(10, "nv", "wine"), *many(60, "n"), *many(20, "o")])
    number = audit(sqlite, truth, size=30, sectors={"wine": "C", "oil": "C"})
    text = invoke("audit", "items", number, "--db", sqlite.path)
    items = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    weights = Counter()
    for item in items:
        weights[item["answer"]] += 1 / float(item["probability"])
    assert (len(items), weights.total()) == (30, pytest.approx(100))
    made = report(sqlite)
    assert {key: corrected(made)[key]["count"] for key in weights} == {key: round(w) for key, w in weights.items()}
    assert corrected(made)["oil"]["low"] <= 20 <= corrected(made)["oil"]["high"]
    assert "sectors-uncorrected" in kinds(made)

    label(sqlite, {f"n{number}.it": "dairy" for number in range(60)})
    assert corrected(report(sqlite)) == corrected(made)


def test_an_audit_says_when_it_is_unfinished_old_or_cut(sqlite):
    small_night(sqlite)
    first = audit(sqlite, truth)
    audit(sqlite, lambda domain: None)
    with sqlite.write() as connection:
        reopen(connection, first, "n0.it")
        assert open_items(connection, first) == ["n0.it"]
    erase(sqlite, Subject(("v1.it",)), None, "2026-03-02T00:00:00Z")
    run_night(sqlite, [active("v0.it", "wine", version="model2-words1")])
    made = report(sqlite)
    assert kinds(made) >= {"audit-pending", "audit-partial", "audit-night", "audit-model"}
    assert made["audit"].items() >= {"id": first, "drawn": 16, "answered": 14, "open": 1, "erased": 1}.items()
    assert corrected(made)["wine"]["counted_then"] == 6
    assert "uncorrected" in kinds(report(sqlite, audit=2))


def test_the_commands(store, db):
    run_night(store, [*many(10, "v", "wine"), *many(40, "n")])
    assert "20 labels should give the share of wine" in invoke(
        "audit", "plan", "--db", db, "--size=20", "--category=wine"
    )
    assert invoke("audit", "list", "--db", db) == ""
    for seed in (7, 7, 8):
        assert "20 names from night 1" in invoke("audit", "draw", "--db", db, "--size", 20, "--seed", seed)
    with store.read() as connection:
        assert open_items(connection, 1) == open_items(connection, 2) != open_items(connection, 3)
    assert invoke("audit", "list", "--db", db).count("0 of 20 answered") == 3
    run_night(store, ["v0.it"], ending=None)
    with pytest.raises(InputError, match="finished night"):
        invoke("audit", "draw", "--db", db, "--size", 20)


def test_a_plan_meets_its_margin_with_few_labels_to_spare():
    plan = plan_audit(FRAME, Goal(margin=0.2, category="oil"))
    assert plan.margin <= 0.2 < plan_audit(FRAME, Goal(size=sum(plan.drawn) * 2 // 3, category="oil")).margin
    assert all(drawn >= 4 for drawn in plan.drawn)
    with pytest.raises(InputError, match="even 100,000 labels"):
        plan_audit(FRAME, Goal(margin=0.001))
    with pytest.raises(InputError, match="at least 12 labels"):
        plan_audit(FRAME, Goal(size=5))


def test_the_first_items_reach_every_stratum_and_the_rest_keep_their_proportions():
    plan = plan_audit(FRAME, Goal(size=1000))
    positions = {place: chosen.position for place, chosen in choose(plan, random.Random(0)).items()}
    assert len({place.stratum for place, position in positions.items() if position <= 4}) == 4
    half = Counter(place.stratum for place, position in positions.items() if position <= 500)
    assert all(abs(half[s.name] - drawn / 2) <= 4 for s, drawn in zip(plan.strata, plan.drawn, strict=True))


@pytest.mark.parametrize("hits", [1, 5, 100])
def test_one_stratum_has_the_exact_mid_p_interval(hits):
    found = estimate([Sampled(10**9, hits, 200 - hits)], draws=40_000)
    for share, tail in ((found.share_low, 0.975), (found.share_high, 0.025)):
        mid_p = stats.binom.cdf(hits, 200, share) - stats.binom.pmf(hits, 200, share) / 2
        assert mid_p == pytest.approx(tail, abs=0.004)


@pytest.mark.parametrize(
    "strata",
    [
        # Size, true hits, truly parked, labels. Each category is 0.5% of the sites.
        pytest.param([(500, 450, 0, 20), (199_500, 550, 2000, 450), (14_000, 0, 13_300, 30)], id="half-missed"),
        pytest.param(
            [(1100, 830, 0, 9), (650, 70, 0, 7), (198_250, 100, 2000, 440), (14_000, 0, 13_300, 44)], id="overcounted"
        ),
    ],
)
def test_intervals_cover_a_rare_category(strata):
    chance, true = np.random.default_rng(0), sum(stratum[1] for stratum in strata)

    def sample(size, hits, parked, labels):
        return Sampled(size, *chance.multivariate_hypergeometric([hits, size - hits - parked, parked], labels))

    found = [estimate([sample(*stratum) for stratum in strata], draws=1000) for _ in range(500)]
    assert np.mean([one.low <= true <= one.high for one in found]) >= 0.94
    assert np.mean([one.count for one in found]) == pytest.approx(true, rel=0.07)
    assert np.mean([one.high - one.low for one in found]) < 3 * true

"""Figures for the whole list, where a night could not reach every name."""

import csv
import io
import random
from collections import Counter

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import update

from registry.audit.drawing import choose
from registry.audit.planning import AuditPlan
from registry.audit.strata import Stratum
from registry.audit.weights import SamplingWeights
from registry.store.reach import FINISHED, SamplingCell, WaitingNames
from registry.store.tables.nights import work
from registry.store.tables.reports import audits
from support.stores import audit, many, other, printed, report, run_night

BIG, FARM = "192.0.2.200", "192.0.2.201"


def waiting(count, name, address):
    return {f"{name}{number}.it": address for number in range(count)}


def parked(count, name, address=FARM):
    return [other(f"{name}{number}.it", "for-sale", addresses=(address,)) for number in range(count)]


def dead(count, name="gone"):
    return [other(f"{name}{number}.it", "no-such-name") for number in range(count)]


def counts(shares):
    return {key: found["count"] for key, found in shares.items() if found["count"]}


def kinds(made):
    return {notice["kind"] for notice in made["notices"]}


def crowded_night(store, unresolved=0):
    """A fifth of a host of 100 sites is reached, half of a parking host of 20, and all of the 80 other names."""
    queued = waiting(80, "late", BIG) | waiting(10, "lateparked", FARM)
    big = [*many(18, "vino", "wine", addresses=(BIG,), region="Toscana"), *many(2, "nbig", addresses=(BIG,))]
    rest = [*parked(10, "p"), *many(60, "n", region="Lazio"), *dead(20), *waiting(unresolved, "new", None)]
    run_night(store, [*big, *rest, *queued], queued=queued, ending="deadline")


def test_each_reached_name_stands_for_those_that_wait_at_its_address(store):
    crowded_night(store)
    made = report(store, by=("region",))
    assert counts(made["estimate"]["statuses"]) == {"active": 160, "parked": 20, "no-site": 20}
    wine = made["estimate"]["categories"]["wine"]
    assert (wine["count"], wine["share"], made["estimate"]["total"]["count"]) == (90, 0.5625, 90)
    assert 70 < wine["count_low"] < 85 < 95 < wine["count_high"] <= 100
    rows = {row["group"]: row for row in made["breakdowns"][0]["rows"]}
    assert (rows["Toscana"]["counts"]["wine"], counts(rows["Toscana"]["estimate"]["categories"])) == (18, {"wine": 90})
    assert counts(rows["Unknown"]["estimate"]["statuses"]) == {"active": 10, "parked": 20, "no-site": 20}


def test_names_never_resolved_are_a_random_part_of_the_list(sqlite):
    crowded_night(sqlite, unresolved=200)
    found = report(sqlite)["estimate"]
    assert counts(found["statuses"]) == {"active": 320, "parked": 40, "no-site": 40}
    assert (found["not_reached"], found["unresolved"], found["unsampled"]) == (290, 200, 0)
    assert found["statuses"]["no-site"]["count_low"] < 35 < 45 < found["statuses"]["no-site"]["count_high"]


def test_the_estimate_is_the_headline_in_every_format(sqlite):
    crowded_night(sqlite)
    made = report(sqlite)
    text = printed(made, "text")
    assert text.index("Estimate for the whole list") < text.index("Not representative") < text.index("Counted shares")
    page = LexborHTMLParser(printed(made, "html"))
    assert "160 active names, estimated" in page.css_first(".headlines").text()
    lines = csv.DictReader(io.StringIO(printed(made, "csv")[1:]))
    [wine] = [line for line in lines if (line["table"], line["id"]) == ("estimate", "wine")]
    assert float(wine["share_low"]) < float(wine["share"]) == 0.5625 < float(wine["share_high"])


def test_when_every_name_is_reached_the_estimate_is_the_count(sqlite):
    run_night(sqlite, [*many(3, "vino", "wine"), *dead(1), other("x.it", "timeout")])
    made = report(sqlite)
    assert made["estimate"]["statuses"]["unseen"].items() >= {"share": 0.2, "low": 0.2, "high": 0.2}.items()
    assert "Estimate for the whole list" not in printed(made, "text")


def test_an_address_with_no_name_reached_may_hold_anything(sqlite):
    queued = waiting(50, "paused", BIG)
    run_night(sqlite, [*many(30, "n"), *dead(20), *queued], queued=queued, ending="deadline")
    made = report(sqlite)
    limits = {key: (one["low"], one["share"], one["high"]) for key, one in made["estimate"]["statuses"].items()}
    assert (limits["active"], limits["parked"], limits["no-site"]) == ((0.3, 0.8, 0.8), (0, 0, 0.5), (0.2, 0.2, 0.7))
    assert "unsampled" in kinds(made)


def test_with_nothing_reached_there_is_no_estimate(sqlite):
    run_night(sqlite, ["a.it", "b.it"], queued={"a.it": BIG}, ending="deadline")
    assert report(sqlite, by=("cms",))["estimate"] is None


def test_a_later_night_keeps_earlier_samples_and_new_names_stand_only_for_new_ones(store):
    crowded_night(store)
    before = [row["domain"] for row in _names(store)]
    # The night ends before it resolves the old names again. New ones on the same host are all parked.
    queued = waiting(15, "newlate", BIG)
    run_night(store, [*before, *parked(5, "new", BIG), *queued], queued=queued, ending="deadline")
    found = report(store)["estimate"]
    assert counts(found["statuses"]) == {"active": 160, "parked": 40, "no-site": 20}
    assert (found["categories"]["wine"]["count"], found["unresolved"]) == (90, 0)


def _names(store):
    with store.read() as connection:
        return connection.execute(work.select()).mappings().all()


def test_names_that_wait_for_another_try_count_as_unseen(sqlite):
    run_night(sqlite, [*many(8, "n"), "lame0.it", "lame1.it"], ending=None)
    with sqlite.write() as connection:
        connection.execute(update(work).where(work.c.domain.like("lame%")).values(tries=1))
    assert counts(report(sqlite)["estimate"]["statuses"]) == {"active": 8, "unseen": 2}


@pytest.mark.parametrize("size", [40, 100_000])
def test_an_audit_corrects_the_whole_list(store, size):
    crowded_night(store)
    audit(store, lambda domain: {"v": "wine", "n": "non-agrifood", "p": "parked"}[domain[0]], size=size)
    made = report(store, by=("region",))
    wine = made["categories"]["rows"][0]["corrected"]
    assert (wine["count"], wine["share"], made["audit"]["active"]["count"]) == (90, 0.5625, 160)
    assert wine["low"] < 85 < 95 < wine["high"]
    assert "audit-unweighted" not in kinds(made)
    assert "aliases-unknown" in kinds(report(store, count="sites"))
    with store.write() as connection:
        connection.execute(update(audits).values(not_reached=None))
    assert "audit-unweighted" in kinds(report(store))


def test_an_audit_draws_names_in_proportion_to_their_weights():
    plan = AuditPlan([Stratum("s", ("s",), {1: 100, 2.5: 40, 50: 2}, None, False, 0, 0)], [12], 0, 0)
    source, stood_for = random.Random(0), Counter()
    for _ in range(400):
        chosen = choose(plan, source)
        assert len(chosen) == 12
        for place, one in chosen.items():
            stood_for[place.weight] += 1 / one.probability / 400
    assert stood_for == pytest.approx({1: 100, 2.5: 100, 50: 100}, rel=0.02)


@pytest.mark.parametrize("resolved", [1, 0.4])
def test_intervals_cover_the_truth_when_hosts_differ(resolved):
    # Each host's names that are hits and misses, and how many it can reach.
    hosts = {"192.0.2.1": (1900, 100, 60), "192.0.2.2": (15, 2985, 100), "192.0.2.3": (40, 40, 5)}
    hosts[FINISHED] = (100, 2820, 3000)
    chance, truth, found = np.random.default_rng(0), sum(host[0] for host in hosts.values()), []
    for _ in range(200):
        untried, reached, answers = Counter(), Counter(), []
        for address, (*names, most) in hosts.items():
            cell, known = SamplingCell(address, 1), chance.binomial(names, resolved)
            seen = chance.multivariate_hypergeometric(known, min(most, known.sum())).tolist()
            untried.update({cell: int(known.sum()) - sum(seen), SamplingCell(None, 1): sum(names) - int(known.sum())})
            reached[cell] = sum(seen)
            answers += [(cell, answer, count) for answer, count in zip((True, False), seen, strict=True) if count]
        survey = SamplingWeights(WaitingNames(+untried, Counter()), reached).survey(answers, tried=None)
        found.append(survey.estimate({True}, draws=600))
    assert np.mean([one.low <= truth <= one.high for one in found]) >= 0.93
    assert np.mean([one.count for one in found]) == pytest.approx(truth, rel=0.01)
    assert np.mean([one.high - one.low for one in found]) < 1.4 * 3.92 * np.std([one.count for one in found])

import csv
import json
from collections import Counter

from registry.core.change_kinds import KINDS
from support.commands import invoke
from support.stores import active, label, other, reclassify, report, run_night, with_text


def events(changes):
    return {event: count for event, count in changes["events"].items() if count}


def net(changes):
    causes = ("web", "list", "sight", "model")
    return {(row["id"], cause): row[cause] for row in changes["categories"] for cause in causes if row[cause]}


def test_each_change_has_its_cause(store):
    wine = [active(f"{name}.it", "wine") for name in ("same", "gone", "parked", "moved", "left", "model")]
    run_night(store, [*wine, other("built.it", "for-sale"), other("seen.it", "timeout"), "late.it"], ending="deadline")
    assert report(store)["changes"] is None
    reclassify(store, [active("model.it", "beverages", version="model2-words1")])
    oil = [active(f"{name}.it", "oil") for name in ("moved", "built", "seen", "late", "new")]
    lost = [other("gone.it", "no-such-name"), other("parked.it", "for-sale")]
    run_night(store, [wine[0], active("model.it", "beverages"), *oil, *lost, "newer.it"], ending="deadline")
    label(store, {"same.it": "dairy"})
    changes = report(store)["changes"]
    once = ("left", "new_sites", "gone", "newly_parked", "moved", "first_reached", "seen_again", "reclassified")
    assert events(changes) == dict.fromkeys(once, 1) | {"new_names": 2}
    assert net(changes) == {
        ("wine", "web"): -3,
        ("wine", "list"): -1,
        ("wine", "model"): -1,
        ("beverages", "model"): 1,
        ("oil", "web"): 2,
        ("oil", "list"): 1,
        ("oil", "sight"): 2,
    }
    assert [tuple(move.values()) for move in changes["moves"]] == [
        ("model", "wine", "beverages", 1),
        ("web", "wine", "oil", 1),
    ]


def test_any_two_nights_compare_and_a_change_undone_is_none(sqlite):
    for category in ("wine", "oil", "wine"):
        run_night(sqlite, [active("a.it", category)])
    assert net(report(sqlite)["changes"]) == {("oil", "web"): -1, ("wine", "web"): 1}
    assert net(report(sqlite, to_night=2)["changes"]) == {("oil", "web"): 1, ("wine", "web"): -1}
    assert events(report(sqlite, from_night=1)["changes"]) == {}


def test_a_new_model_shows_before_the_next_night(sqlite):
    run_night(sqlite, [active("a.it", "wine"), active("b.it")])
    reclassify(sqlite, [active("a.it", "oil", version="model2-words1")])
    made = report(sqlite)
    assert (events(made["changes"]), made["changes"]["with_later_model"]) == ({"reclassified": 1}, True)
    assert "versions" in {notice["kind"] for notice in made["notices"]}


def test_growing_from_a_sample_to_the_whole_list_is_flagged(sqlite):
    for sample in (1, None):
        run_night(sqlite, ["a.it", "b.it", "c.it"], sample=sample)
    made = report(sqlite)
    assert events(made["changes"]) == {"new_names": 2}
    assert "changes-partial" in {notice["kind"] for notice in made["notices"]}


def test_a_name_stays_new_on_its_night_after_it_is_registered_anew(store):
    for names in ("a", "ab", "a", "ab"):
        run_night(store, [active(f"{name}.it") for name in names])
    assert events(report(store, to_night=2)["changes"]) == {"new_names": 1}
    assert events(report(store, from_night=1)["changes"]) == {"new_names": 1, "left": 1, "anew": 1}
    assert events(report(store)["changes"]) == {"anew": 1}


def test_one_time_out_is_no_change_and_a_name_registered_anew_is_not_new(sqlite):
    run_night(sqlite, [active("a.it", "wine"), active("b.it", "wine")])
    run_night(sqlite, [other("a.it", "timeout")])
    assert events(report(sqlite)["changes"]) == {"left": 1}
    run_night(sqlite, [active("a.it", "wine"), active("b.it", "oil")])
    changes = report(sqlite, from_night=1)["changes"]
    assert events(changes) == {"left": 1, "anew": 1}
    assert net(changes) == {("wine", "list"): -1, ("oil", "list"): 1}


def listed(store, *options):
    lines = invoke(
        "changes", "--db", store.path or store.engine.url.render_as_string(False), "--format", "jsonl", *options
    )
    return [(change["kind"], change["domain"]) for change in map(json.loads, lines.splitlines())]


def flagged(domain, *flags, category="wine", text="Slot e roulette", **fields):
    evidence = {flag: {"url": f"https://{domain}/", "found": ["=slot\x1b[31m"]} for flag in flags}
    return with_text(active(domain, category, flags=flags, flag_evidence=evidence, **fields), text)


def test_takeovers_come_first_and_every_count_of_the_report_has_its_names(store):
    names = ("same", "gone", "parked", "moved", "left", "trade", "z-casino")
    before = [active(f"{name}.it", "wine", industry="agriculture") for name in names]
    run_night(store, [*before, other("built.it", "for-sale"), flagged("bets.it", "gambling"), "late.it"])
    after = [
        before[0],
        *(other("gone.it", "no-such-name"), other("parked.it", "for-sale"), active("moved.it", "oil")),
        *(active("trade.it", "wine", industry="tourism"), flagged("z-casino.it", "gambling"), active("built.it")),
        *(flagged("bets.it", "gambling", "adult", text="Altro"), flagged("late.it", "gambling", shop=True)),
        *(active("shop.it", shop=True), flagged("bank.it", "login", login_form=True), "waiting.it"),
    ]
    run_night(store, after, ending="deadline")
    assert listed(store) == [
        ("takeover", "z-casino.it"),
        *(("flagged", "bank.it"), ("flagged", "bets.it"), ("new-login", "bank.it"), ("new-shop", "shop.it")),
        *(("gone", "gone.it"), ("parked", "parked.it"), ("moved-category", "moved.it"), ("moved-industry", "trade.it")),
        *(("new-site", "built.it"), ("new-name", "bank.it"), ("new-name", "shop.it"), ("new-name", "waiting.it")),
        ("left", "left.it"),
    ]
    everything = Counter(KINDS[kind].key for kind, _ in listed(store, "--kind", "all"))
    assert everything == events(report(store)["changes"])
    assert (everything["first_reached"], everything["found_flagged"]) == (1, 1)
    assert [name for _, name in listed(store, "--kind", "flagged")] == ["z-casino.it", "bank.it", "bets.it"]
    assert [name for _, name in listed(store, "--kind", "moved", "--kind", "gone")] == [
        "gone.it",
        "moved.it",
        "trade.it",
    ]


def test_a_takeover_shows_its_evidence_as_text_in_every_format(sqlite):
    run_night(sqlite, [active("a.it", "wine")])
    assert invoke("changes", "--db", sqlite.path) == ""
    run_night(sqlite, [flagged("a.it", "gambling")])
    assert invoke("changes", "--db", sqlite.path).split() == [
        "takeover",
        "a.it",
        "wine",
        "→",
        "gambling",
        "(=slot",
        "[31m)",
    ]
    [row] = csv.DictReader(invoke("changes", "--db", sqlite.path, "--format", "csv")[1:].splitlines())
    assert (row["domain"], row["flags"], row["category_before"]) == ("a.it", "gambling", "wine")
    assert json.loads(row["evidence"])["gambling"]["url"] == "https://a.it/"


def test_a_flag_that_new_lists_or_a_first_check_find_is_no_takeover(sqlite):
    unchecked = [active(name, "wine", flags=None) for name in ("old.it", "turned.it")]
    run_night(sqlite, [flagged("lists.it"), flagged("hacked.it"), *unchecked])
    after = [flagged("lists.it", "gambling"), flagged("hacked.it", "hidden-links"), flagged("old.it", "gambling")]
    run_night(sqlite, [*after, flagged("turned.it", "gambling", category="non-agrifood")])
    assert listed(sqlite, "--kind", "flagged") == [("takeover", "hacked.it"), ("takeover", "turned.it")]
    assert listed(sqlite, "--kind", "found-flagged") == [("found-flagged", "lists.it"), ("found-flagged", "old.it")]


def test_nights_out_of_sight_hide_no_takeover(sqlite):
    run_night(sqlite, [active("a.it", "wine")])
    for _ in range(3):
        run_night(sqlite, [other("a.it", "timeout")])
    run_night(sqlite, [flagged("a.it", "adult")])
    assert listed(sqlite, "--kind", "all") == [("takeover", "a.it"), ("seen-again", "a.it")]
    assert listed(sqlite, "--night", 4, "--kind", "all") == [("unseen", "a.it")]


def test_a_registration_is_new_by_its_date_or_by_joining_a_whole_list(sqlite):
    dates = {"fresh.it": {"registered_on": "2026-02-20"}, "aged.it": {"registered_on": "2026-01-20"}}
    run_night(sqlite, [other(name, "placeholder") for name in dates], listed=dates)
    run_night(sqlite, [*(active(name, shop=True) for name in dates), active("joined.it", shop=False)])
    assert listed(sqlite, "--kind", "new-shop") == [("new-shop", "fresh.it")]
    run_night(sqlite, [active(name, shop=True) for name in (*dates, "joined.it")])
    assert listed(sqlite) == [("new-shop", "joined.it")]


def test_growing_from_a_sample_makes_no_new_registrations(sqlite):
    run_night(sqlite, ["a.it", "b.it", "c.it"], sample=1)
    run_night(sqlite, [active(f"{name}.it", shop=True) for name in "abc"])
    assert listed(sqlite, "--kind", "new-shop") == []

from support.stores import active, label, other, reclassify, report, run_night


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

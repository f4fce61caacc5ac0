"""Reports and audits work alike in every taxonomy."""

import pytest

from classify.answers import Answer, Verdict
from crawler.core.errors import InputError
from registry.core.report_request import FORMATS
from registry.engine.provenance import note_inputs
from support.classifying import write
from support.commands import invoke
from support.stores import active, audit, many, other, printed, report, run_night

CATEGORIES = '[categories.sail]\nname = "Sailing"\n[categories.motor]\nname = "Motor"\n'
KINDS = {"open": "", "default": 'default = "motor"\n', "exhaustive": "exhaustive = true\n"}
TRUTHS = {"s": "sail", "m": "motor", "p": "parked"}


def boats(count, name, said, region):
    verdict = Verdict(said, 0.9, [])
    return many(count, name, region=region, taxonomies={"boats": Answer(said, 0.9, verdict, verdict).as_json()})


def harbour(store, tmp_path, kind="default"):
    """A name's first letter says what it truly is. The machine takes 6 of Liguria's 26 sailing sites for motor ones."""
    folder = write(tmp_path / "own", {"taxonomies/boats/taxonomy.toml": KINDS[kind] + CATEGORIES})
    note_inputs(store, None, folder, "2026-03-01T01:00:00Z")
    liguria = [*boats(20, "s", "sail", "Liguria"), *boats(6, "sm", "motor", "Liguria")]
    rest = [*boats(30, "m", "motor", "Lazio"), *boats(2, "su", "sail", "Umbria"), other("p.it", "blank")]
    run_night(store, [*liguria, *rest])


def rows(table, key="count"):
    return {row["id"]: row[key] for row in table["rows"] if row[key]}


def test_a_report_counts_and_corrects_the_taxonomy_asked_for(store, tmp_path):
    harbour(store, tmp_path)
    number = audit(store, lambda domain: TRUTHS[domain[0]], taxonomy="boats")
    made = report(store, taxonomy="boats", by=("region",))
    assert rows(made["categories"]) == {"sail": 22, "motor": 36}
    assert {key: one["count"] for key, one in rows(made["categories"], "corrected").items()} == {
        "sail": 28,
        "motor": 30,
    }
    assert (made["estimate"]["categories"]["sail"]["count"], made["categories"]["agrifood"]) == (22, None)
    sailing = {row["group"]: row["corrected"]["sail"]["count"] for row in made["breakdowns"][0]["rows"] if row["of"]}
    assert sailing == {"Lazio": 0, "Liguria": 26, "Umbria": 2}
    assert "26 (26–26)" in printed(made, "text")
    default = report(store)
    assert (default["audit"], rows(default["taxonomies"][0])) == (None, {"sail": 22, "motor": 36})
    with pytest.raises(InputError, match="is of the taxonomy boats"):
        report(store, audit=number)


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_is_corrected_only_where_the_sample_supports_it(sqlite, tmp_path, kind):
    harbour(sqlite, tmp_path, kind)
    options = ("--db", sqlite.path, "--taxonomy", "boats")
    subject = "motor" if kind == "exhaustive" else "boats"
    assert f"the share of {subject} within" in " ".join(invoke("audit", "plan", *options, "--size", 40).split())
    audit(sqlite, lambda domain: TRUTHS[domain[0]], size=40, taxonomy="boats")
    made = report(sqlite, taxonomy="boats", by=("region",))
    groups = {row["group"]: row["corrected"] for row in made["breakdowns"][0]["rows"]}
    sailing = groups["Liguria"]["sail"]
    assert sailing["low"] <= 26 <= sailing["high"] > sailing["low"]
    assert groups["Umbria"] is None
    assert all("Sailing" in printed(made, file_format) for file_format in FORMATS)
    with pytest.raises(InputError, match="no category 'wine'"):
        invoke("audit", "draw", *options, "--size", 40, "--category", "wine")


def test_sites_with_no_answer_are_a_warning(sqlite, tmp_path):
    harbour(sqlite, tmp_path)
    run_night(sqlite, [*boats(1, "s", "sail", None), active("new.it")])
    [warning] = [one for one in report(sqlite, taxonomy="boats")["notices"] if one["kind"] == "unanswered"]
    assert warning["message"].startswith("1 of 2 active names have no answer in boats")


def test_industries_stand_beside_the_categories(sqlite):
    run_night(sqlite, [active("a.it")])
    assert report(sqlite)["industries"] is None
    sites = [
        *many(2, "h", industry="health"),
        active("a.it", "wine", industry="food"),
        active("x.it", caveat="little-text"),
    ]
    run_night(sqlite, sites)
    made = report(sqlite)
    assert rows(made["industries"]) == {"health": 2, "food": 1, "little-text": 1}
    assert made["estimate"]["industries"]["health"]["share"] == 0.5
    assert all("ndustries" in printed(made, file_format) for file_format in FORMATS)


def test_sectors_in_the_later_revision(sqlite):
    run_night(sqlite, [active("a.it", sector="M"), active("b.it", sector="C"), active("c.it", sector="J")])
    made = report(sqlite, nace="2.1")
    assert rows(made["sectors"]) == {"N": 1, "C": 1, "none": 1}
    assert "N  Professional" in printed(made, "text")

import csv
import gzip
import importlib
import json
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import update

from registry.store import Store
from registry.store.tables.nights import nights
from support.commands import export, invoke
from support.stores import active, label, many, other, printed, report, run_night

READ = {"dns_read_at": "2026-03-01T01:00:00Z", "ipv6": False, "dnssec": False, "spf": False, "mail": False}


def counts(rows):
    return {row["id"]: (row["count"], row["of"]) for row in rows}


def test_each_name_has_one_use_and_each_standard_its_own_denominator(store):
    answers = [
        active("site.it", certificate="valid"),
        active("expired.it", certificate="expired", flags=("gambling",)),
        active("plain.it", final_url="http://plain.it/", flags=None),
        active("alias.it", redirects_to="site.it", certificate="valid"),
        *(other("social.it", "forwards-to-platform"), other("parked.it", "for-sale"), other("slow.it", "timeout")),
        *(other(f"{name}.it", "no-address") for name in ("mail", "empty", "unasked")),
        other("none.it", "no-such-name"),
    ]
    facts = {
        "site.it": READ | {"mail": True, "spf": True, "dmarc": "reject", "dnssec": True},
        "mail.it": READ | {"mail": True, "dmarc": "none"},
        "parked.it": READ | {"mail": True, "ipv6": True},
        "empty.it": READ | {"spf": True},
        "plain.it": {"spf": True},
    }
    run_night(store, answers, listed=facts)
    use = report(store)["use"]
    uses = {"site": 3, "forward": 2, "mail-only": 1, "parked": 1, "nothing": 2, "mail-unknown": 1, "unseen": 1}
    assert counts(use["uses"]) == {key: (count, 11) for key, count in uses.items()}
    assert (use["in_use"]["count"], use["parked_with_mail"]) == (6, 1)
    # DNS answered for none.it too: a name that does not exist has adopted nothing.
    adoption = {"https": (2, 3), "certificate": (1, 2), "ipv6": (1, 5), "dnssec": (1, 5), "mail": (3, 5)}
    adoption |= {"spf": (3, 6), "dmarc": (2, 5), "dmarc-enforced": (1, 5)}
    assert counts(use["adoption"]) == adoption | {"spf-with-mail": (1, 3), "dmarc-with-mail": (2, 3)}
    assert counts(use["flags"])["gambling"] == (1, 3)
    [kept] = report(store)["trends"]["nights"]
    assert kept["uses"] == uses
    assert {key: (one["count"], one["of"]) for key, one in kept["adoption"].items()} == counts(use["adoption"])


def test_a_use_can_be_exported(sqlite):
    run_night(sqlite, [other("a.it", "no-address"), other("b.it", "no-address")], listed={"a.it": {"mail": True}})
    assert list(export(sqlite.path, "--where", "use=mail-only")) == ["a.it"]


def test_a_growing_reach_is_no_trend(sqlite):
    small = many(40, "small", addresses=("192.0.2.9",), final_url="http://small.it/")
    crowded = many(60, "vino", "wine")
    for reached in (10, 30, 60):
        waiting = {site.domain: "192.0.2.1" for site in crowded[reached:]}
        run_night(sqlite, [*small, *crowded[:reached], *waiting], queued=waiting, ending="deadline")
        https = report(sqlite)["use"]["adoption"][0]
        assert (https["count"], (https["estimate"] or https)["share"]) == (reached, 0.6)
    found = report(sqlite)["trends"]["nights"]
    assert [night["basis"] for night in found] == ["estimated", "estimated", "counted"]
    assert [night["categories"] for night in found] == [{"non-agrifood": 40, "wine": 60}] * 3
    assert [night["adoption"]["https"] for night in found] == [{"count": 60, "of": 100}] * 3


def test_nights_keep_their_totals_and_trouble_and_new_models_are_marked(sqlite):
    run_night(sqlite, many(3, "vino", "wine", industry="agriculture"), ending=None)
    run_night(sqlite, many(4, "vino", "wine", industry="agriculture"))
    label(sqlite, {"vino0.it": "oil"})
    run_night(sqlite, [*many(4, "vino", "wine", industry="tourism"), other("p.it", "blank")], version="model2-words1")
    with sqlite.write() as connection:
        connection.execute(
            update(nights).where(nights.c.id == 2).values(troubles=[{"kind": "resolver", "message": ""}])
        )
    made = report(sqlite)
    found = made["trends"]["nights"]
    assert [night["categories"] for night in found] == [{"wine": 3}, {"wine": 4}, {"oil": 1, "wine": 3}]
    assert [(night["ending"], night["troubles"], night["new_model"]) for night in found] == [
        ("abandoned", [], False),
        ("complete", ["resolver"], False),
        ("complete", [], True),
    ]
    text = " ".join(printed(made, "text").split())
    assert "Troubled (resolver): night 2. New model or dictionaries: night 3." in text
    assert "Wine 3 4 3" in text
    lines = csv.DictReader(printed(made, "csv")[1:].splitlines())
    parked = [line for line in lines if (line["table"], line["id"]) == ("trend-statuses", "parked")]
    assert [(line["group"], line["count"], line["of"]) for line in parked] == [
        ("1", "0", "3"),
        ("2", "0", "4"),
        ("3", "1", "5"),
    ]
    charts = LexborHTMLParser(printed(made, "html")).css("#trends .chart")
    assert len(charts) == 5
    assert all("Troubled night" in chart.text() and "New model" in chart.text() for chart in charts)
    hidden = report(sqlite, min_group=2)["trends"]
    assert not any(part["categories"] or part["industries"] for part in (hidden, *hidden["nights"]))


def test_an_upgraded_store_has_its_earlier_nights_from_the_history(tmp_path):
    path = tmp_path / "census.db"
    path.write_bytes(gzip.decompress((Path(__file__).parents[2] / "fixtures/release-1/sqlite.gz").read_bytes()))
    with Store.open(path) as store:
        [night] = report(store)["trends"]["nights"]
    then = map(json.loads, invoke("export", "--db", path, "--as-of", night["night"]).splitlines())
    statuses = [record["status"] for record in then]
    assert night["statuses"] == {status: statuses.count(status) for status in statuses}
    assert (night["basis"], sum(night["categories"].values())) == ("history", statuses.count("active"))


def test_the_history_gives_the_totals_that_each_night_kept(store):
    run_night(store, [*many(3, "vino", "wine"), other("p.it", "for-sale"), active("left.it", "oil")])
    run_night(store, [*many(2, "vino", "wine"), active("vino2.it", "oil"), active("p.it"), other("n.it", "blank")])
    run_night(store, [other("vino0.it", "no-such-name"), active("p.it"), active("left.it", "wine")])
    migration = importlib.import_module("registry.store.migrations.versions.0010_trends")
    with store.read() as connection:
        rebuilt = [row["totals"] for row in migration._earlier_totals(connection)]
    keys = ("listed", "not_reached", "statuses", "categories")
    kept = report(store)["trends"]["nights"]
    assert [[night[key] for key in keys] for night in rebuilt] == [[night[key] for key in keys] for night in kept]

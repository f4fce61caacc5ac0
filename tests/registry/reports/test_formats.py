import base64
import csv
import hashlib
import io
import json
import re
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler.core.errors import InputError
from registry.core.report_request import FORMATS
from registry.ops.erasure import Subject, erase
from registry.reports.render import text
from registry.reports.render.tables import percent
from registry.store.dimensions import DIMENSIONS
from support.commands import invoke
from support.stores import active, archive, audit, label, many, other, printed, report, run_night

HOSTILE = "=1+1<script>alert(1)</script>\x1b[31m\u202e"


def fill(store):
    run_night(store, [*many(3, "vino", "wine"), other("p.it", "blank")])
    sites = [*many(2, "vino", "wine", region="Toscana"), active("vino2.it", cms=HOSTILE), other("p.it", "blank")]
    run_night(store, sites, listed={"vino0.it": {"registrant": "Mario Rossi"}, "vino1.it": {"registrant": HOSTILE}})
    audit(store, lambda domain: "parked" if domain == "p.it" else "wine")


@pytest.fixture
def made(sqlite):
    fill(sqlite)
    archive(sqlite, [active("old.it", "oil")])
    return report(sqlite, by=tuple(name for name, dimension in DIMENSIONS.items() if dimension.breakdown))


def sheet(written, separator=","):
    assert written.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(written[1:], newline=""), delimiter=separator, strict=True))


def test_every_format_gives_the_same_figures(made):
    assert json.loads(printed(made, "json")) == made
    row = ["Wine", "2", "66.7%", "3", "3–3", "100.0%", "100.0–100.0%"]
    assert row in [line.split() for line in printed(made, "text").splitlines()]
    page = LexborHTMLParser(printed(made, "html"))
    assert row in [[cell.text() for cell in line.iter()] for line in page.css("#categories tr")]
    [wine] = [line for line in sheet(printed(made, "csv")) if (line["table"], line["id"]) == ("categories", "wine")]
    assert list(wine.values())[4:14] == ["2", "3", "0.666667", "3", "3", "3", "1.0", "1.0", "1.0", "3"]


def test_what_sites_and_lists_say_stays_text(made):
    for file_format in FORMATS:
        assert not re.search("[\x1b\u202e]", printed(made, file_format))
    groups = {line["group"] for line in sheet(printed(made, "csv")) if "script" in line["group"]}
    assert groups == {"'=1+1<script>alert(1)</script> [31m "}
    page = LexborHTMLParser(printed(made, "html"))
    assert not page.css("script")
    assert "<script>" in page.css_first("#by-cms table").text()


def test_the_page_needs_nothing_else_and_its_policy_allows_its_style(made):
    page = LexborHTMLParser(printed(made, "html"))
    assert not page.css("[src], link, [style]")
    assert all(page.css_first(link.attributes["href"]) for link in page.css("a"))
    assert all(page.css_first(f"#{section} svg rect") for section in ("funnel", "categories", "sectors", "by-region"))
    digest = base64.b64encode(hashlib.sha256(page.css_first("style").text().encode()).digest()).decode()
    assert digest in page.css_first("meta[http-equiv]").attributes["content"]


@pytest.mark.parametrize("answers", [None, ["a.it"], [other("a.it", "refused")]])
def test_a_store_with_no_site_has_a_report(sqlite, answers):
    if answers:
        run_night(sqlite, answers)
    for asked in ({}, {"by": ("region",), "count": "businesses", "min_group": 5}):
        for file_format in FORMATS:
            assert ("uncorrected" if answers else "No night has run") in printed(report(sqlite, **asked), file_format)


def test_a_share_is_never_rounded_to_none_or_all():
    shares = (0, 0.00001, 0.005, 0.09999, 0.9999, 1, None)
    assert list(map(percent, shares)) == ["0.00%", "<0.01%", "0.50%", "10.0%", ">99.9%", "100.0%", "–"]


def test_the_format_follows_the_files_name_and_the_separator_the_reader(sqlite, tmp_path):
    fill(sqlite)
    invoke("report", "--db", sqlite.path, "--output", (path := tmp_path / "report.CSV"), "--separator", ";")
    [wine] = [line for line in sheet(path.read_text("utf-8"), ";") if line["table"] == "total"]
    assert (wine["share"], wine["corrected_share"]) == ("0,666667", "1,0")
    with pytest.raises(InputError, match=r"cannot write \.pdf"):
        invoke("report", "--db", sqlite.path, "--output", tmp_path / "report.pdf")


def test_a_frozen_report_outlives_labels_erasure_nights_and_upgrades(store, db, monkeypatch):
    def texts():
        return [invoke("report", "--db", db, "--frozen", "2026 q1", "--format", one) for one in FORMATS]

    fill(store)
    first = invoke("report", "--db", db, "--by", "registrant", "--freeze", "2026 q1")
    before = texts()
    assert first == before[0]
    assert not any("Rossi" in one or "vino0" in one for one in before)
    label(store, {"vino1.it": "oil"})
    erase(store, Subject(registrants=("Mario Rossi",)), None, "2026-03-05T00:00:00Z")
    run_night(store, many(2, "olio", "oil"))
    monkeypatch.setattr(text, "WIDTH", 40)
    assert texts() == before
    assert invoke("report", "--db", db, "--list-frozen").endswith("Z  2026 q1\n")
    for options, message in (
        (["--freeze", "2026 q1"], "already frozen"),
        (["--freeze", "../x"], "up to 80 letters"),
        (["--frozen", "2025"], "no report is frozen"),
        (["--frozen", "2026 q1", "--by", "cms"], "prints as it was"),
    ):
        with pytest.raises(InputError, match=message):
            invoke("report", "--db", db, *options)


def test_the_manual_names_every_part_of_the_json_and_the_csv(made):
    manual = (Path(__file__).parents[3] / "docs" / "report-formats.md").read_text("utf-8")
    lines = sheet(printed(made, "csv"))
    tables = {line["table"] for line in lines if "by-" not in line["table"]}
    assert [name for name in (*made, *lines[0], *tables) if f"`{name}`" not in manual] == []

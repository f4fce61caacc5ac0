"""Follows docs/countries.md, with the files and commands that it shows."""

import re
import shlex
from pathlib import Path

from support.commands import export, invoke, run
from support.web import LocalWeb, redirect

MANUAL = (Path(__file__).parents[3] / "docs" / "countries.md").read_text("utf-8")
SHOWN = dict(re.findall(r"^```(\w+)\n(.*?)^```$", MANUAL, re.MULTILINE | re.DOTALL))
IMPRINT = re.search(r'says "([^"]+)"', MANUAL)[1]
CHOICE = "<a href=/it/>Italiano</a> <a href=/de/>Deutsch</a> <a href=/en/>English</a>"
HOME = (
    "<title>Weingut am Hang</title><a href=/offenlegung>Offenlegung</a> <a href=/einkaufswagen>0</a><p>"
    + "Seit drei Generationen pflegen wir unsere Weingärten und keltern Weine, die wir ab Hof verkaufen. " * 6
)
PAGES = {"/": CHOICE, "/de/": HOME, "/offenlegung": f"<h1>Offenlegung</h1><p>{IMPRINT}"}


def test_setting_up_another_ending(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own/countries").mkdir(parents=True)
    Path("own/countries/AT.txt").write_text(SHOWN["tsv"], "utf-8")
    Path("own/countries/at.toml").write_text(SHOWN["toml"], "utf-8")
    Path("at-names.txt").write_text("weingut.at\nweingut.wien\nmoved.at\nweingut.com\n")
    crawl, report = (shlex.split(line)[1:] for line in SHOWN["console"].splitlines())
    with LocalWeb() as web:
        for name in ("weingut.at", "weingut.wien", "weingut.com", "target.com"):
            web.add(name, PAGES)
        web.add("moved.at", {"/": redirect("http://target.com/")})
        run(*crawl, *web.options, "--workers", 1, env=web.environment)
        languages = {asked.host: asked.headers["accept-language"] for asked in web.requests}
        forced = run(
            *("classify-domain", "weingut.com", "--json", "--country", "AT", "--dictionaries", "own", *web.options),
            env=web.environment,
        )
    records = export("at.db")
    for name in ("weingut.at", "weingut.wien", "moved.at"):
        facts = [records[name][field] for field in ("postcode", "province", "region", "vat_number", "shop")]
        assert facts == ["8010", "601", "Steiermark", "ATU13585627", True]
    assert languages["weingut.at"] == languages["target.com"] == "de,en;q=0.8,*;q=0.5"
    assert languages["weingut.com"].startswith("it,") and records["weingut.com"]["region"] is None
    assert '"Steiermark"' in forced.stdout
    assert "Steiermark" in invoke(*report, "--min-group", 1)


def test_an_unknown_country_is_refused_before_the_night_starts(tmp_path):
    (tmp_path / "names.txt").write_text("a.at\n")
    with LocalWeb() as web:
        done = run(
            "crawl", tmp_path / "names.txt", "--db", tmp_path / "at.db", "--country", "at", *web.options, status=None
        )
    assert done.returncode and "no pack for the country 'at'" in done.stderr and not (tmp_path / "at.db").exists()

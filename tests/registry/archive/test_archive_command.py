import json

import pytest
from sqlalchemy import select

from crawler.core.errors import InputError
from registry.archive import staging
from registry.engine.archives import ArchiveReader, identify, scratch_database
from registry.ops.erasure import Subject, erase
from registry.store import Store
from registry.store.archive_figures import archive_figures
from registry.store.tables import all_tables
from support.archives import WINE, cdx_line, http, inner_page, record, write_cdx, write_warc
from support.commands import export, invoke, run
from support.stores import active, run_night
from support.web import LocalWeb

CANTINA = "http://www.cantina.it"
INDEX = [
    *(cdx_line(f"{CANTINA}/vini/{wine}-di-montalcino.html") for wine in ("rosso", "brunello")),
    cdx_line(f"{CANTINA}/vini/rosso-di-montalcino.html", "20150101000000", status=404),
    cdx_line("https://cantina.it:443/vini/rosso-di-montalcino.html", "20150102000000", "warc/revisit", "-"),
    *(cdx_line(f"{CANTINA}/degustazione-vendemmia", f"201403{day:02}000000") for day in range(1, 11)),
    cdx_line(f"{CANTINA}/mai-vista-montalcino.html", status=404),
    cdx_line(f"{CANTINA}/montalcino.jpg", media_type="image/jpeg"),
    cdx_line("http://blog.viaggi.mi.it/where-to-sleep-in-montalcino"),
    cdx_line("http://blog.viaggi.mi.it/where-to-sleep-in-siena"),
    cdx_line("http://immagini.com/logo.png", "20090101000000", "image/png"),
    cdx_line("http://192.0.2.1/"),
    cdx_line("dns:cantina.it", media_type="text/dns", status="-"),
]


def archive(db, *arguments):
    return invoke("archive", *arguments, "--db", db, "--workers", 1)


def search(db, *arguments):
    return [json.loads(line) for line in invoke("entities", *arguments, "--db", db, "--json").splitlines()]


def figures(db):
    with Store.open(db) as store:
        return json.loads(json.dumps(archive_figures(store)))


def dump(db):
    with Store.open(db) as store, store.read() as connection:
        return {table.name: set(map(tuple, connection.execute(select(table)))) for table in all_tables()}


@pytest.fixture
def index(tmp_path):
    return write_cdx(tmp_path / "index.cdx", INDEX)


def test_an_index_gives_records_figures_and_entities(db, index):
    archive(db, index)
    records = export(db)
    assert records.keys() == {"cantina.it", "viaggi.mi.it", "immagini.com"}
    assert {(r["status"], r["reason"], r["source"], r["category"]) for r in records.values()} == {
        ("unseen", "urls-only", "archive", None)
    }
    guessed = records["cantina.it"]["from_urls"]
    assert records["cantina.it"]["seen_at"] == guessed["last_capture"] == "2015-01-02T00:00:00Z"
    assert (guessed["category"], guessed["urls"], guessed["captures"]) == ("wine", 3, 14)
    assert 0 < guessed["confidence"] < 1
    assert guessed["sitemap"]["children"] and guessed["url_patterns"]

    found = figures(db)
    assert (found["domains"], found["captures"], found["urls"], found["unfinished_domains"]) == (3, 16, 5, 0)
    first, second = found["years"]
    assert (first["year"], first["captures"], first["entity_share"]) == (2014, 14, 0.6)
    assert (second["year"], second["captures"], second["urls"]) == (2015, 2, 1)
    assert first["languages"] == {"it": 3, "en": 2}
    assert first["entities"] == [{"name": "montalcino", "kind": "place", "urls": 3, "captures": 3}]
    assert first["dominant"] == [{"domain": "cantina.it", "captures": 12, "share": 0.8571}]
    assert sum(group["captures"] for group in first["categories"]) == 14

    mentions = [(row["domain"], row["urls"], row["captures"]) for row in search(db, "MONTALCINO")]
    assert mentions == [("cantina.it", 2, 4), ("viaggi.mi.it", 1, 1)]
    times = [row["time"] for row in search(db, "Montalcino", "--captures", "--year", 2015)]
    assert times == ["2015-01-01T00:00:00Z", "2015-01-02T00:00:00Z"]
    assert [row["name"] for row in search(db)] == ["montalcino"]
    assert search(db, "Siena") == search(db, "Montalcino", "--kind", "person") == search(db, "montal") == []
    with pytest.raises(InputError, match="one or two words"):
        search(db, "Castiglione della Pescaia")


def test_a_site_that_reports_count_apart_gives_its_past_no_category(tmp_path, index):
    archive(db := tmp_path / "census.db", index)
    with Store.open(db) as store:
        run_night(store, [active("cantina.it", "meat", caveat="little-text"), active("viaggi.mi.it", "farmhouse")])
    found = figures(db)
    assert [group["category"] for group in found["years"][0]["categories"]] == ["farmhouse", "wine"]
    assert found["category_from"]["pages"] == 1


def test_a_search_finds_both_spellings_of_an_umlaut(tmp_path):
    lines = [cdx_line(f"{CANTINA}/{name}/{page}") for name in ("suedtirol", "sudtirol") for page in range(3)]
    archive(tmp_path / "census.db", write_cdx(tmp_path / "index.cdx", lines))
    assert [row["name"] for row in search(tmp_path / "census.db", "Südtirol")] == ["sudtirol", "suedtirol"]


def test_neither_order_nor_overlap_nor_batches_change_the_result(db, tmp_path, index, monkeypatch):
    archive(tmp_path / "once.db", index)
    monkeypatch.setattr(staging, "BATCH_CAPTURES", 2)
    archive(db, write_cdx(tmp_path / "late.cdx", INDEX[:1:-1]))
    archive(db, write_cdx(tmp_path / "early.cdx", INDEX[:8] * 2))
    assert dump(db) == dump(tmp_path / "once.db")


def test_the_next_run_finishes_an_interrupted_one(tmp_path, index):
    db = tmp_path / "census.db"
    with Store.open(db, create=True) as store, scratch_database() as scratch:
        assert archive_figures(store) is None
        ArchiveReader(store, (), pytest.fail, print).add_captures([identify(index)], scratch)
    assert figures(db)["unfinished_domains"] == 3
    archive(db, write_cdx(tmp_path / "other.cdx", [cdx_line("http://pane.it/")]))
    assert (figures(db)["unfinished_domains"], len(export(db))) == (0, 4)


def test_an_erased_domain_goes_and_stays_away(db, index):
    archive(db, index, "--tld", ".IT")
    assert export(db).keys() == {"cantina.it", "viaggi.mi.it"}
    with Store.open(db) as store:
        erase(store, Subject(("cantina.it",)), None, "2020-01-01T00:00:00Z")
    archive(db, index)
    assert not any("cantina.it" in row for rows in dump(db).values() for row in rows)
    assert search(db, "Montalcino") == []


def test_a_warc_record_outlasts_older_captures_indexes_and_second_readings(tmp_path, index, monkeypatch):
    db = tmp_path / "census.db"
    home = write_warc(tmp_path / "a.warc.gz", [record(f"{CANTINA}/", http(WINE))])
    inner = write_warc(tmp_path / "b.warc.gz", [record(f"{CANTINA}/vini.html", http(inner_page("Vini")))])
    parked = write_warc(tmp_path / "c.warc.gz", [record("http://vuoto.it/", http("<html></html>"))])
    archive(db, home, inner, parked)
    before = dump(db)
    monkeypatch.setattr("registry.cli.commands.archive.stamp", lambda _: "2099-01-01T00:00:00Z")
    archive(db, home, parked)
    assert dump(db) == before
    archive(db, index, write_warc(tmp_path / "old.warc", [record(CANTINA, http(status=404), "2009-01-01T00:00:00Z")]))
    found = export(db)["cantina.it"]
    assert (found["status"], found["category"], found["source"]) == ("active", "wine", "archive")
    assert (found["seen_at"], len(found["pages"]), found["from_urls"]["urls"]) == ("2014-03-01T10:00:00Z", 2, 5)


def test_a_night_is_replayed_from_its_own_warc_and_never_replaced(tmp_path):
    live, replayed, names = tmp_path / "live.db", tmp_path / "replayed.db", tmp_path / "names.txt"
    names.write_text("vino.it\n")
    with LocalWeb() as web:
        web.add("vino.it", {"/": WINE, "/vini.html": inner_page("Vini")})
        run(
            "crawl", names, "--db", live, "--warc", tmp_path / "warc", "--workers", 1, *web.options, env=web.environment
        )
    archive(replayed, *(tmp_path / "warc").iterdir())
    night, replay = export(live)["vino.it"], export(replayed)["vino.it"]
    for field in ("status", "category", "confidence", "pages", "verdicts", "structure"):
        assert replay[field] == night[field]
    archive(live, write_warc(tmp_path / "old.warc", [record("http://vino.it/", http(status=404))]))
    assert export(live)["vino.it"] | {"from_urls": None} == night


def test_damage_is_a_warning_and_another_kind_of_file_an_error(tmp_path, index):
    db, other = tmp_path / "census.db", write_cdx(tmp_path / "names.txt", ["pane.it\n"])
    assert (
        run("archive", index, other, "--db", db, status=2).stderr == f"error: {other}: not a WARC, CDX or CDXJ file\n"
    )
    assert not db.exists()
    done = run("archive", "-", write_warc(tmp_path / "empty.warc", []), "--db", db, input=INDEX[0] + "rubbish\n")
    assert f"warning: -, offset {len(INDEX[0])}:" in done.stderr
    assert "empty.warc, offset 0: the file is empty" in done.stderr
    assert export(db).keys() == {"cantina.it"}

import time

from sqlalchemy import select

from crawler.core.clock import DAY
from registry.store import Store
from registry.store.records import read_site
from registry.store.tables.records import history
from support.commands import export, invoke
from support.nights import FOR_SALE, LAW, OIL, night, small_site, write_list
from support.web import CLOSED_ADDRESS, Reply, redirect


def changes(db, domain):
    with Store.open(db) as store, store.read() as connection:
        query = select(history.c.night, history.c.cause, history.c.status, history.c.category)
        return [tuple(row) for row in connection.execute(query.where(history.c.domain == domain).order_by("id"))]


def test_each_name_gets_its_record(db, web, tmp_path):
    web.add("uno.it", small_site(title="Cantina Uno"))
    web.add("due.it", FOR_SALE)
    web.add("tre.it", address=CLOSED_ADDRESS)
    web.add("quattro.it", {"/": Reply("Forbidden", 403)})
    web.add("cinque.it", {"/": redirect("http://uno.it/")})
    row = night(db, web, write_list(tmp_path, [*web.domains, "sei.it", "UNO.it"]))

    records = export(db)
    assert {name: record["status"] for name, record in records.items()} == {
        "uno.it": "active",
        "due.it": "parked",
        "tre.it": "no-site",
        "quattro.it": "unseen",
        "cinque.it": "active",
        "sei.it": "no-site",
    }
    winery = records["uno.it"]
    assert (winery["category"], winery["title"], winery["language"]) == ("wine", "Cantina Uno", "it")
    assert winery["verdicts"]["dictionary"]["category"] == winery["verdicts"]["svm"]["category"] == "wine"
    assert [child["url"] for child in winery["structure"]["sitemap"]["children"]] == ["http://uno.it/storia"]
    assert (records["cinque.it"]["redirects_to"], records["cinque.it"]["category"]) == ("uno.it", "wine")
    assert (winery["site_kind"], records["due.it"]["site_kind"]) == ("brochure", None)
    assert records["due.it"]["category"] is records["due.it"]["structure"] is None
    assert (row.names, row.done, row.active, row.parked, row.no_site, row.unseen) == (6, 6, 2, 1, 2, 1)
    assert (row.ending, row.troubles, web.overlaps) == ("complete", [], 0)
    with Store.open(db) as store, store.read() as connection:
        assert [page.url for page in read_site(connection, "uno.it").pages] == winery["pages"]


def test_an_unchanged_home_page_stands_for_its_site_until_the_reread(db, web, tmp_path):
    web.add("uguale.it", small_site())
    changing = web.add("cambia.it", small_site())
    names, start = write_list(tmp_path, web.domains), time.time()
    night(db, web, names, clock=lambda: start)
    first = export(db)

    changing.pages = small_site(OIL)
    web.requests.clear()
    assert night(db, web, names, clock=lambda: start + 3600).unchanged == 1
    second = export(db)
    assert "/storia" not in web.paths("uguale.it")
    assert second["uguale.it"]["seen_at"] > second["uguale.it"]["read_at"] == first["uguale.it"]["read_at"]
    assert second["uguale.it"]["structure"] == first["uguale.it"]["structure"]
    assert changes(db, "uguale.it") == [(1, "web", "active", "wine")]
    assert changes(db, "cambia.it") == [(1, "web", "active", "wine"), (2, "web", "active", "oil")]

    assert night(db, web, names, clock=lambda: start + 30 * DAY).unchanged == 0
    assert "/storia" in web.paths("uguale.it")


def test_a_passing_fault_is_tried_again_and_a_lasting_one_only_so_often(sqlite_db, web, tmp_path):
    answers = iter([Reply("busy", 500)] * 2)
    web.add("torna.it", {"/": lambda _: next(answers, small_site()["/"])}, dns="apex-only")
    web.add("rotto.it", {"/": Reply("broken", 500)}, dns="apex-only")
    night(sqlite_db, web, write_list(tmp_path, web.domains))
    records = export(sqlite_db)
    assert (records["torna.it"]["status"], records["rotto.it"]["reason"]) == ("active", "server-error")
    assert web.paths("rotto.it").count("/") == 3


def test_unseen_replaces_a_known_record_only_when_it_lasts(db, web, tmp_path):
    site = web.add("cantina.it", small_site())
    names = write_list(tmp_path, web.domains)
    night(db, web, names)
    seen = export(db)["cantina.it"]

    site.pages = {"/": Reply("broken", 500)}
    night(db, web, names, unseen_nights=2)
    assert export(db)["cantina.it"] == {**seen, "night": 2, "unseen_nights": 1, "unseen_reason": "server-error"}

    night(db, web, names, unseen_nights=2)
    lost = export(db)["cantina.it"]
    assert (lost["status"], lost["category"], lost["seen_at"]) == ("unseen", None, seen["seen_at"])


def test_a_refusal_from_last_nights_address_is_not_an_empty_name(sqlite_db, web, tmp_path):
    site = web.add("cantina.it", small_site())
    names = write_list(tmp_path, web.domains)
    night(sqlite_db, web, names)
    web.stop_listening(site.address)
    night(sqlite_db, web, names)
    record = export(sqlite_db)["cantina.it"]
    assert (record["status"], record["unseen_reason"]) == ("active", "blocked")


def test_new_parking_signals_and_flag_lists_reach_sites_that_answer_304(sqlite_db, web, tmp_path):
    web.add("cortesia.it", {"/": "<title>Zibaldone Web</title><h1>Spazio zibaldone assegnato</h1><p>" + LAW[:120]})
    web.add("studio.it", small_site(LAW))
    web.add("vino.it", small_site())
    names, own = write_list(tmp_path, web.domains), tmp_path / "own"
    night(sqlite_db, web, names)
    (own / "parking/phrases").mkdir(parents=True)
    (own / "parking/phrases/it.txt").write_text("[placeholder]\n!spazio zibaldone assegnato\n")
    (own / "flags").mkdir()
    (own / "flags/gambling.txt").write_text(
        "[topic]\navvocati, tribunale, cause, contratti\n[offer]\nstudio legale, diritto civile, appuntamento\n"
    )
    web.requests.clear()
    night(sqlite_db, web, names, crawling={"dictionaries": own})
    assert changes(sqlite_db, "cortesia.it")[-1] == (2, "model", "parked", None)
    assert export(sqlite_db)["studio.it"]["flags"] == ["gambling"]
    assert invoke("changes", "--db", sqlite_db) == ""
    assert "/storia" not in web.paths("vino.it")
    web.requests.clear()
    night(sqlite_db, web, names, crawling={"dictionaries": own})
    assert any("if-none-match" in asked.headers for asked in web.requests if asked.host == "vino.it")


def test_a_new_dictionary_meets_the_stored_text_and_is_told_apart_from_the_web(sqlite_db, web, tmp_path):
    web.add("studio.it", small_site(LAW))
    names = write_list(tmp_path, web.domains)
    night(sqlite_db, web, names)
    own = tmp_path / "own/taxonomies/agrifood"
    own.mkdir(parents=True)
    (own / "taxonomy.toml").write_text('[categories.law]\nname = "Law"\n')
    (own / "law.txt").write_text("[it positive]\n+studio legale, +avvocato, +tribunale, +diritto civile, successione\n")

    web.requests.clear()
    night(sqlite_db, web, names, crawling={"dictionaries": tmp_path / "own"})
    assert "/storia" not in web.paths("studio.it")
    assert changes(sqlite_db, "studio.it") == [(1, "web", "active", "non-agrifood"), (2, "model", "active", "law")]


def test_a_full_address_is_covered_in_rotation_at_the_default_delay(sqlite_db, web, tmp_path):
    for number in range(12):
        web.add(f"sito{number}.it", FOR_SALE, address="127.9.0.1")
    names = write_list(tmp_path, web.domains)

    def clock():  # Counting requests, so that a slow machine reaches as many names as a quick one.
        return 1e9 + len(web.requests)

    reached = set()
    for number in range(1, 13):
        row = night(sqlite_db, web, names, clock=clock, deadline=clock() + 12, crawling={"delay": 0.25})
        tonight = {name for name, record in export(sqlite_db).items() if record["night"] == number}
        assert (row.ending, row.troubles) == ("deadline", [])
        if number == 1:
            [full] = row.full_addresses
            assert (full["address"], full["domains"], full["reached"]) == ("127.9.0.1", 12, len(tonight))
            assert full["nights"] >= 2
        if len(reached | tonight) == 12:
            break
        assert not reached & tonight
        reached |= tonight
    assert {record["status"] for record in export(sqlite_db).values()} == {"parked"}
    assert web.overlaps == 0

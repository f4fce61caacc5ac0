import pytest

from support.commands import export
from support.nights import LAW, WINE, night, write_list
from support.web import Reply

WELCOME = "Benvenuti nel nostro sito: qui trovate la storia della famiglia, le novità e il modo per raggiungerci. "
MENU = "<nav>" + "".join(f'<a href="/pagina-{n}">Pagina {n}</a> ' for n in range(5)) + "</nav>"
FAILURES = {
    "503": Reply("Unavailable", 503),
    "403": Reply("<h1>Forbidden</h1>", 403),
    "reset": Reply(trick="reset"),
    "notice": "<title>Attendere</title><p>Troppe visite dalla tua rete. Torna tra poco.</p>",
}


def home(text=WELCOME):
    return f"<title>Benvenuti</title>{MENU}<p>{text * 4}</p>"


def inner_page(asked):
    return f"<title>{asked.path}</title>{MENU}<p>{asked.path} {WINE}</p>"


def winery(web):
    missing = Reply("Not found", 404)
    return web.add("cantina.it", {"/": home(), "/robots.txt": missing, "/sitemap.xml": missing, "*": inner_page})


def crawled(db, web, tmp_path):
    web.requests.clear()
    row = night(db, web, write_list(tmp_path, web.domains))
    assert (row.done, row.active) == (1, 1)
    return export(db)["cantina.it"]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_partial_visit_leaves_the_fuller_record(sqlite_db, web, tmp_path, failure):
    site = winery(web)
    first = crawled(sqlite_db, web, tmp_path)
    assert (first["category"], first["partial"], len(first["pages"])) == ("wine", False, 6)
    site.pages |= {"/": home(WELCOME + "Buone feste. "), "*": FAILURES[failure]}
    second = crawled(sqlite_db, web, tmp_path)
    assert (second["category"], second["pages"], second["night"]) == ("wine", first["pages"], 2)
    assert web.paths("cantina.it").count("/") == 3
    site.pages["*"] = inner_page
    crawled(sqlite_db, web, tmp_path)
    assert "/pagina-4" in web.paths("cantina.it")


def test_a_partial_record_is_never_taken_as_unchanged(db, web, tmp_path):
    site = winery(web)
    site.pages["*"] = FAILURES["503"]
    first = crawled(db, web, tmp_path)
    assert (first["status"], first["partial"], len(first["pages"])) == ("active", True, 1)
    site.pages["*"] = inner_page
    second = crawled(db, web, tmp_path)
    assert (second["category"], second["partial"]) == ("wine", False)


def test_a_later_try_completes_a_partial_visit(sqlite_db, web, tmp_path):
    winery(web).pages["*"] = lambda asked: (
        inner_page(asked) if web.paths("cantina.it").count("/") > 1 else FAILURES["503"]
    )
    record = crawled(sqlite_db, web, tmp_path)
    assert (record["partial"], len(record["pages"])) == (False, 6)


def test_a_failed_retry_keeps_what_the_first_try_read(sqlite_db, web, tmp_path):
    def once(asked):
        return home() if web.paths("cantina.it").count("/") == 1 else FAILURES["503"]

    winery(web).pages |= {"/": once, "*": FAILURES["503"]}
    record = crawled(sqlite_db, web, tmp_path)
    assert (record["status"], record["partial"], record["unseen_nights"]) == ("active", True, 0)


def test_a_partial_visit_replaces_the_record_of_another_site(sqlite_db, web, tmp_path):
    site = winery(web)
    crawled(sqlite_db, web, tmp_path)
    site.pages |= {"/": home(LAW), "*": FAILURES["503"]}
    record = crawled(sqlite_db, web, tmp_path)
    assert (record["category"], record["partial"]) == ("non-agrifood", True)


@pytest.mark.parametrize("status", [403, 404])
def test_one_closed_page_does_not_make_a_visit_partial(sqlite_db, web, tmp_path, status):
    winery(web).pages["/pagina-2"] = Reply("No", status)
    assert crawled(sqlite_db, web, tmp_path)["partial"] is False

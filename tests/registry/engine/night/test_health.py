import time

import pytest
from sqlalchemy import select, update

from registry.core.settings import NightSettings
from registry.engine.night.finish import finish_night
from registry.engine.writing.batch_writer import BatchWriter
from registry.store import Store
from registry.store.tables.nights import nights, work
from support import stores
from support.commands import export, run
from support.nights import FOR_SALE, night, small_site, write_list
from support.web import Reply


def answers(db):
    return {name: (r["status"], r["category"], r["title"]) for name, r in export(db).items()}


@pytest.fixture
def names(web, tmp_path):
    for number in range(24):
        web.add(f"sito{number}.it", small_site(), address="127.9.0.1" if number < 12 else None)
    return write_list(tmp_path, [*web.domains, "nessuno.it"])


def test_a_failing_resolver_is_our_trouble_and_changes_nothing(sqlite_db, web, names):
    web.domains["sito0.it"].pages = {"/": "<title>Just a moment...</title><h1>Checking your browser</h1>"}
    assert night(sqlite_db, web, names).troubles == []
    before = answers(sqlite_db)
    assert before["sito0.it"] == ("unseen", None, "Just a moment...")
    web.dns = "servfail"
    done = run("crawl", names, "--db", sqlite_db, "--retry-after", 0, *web.options, env=web.environment, status=3)
    assert "do not trust night 2: the resolver" in done.stderr
    assert answers(sqlite_db) == before


@pytest.mark.parametrize("denied", [24, 10])
def test_a_filtering_resolver_changes_nothing_on_its_second_night_either(sqlite_db, web, names, denied):
    night(sqlite_db, web, names)
    before = answers(sqlite_db)
    for number in range(denied):
        web.domains[f"sito{number}.it"].dns = "nxdomain"
    for _ in range(2):
        row = night(sqlite_db, web, names)
        assert row.troubles[0]["kind"] == "resolver"
        assert row.unseen >= denied
        assert answers(sqlite_db) == before


def test_a_filter_that_answers_with_its_own_page_changes_nothing(sqlite_db, web, names):
    night(sqlite_db, web, names)
    before = answers(sqlite_db)
    for name in list(web.domains):
        web.add(name, FOR_SALE, address="127.8.0.1")
    assert night(sqlite_db, web, names).troubles[0]["kind"] == "resolver"
    assert answers(sqlite_db) == before


def test_a_refusal_is_doubted_if_its_address_answers_later_in_the_night(db):
    there = {"addresses": ("192.0.2.1",)}
    with Store.open(db, create=True) as store:
        stores.run_night(store, [stores.active("a.it", "wine"), stores.other("b.it", "refused"), "c.it"])
        refused = [stores.other(name, "refused", **there) for name in ("a.it", "b.it")]
        stores.run_night(store, [*refused, stores.active("c.it")], ending=None)
        with store.write() as connection, BatchWriter(store, 2, "v", NightSettings(), time.time) as writer:
            connection.execute(update(work).values(address="192.0.2.1"))
            finish_night(connection, writer, "complete", {})
    found = export(db)
    assert [(found[name]["status"], found[name]["unseen_reason"]) for name in ("a.it", "b.it")] == [
        ("active", "blocked"),
        ("no-site", "blocked"),
    ]


def test_one_name_that_fails_is_the_sites_own_doing(sqlite_db, web, names):
    night(sqlite_db, web, names)
    web.domains["sito20.it"].dns = "servfail"
    web.domains["sito21.it"].dns = "nxdomain"
    assert night(sqlite_db, web, names).troubles == []
    assert answers(sqlite_db)["sito21.it"] == ("no-site", None, None)


def test_the_operators_known_names_catch_a_filter_on_the_first_night(sqlite_db, web, names):
    web.dns = "nxdomain"
    assert night(sqlite_db, web, names, known_names=("sito0.it",)).troubles[0]["kind"] == "resolver"
    assert {status for status, _, _ in answers(sqlite_db).values()} == {"unseen"}


def test_no_number_of_runs_with_a_broken_resolver_empties_the_store(sqlite_db, web, tmp_path):
    names = write_list(tmp_path, [web.add(f"sito{number}.it", small_site()).name for number in range(5)])
    night(sqlite_db, web, names)
    before = answers(sqlite_db)
    for web.dns in ("servfail", "nxdomain"):
        assert night(sqlite_db, web, names, unseen_nights=2).troubles[0]["kind"] == "resolver"
    assert answers(sqlite_db) == before


def test_a_first_night_watches_the_names_that_it_has_found(sqlite_db, web, tmp_path, monkeypatch):
    def page(_):
        if len(web.connected) == 5:
            web.dns = "nxdomain"
        return Reply(trick="silent")

    def clock():  # The deadline comes once the trouble is stored.
        with Store.open(sqlite_db) as store, store.read() as connection:
            return time.time() + 1000 * bool(connection.scalar(select(nights.c.troubles)))

    monkeypatch.setattr("registry.engine.night.resolving.WATCH_SECONDS", 0.1)
    names = write_list(tmp_path, [web.add(f"sito{number}.it", {"*": page}).name for number in range(5)])
    row = night(sqlite_db, web, names, clock=clock, deadline=time.time() + 120, crawling={"timeout": 200})
    assert "5 names known to exist" in row.troubles[0]["message"]


def test_a_refusal_is_doubted_if_its_address_gave_an_error_last_night(sqlite_db, web, tmp_path):
    site = web.add("cantina.it", {"/": Reply("Forbidden", 403)})
    names = write_list(tmp_path, web.domains)
    night(sqlite_db, web, names)
    web.stop_listening(site.address)
    night(sqlite_db, web, names)
    assert export(sqlite_db)["cantina.it"]["reason"] == "blocked"

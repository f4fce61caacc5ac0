import pytest

from support.commands import export, run
from support.nights import night, small_site, write_list
from support.web import Reply


def answers(db):
    return {name: (r["status"], r["category"], r["title"]) for name, r in export(db).items()}


@pytest.fixture
def names(web, tmp_path):
    for number in range(24):
        web.add(f"sito{number}.it", small_site(), address="127.9.0.1" if number < 12 else None)
    return write_list(tmp_path, [*web.domains, "nessuno.it"])


@pytest.mark.parametrize("fault", ["servfail", "nxdomain"])
def test_a_failing_or_filtering_resolver_is_our_trouble_and_changes_nothing(sqlite_db, web, names, fault):
    assert night(sqlite_db, web, names).troubles == []
    before = answers(sqlite_db)
    web.dns = fault
    done = run("crawl", names, "--db", sqlite_db, "--retry-after", 0, *web.options, env=web.environment, status=3)
    assert "do not trust night 2: the resolver" in done.stderr
    assert answers(sqlite_db) == before


def test_a_host_that_starts_to_block_is_named(db, web, names):
    night(db, web, names)
    before = answers(db)
    for number in range(12):
        web.domains[f"sito{number}.it"].pages = {"/": Reply("Forbidden", 403)}
    troubles = {trouble["kind"]: trouble["message"] for trouble in night(db, web, names).troubles}
    assert "127.9.0.1 (12 of 12 names)" in troubles["blocking"]
    assert "12 of 24" in troubles["unseen"]
    assert answers(db) == before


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

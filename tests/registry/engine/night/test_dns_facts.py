import json
from collections import Counter

import pytest

from crawler.core.clock import DAY
from support.commands import export, invoke
from support.nights import FOR_SALE, night, small_site, write_list
from support.stores import FIRST_NIGHT

FIELDS = ("mail", "spf", "dmarc", "dnssec", "ipv6")
MX = 15
ALL = {
    "MX": ["10 mx.hosting.test."],
    "TXT": ['"verification=abc"', '"v=spf1 " "mx -all"'],
    "_dmarc TXT": ['"v=DMARC1; p=reject"'],
    "DS": [f"1 13 2 {'00' * 32}"],
    "www AAAA": ["::1"],
}
YES, NO, UNKNOWN = (True, True, "reject", True, True), (False, False, None, False, False), (None,) * 5


def facts(db):
    return {domain: tuple(record[name] for name in FIELDS) for domain, record in export(db).items()}


@pytest.fixture
def run(web, tmp_path):
    def run_on(db, day=0, **options):
        web.queries.clear()
        return night(db, web, write_list(tmp_path, web.domains), clock=lambda: FIRST_NIGHT + day * DAY, **options)

    return run_on


def test_every_name_has_its_facts_and_a_failed_query_is_null(db, web, run):
    web.add("all.it", small_site(), records=ALL)
    web.add("mail.it", dns="nodata", records={"MX": ALL["MX"]})
    web.add("null.it", FOR_SALE, records={"MX": ["0 ."]})
    web.add("failing.it", small_site(), records=dict.fromkeys(("MX", "_dmarc TXT", "AAAA")))
    web.add("none.it", dns="nxdomain")
    web.add("lame.it", dns="servfail")
    run(db)
    assert facts(db) == {
        "all.it": YES,
        "mail.it": (True, *NO[1:]),
        "null.it": NO,
        "failing.it": (None, False, None, False, None),
        "none.it": NO,
        "lame.it": UNKNOWN,
    }
    assert [domain for domain, record in export(db).items() if not record["dns_read_at"]] == ["failing.it", "lame.it"]
    assert list(export(db, "--where", "use=mail-only")) == ["mail.it"]


def test_one_visit_gives_the_facts_that_a_night_would(web):
    web.add("all.it", small_site(), records=ALL)
    record = json.loads(invoke("classify-domain", "all.it", "--json", *web.options, env=web.environment))
    assert tuple(record[name] for name in FIELDS) == YES


def test_facts_are_renewed_once_a_week_on_each_names_own_day(sqlite_db, web, run):
    for number in range(30):
        web.add(f"n{number}.it", dns="nodata")
    run(sqlite_db)
    asked = []
    for day in range(1, 8):
        run(sqlite_db, day)
        asked.append([host for host, kind in web.queries if kind == MX])
    assert Counter(host for hosts in asked for host in hosts) == dict.fromkeys(web.domains, 1)
    assert max(map(len, asked)) < 12


def test_new_name_servers_renew_the_facts_at_once(sqlite_db, web, run):
    domain = web.add("a.it", small_site())
    run(sqlite_db)
    domain.records = ALL
    run(sqlite_db)
    assert facts(sqlite_db) == {"a.it": NO}
    domain.name_server = "ns.other.test"
    run(sqlite_db)
    assert facts(sqlite_db) == {"a.it": YES}


def test_an_answer_outlives_failed_queries_for_a_month(db, web, run):
    domain = web.add("a.it", small_site(), records=ALL)
    run(db)
    domain.records = dict.fromkeys(ALL) | {"TXT": []}
    run(db, 8)
    assert facts(db) == {"a.it": (True, False, "reject", True, True)}
    run(db, 31)
    assert facts(db) == {"a.it": (None, False, None, None, None)}


def test_a_name_that_is_gone_loses_its_facts_and_one_that_returns_is_asked_again(sqlite_db, web, run):
    gone, lame = (web.add(name, small_site(), records=ALL) for name in ("gone.it", "lame.it"))
    web.add("stays.it", small_site())
    run(sqlite_db)
    gone.dns, lame.dns = "nxdomain", "servfail"
    run(sqlite_db, unseen_nights=1)
    assert facts(sqlite_db) == {"gone.it": NO, "lame.it": (None, None, None, True, None), "stays.it": NO}
    gone.dns, lame.dns, gone.records = "ok", "ok", ALL | {"MX": None}
    run(sqlite_db)
    assert facts(sqlite_db) == {"gone.it": (None, *YES[1:]), "lame.it": YES, "stays.it": NO}


def test_a_resolver_that_denies_everything_changes_no_fact(sqlite_db, web, run):
    for number in range(12):
        web.add(f"n{number}.it", small_site(), records=ALL)
    run(sqlite_db)
    web.dns = "nxdomain"
    assert run(sqlite_db, 8).troubles
    assert set(facts(sqlite_db).values()) == {YES}


def test_networks_follow_the_table_and_the_address(db, web, run, tmp_path):
    def networks():
        return {name: (it["asn"], it["network_name"], it["network_country"]) for name, it in export(db).items()}

    table = tmp_path / "ip2asn.tsv"
    table.write_text("127.10.0.0\t127.10.1.255\t4200000000\tIT\tESEMPIO-AS\n")
    first, _, _ = (web.add(f"{name}.it", FOR_SALE) for name in "abc")
    run(db, table=table)
    ours, none = (4_200_000_000, "ESEMPIO-AS", "IT"), (None,) * 3
    assert networks() == {"a.it": ours, "b.it": ours, "c.it": none}
    by_asn, by_country = json.loads(
        invoke("report", "--db", db, "--by", "asn", "--by", "network-country", "--format", "json")
    )["breakdowns"]
    assert [(row["group"], row["statuses"]["parked"]) for row in (by_asn["rows"][0], by_country["rows"][0])] == [
        ("AS4200000000 ESEMPIO-AS", 2),
        ("IT", 2),
    ]
    first.dns = "nodata"
    run(db, table=table)
    assert networks() == {"a.it": none, "b.it": ours, "c.it": none}
    run(db)
    assert set(networks().values()) == {none}

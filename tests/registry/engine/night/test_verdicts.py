"""The rules that keep our trouble out of the records, on stored nights with no network and a fixed clock."""

import pytest

from registry.review.batches import CHANGED
from registry.store import Store, batches, history, labels
from registry.store.nights import find_night
from registry.store.records import read_record
from support import stores
from support.commands import invoke
from support.nights import LAW, OIL, WINE

HOST = "192.0.2.1"
NOTICE = "Troppe visite dalla tua rete. Torna tra poco, oppure scrivi al servizio clienti."
OTHERS = [stores.active(f"altro{n}.it", addresses=(f"198.51.{n}.1",)) for n in range(90)]


@pytest.fixture
def db(sqlite_db, request):
    return request.getfixturevalue("postgres").new_database() if getattr(request, "param", None) else sqlite_db


in_both_databases = pytest.mark.parametrize("db", [None, "postgresql"], indirect=True)


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as opened:
        yield opened


def night(store, answers, **more):
    """Run a night, and return the kinds of its troubles."""
    number = stores.run_night(store, answers, **more)
    with store.read() as connection:
        row = find_night(connection, number)
    assert row.active + row.parked + row.no_site + row.unseen == row.done
    return [trouble["kind"] for trouble in row.troubles]


def record(store, domain):
    with store.read() as connection:
        return read_record(connection, domain)


def winery(n, address=HOST):
    return stores.with_text(stores.active(f"vino{n}.it", "wine", addresses=(address,)), f"{WINE} Cantina {n}.")


def parked(n, address=HOST, reason="placeholder"):
    return stores.with_text(stores.other(f"vino{n}.it", reason, addresses=(address,)), NOTICE)


TURNED = {
    "parked": parked,
    "missing": lambda n: stores.other(f"vino{n}.it", "no-home-page", addresses=(HOST,)),
    "one page": lambda n: stores.with_text(stores.active(f"vino{n}.it", title="Attendere"), NOTICE),
    "named": lambda n: stores.with_text(stores.active(f"vino{n}.it", title="Attendere"), f"{NOTICE} vino{n}.it {n}"),
}


@pytest.mark.parametrize("kind", TURNED)
def test_a_hosts_notice_is_believed_only_when_it_lasts(store, kind):
    night(store, [*map(winery, range(12)), *OTHERS])
    answers = [*map(TURNED[kind], range(12)), *OTHERS]
    for nights in (1, 2):
        assert night(store, answers) == ["blocking"]
        found = record(store, "vino3.it")
        assert (found.category, found.unseen_reason, found.unseen_nights) == ("wine", "host-notice", nights)
    assert night(store, answers) == []
    found = record(store, "vino3.it")
    assert found.category != "wine"
    assert found.status != "unseen"
    assert night(store, [*map(winery, range(12)), *OTHERS]) == []
    assert record(store, "vino3.it").category == "wine"


def test_a_notice_that_comes_and_goes_is_never_believed(store):
    for _ in range(2):
        night(store, list(map(winery, range(12))))
        for _ in range(2):
            assert night(store, list(map(parked, range(12)))) == ["blocking"]
    assert record(store, "vino3.it").category == "wine"


def test_a_notice_holds_on_a_host_with_an_address_for_each_site(store):
    night(store, [winery(n, f"192.0.2.{n}") for n in range(12)])
    assert night(store, [parked(n, f"192.0.2.{n}") for n in range(12)]) == ["blocking"]


@in_both_databases
def test_a_notice_is_not_the_page_of_a_new_name_or_of_one_that_forwards_there(store):
    forwards = {"addresses": ("203.0.113.1",), "redirects_to": "vino1.it"}
    night(store, [*map(winery, range(12)), stores.with_text(stores.active("alias.it", "wine", **forwards), WINE)])
    alias = stores.with_text(stores.other("alias.it", "placeholder", **forwards), NOTICE)
    night(store, [*map(parked, range(13)), alias])
    assert (record(store, "vino12.it").reason, record(store, "alias.it").category) == ("host-notice", "wine")


def test_changes_that_are_not_a_hosts_notice_are_stored_at_once(store):
    def redesigned(n):
        return stores.with_text(
            stores.active(f"vino{n}.it", title="Nuovo"), " ".join(chr(97 + n) * k for k in range(4, 40))
        )

    night(store, list(map(winery, range(40))))
    moved_away = [parked(n, "203.0.113.9", "for-sale") for n in range(12)]
    assert (
        night(
            store,
            [*moved_away, *map(redesigned, range(12, 24)), *map(parked, range(24, 27)), *map(winery, range(27, 40))],
        )
        == []
    )
    found = [record(store, f"vino{n}.it") for n in (0, 12, 24)]
    assert [(r.reason, r.category) for r in found] == [
        ("for-sale", None),
        ("read", "non-agrifood"),
        ("placeholder", None),
    ]


def test_one_site_under_many_names_may_be_redesigned(store):
    for text, category in ((WINE, "wine"), (OIL, "oil")):
        assert night(store, [stores.with_text(r, text) for r in stores.many(12, "nome", category)]) == []
    assert record(store, "nome1.it").category == "oil"


def lame(count, reason="dns-failure"):
    return [stores.other(f"vino{n}.it", reason) for n in range(count)]


@in_both_databases
def test_a_name_that_stays_lame_is_gone(store):
    night(store, [*map(winery, range(8)), *OTHERS])
    statuses = []
    for reason in ("dns-failure", "dns-timeout", "dns-failure", "dns-timeout"):
        assert night(store, [*lame(8, reason), *OTHERS]) == []
        statuses.append(record(store, "vino1.it").reason)
    assert statuses == ["read", "read", "lame-delegation", "lame-delegation"]
    with store.read() as connection:
        assert {tuple(row.status for row in rows) for rows in history.read_changed(connection, 1, 9)} == {
            ("active", "no-site")
        }
    night(store, [*map(winery, range(8)), *OTHERS])
    night(store, [*lame(8), *OTHERS])
    assert record(store, "vino1.it").status == "active"


def test_nights_of_a_failing_resolver_do_not_count_towards_lame(store):
    night(store, [winery(0), *OTHERS])
    night(store, [*lame(1), *OTHERS])
    for _ in range(3):
        assert "resolver" in night(store, [*lame(1), *(stores.other(r.domain, "dns-timeout") for r in OTHERS)])
    night(store, [*lame(1), *OTHERS])
    assert record(store, "vino0.it").status == "active"
    night(store, [*lame(1), *OTHERS])
    assert record(store, "vino0.it").reason == "lame-delegation"


def test_a_zone_with_many_lame_names_is_an_alarm_only_once(store):
    assert [night(store, [*lame(40), *OTHERS]) for _ in range(4)] == [["resolver"], [], [], []]
    assert record(store, "vino0.it").reason == "lame-delegation"


def test_a_forward_to_a_lame_name_is_not_itself_lame(store):
    for _ in range(4):
        night(store, [stores.other("alias.it", "dns-failure", addresses=(HOST,)), *OTHERS])
    assert record(store, "alias.it").status == "unseen"


@pytest.mark.parametrize("reason", ["dns-failure", "no-such-name"])
def test_names_that_wait_at_the_deadline_count_in_the_resolvers_favour(store, reason):
    crowd = [f"molti{n}.it" for n in range(180)]
    night(store, [*map(winery, range(14)), *map(stores.active, crowd)])
    answers = [*lame(14, reason), *map(stores.active, crowd[:10]), *crowd[10:]]
    assert night(store, answers, queued=dict.fromkeys(crowd[10:], HOST), ending="deadline") == []


@in_both_databases
def test_names_on_addresses_never_tried_do_not_hide_a_dead_network(store):
    night(store, [*OTHERS, *map(winery, range(200))])
    waiting = {f"vino{n}.it": HOST for n in range(200)} | {r.domain: r.addresses[0] for r in OTHERS[12:]}
    failed = [stores.other(r.domain, "timeout", addresses=r.addresses) for r in OTHERS[:12]]
    assert night(store, [*failed, *waiting], queued=waiting, ending="deadline") == ["unseen"]


def test_a_night_that_visited_nothing_is_a_trouble(store):
    answers = ["a.it", stores.other("b.it", "no-such-name")]
    assert night(store, answers, queued={"a.it": HOST}, ending="deadline") == ["unreached"]


@pytest.mark.parametrize("dates", [(None, None), ("2001-01-01", "2026-01-01")])
@in_both_databases
def test_a_label_returns_after_a_gap_only_to_the_same_site(db, store, tmp_path, dates):
    def listed(date):
        return {"dates": dict.fromkeys(("vino0.it", "vino1.it"), date)}

    night(store, [winery(0), winery(1), winery(2)], **listed(dates[0]))
    (path := tmp_path / "labels.csv").write_text("domain,label\nvino0.it,farmhouse\nvino1.it,farmhouse\n")
    invoke("labels", "import", path, "--db", db)
    night(store, [winery(2)])
    night(store, ["vino0.it", "vino1.it", winery(2)], ending="deadline", **listed(dates[1]))
    assert record(store, "vino0.it").label is None
    night(store, [winery(0), stores.with_text(stores.active("vino1.it"), LAW), winery(2)])
    assert [record(store, f"vino{n}.it").category for n in (0, 1)] == ["farmhouse", "non-agrifood"]
    with store.read() as connection:
        assert [(label.domain, label.outdated) for label in labels.list_labels(connection)] == [
            ("vino0.it", False),
            ("vino1.it", True),
        ]
        assert batches.find_open_batch(connection, CHANGED, "agrifood")
        assert batches.waiting_domains(connection, "agrifood") == {"vino1.it"}

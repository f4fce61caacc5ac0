import pytest
from sqlalchemy import func, insert, select, update

from crawler.core.errors import InputError
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.ops.erasure import Subject, erase, lift
from registry.store import Store
from registry.store.saving import erasure_digest
from registry.store.tables.nights import nights, work
from registry.store.tables.records import erased, history, labels, records
from support import stores
from support.commands import export
from support.nights import write_list

NAMES = [f"sito{number}.it" for number in range(50)]
AT = "2030-01-01T00:00:00Z"


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as opened:
        yield opened


def start(store, path, guards=None, *, finish=True, **selecting):
    night = start_night(store, ListSelection(path, **selecting), guards or Guards(), version=lambda: "v", at=AT)
    if finish:
        with store.write() as connection:
            connection.execute(update(nights).values(finished_at=AT))
    return night


def column(store, query):
    with store.read() as connection:
        return list(connection.scalars(query))


def label_all(store):
    with store.write() as connection:
        connection.execute(update(records).values(status="active", reason="read", category="oil", night=1))
        for domain in list(connection.scalars(select(records.c.domain))):
            row = {"domain": domain, "label": "wine", "labelled_by": "r1", "labelled_at": AT, "outdated": False}
            connection.execute(insert(labels).values(row))


def test_an_unfinished_night_resumes_on_the_same_names_in_any_order(store, tmp_path):
    start(store, write_list(tmp_path, NAMES), finish=False)
    again = start(store, write_list(tmp_path, NAMES[::-1] + NAMES[:3]), finish=False)
    assert (again.id, again.resumed) == (1, True)
    other = start(store, write_list(tmp_path, [*NAMES, "nuovo.it"]), finish=False)
    assert (other.id, other.resumed) == (2, False)
    assert column(store, select(nights.c.ending).order_by(nights.c.id)) == ["abandoned", None]


def test_names_that_left_the_list_leave_the_figures(db, store, tmp_path):
    start(store, write_list(tmp_path, NAMES))
    start(store, write_list(tmp_path, NAMES[2:]))
    assert export(db).keys() == set(NAMES[2:])
    assert sorted(column(store, select(history.c.domain).where(history.c.cause == "left"))) == NAMES[:2]


def test_a_list_that_has_shrunk_is_refused_untouched_unless_confirmed(db, store, tmp_path):
    start(store, write_list(tmp_path, NAMES))
    short = write_list(tmp_path, NAMES[:30])
    with pytest.raises(InputError, match=r"lacks 20 of the 50 .*--confirm-shrink"):
        start(store, short)
    assert (len(export(db)), column(store, select(func.count()).select_from(history))) == (50, [0])
    assert start(store, short, Guards(max_shrink=1.0)).id == 2
    assert len(export(db)) == 30


def test_a_sample_or_a_chosen_part_drops_no_name(db, store, tmp_path):
    path = write_list(tmp_path, NAMES)
    start(store, path)
    samples = []
    for seed in (0, 0, 1):
        assert start(store, path, sample=10, seed=seed).names == 10
        samples.append(set(column(store, select(work.c.domain))))
    assert samples[0] == samples[1] != samples[2]
    start(store, path, only=write_list(tmp_path, ["www.sito7.it", "altrove.it"], "only.txt"))
    assert column(store, select(work.c.domain)) == ["sito7.it"]
    assert len(export(db)) == 50


def test_a_name_that_left_and_is_back_starts_with_no_record_and_a_suspended_label(db, store, tmp_path):
    start(store, write_list(tmp_path, NAMES[:5]))
    label_all(store)
    start(store, write_list(tmp_path, NAMES[1:5]))
    start(store, write_list(tmp_path, NAMES[:5]))
    found = export(db)
    assert (found["sito0.it"]["reason"], found["sito1.it"]["category"]) == ("not-reached", "wine")
    assert column(store, select(labels.c.domain).where(labels.c.outdated)) == ["sito0.it"]


def test_a_later_registration_date_is_a_new_registration(db, store, tmp_path):
    head = "domain,registrant,region,registration date"
    start(store, write_list(tmp_path, [head, "a.it,R1,Umbria,2001-02-03", "b.it,R2,Lazio,2001-02-03"], "names.csv"))
    label_all(store)
    start(store, write_list(tmp_path, ["a.it", "b.it"]))
    start(store, write_list(tmp_path, [head, "a.it,R3,Umbria,2029-12-30", "b.it,R2,Lazio,2001-02-03"], "names.csv"))
    assert {name: record["category"] for name, record in export(db).items()} == {"a.it": None, "b.it": "wine"}
    assert column(store, select(records.c.registrant).order_by("domain")) == ["R3", "R2"]


def test_a_name_that_is_back_with_its_old_date_is_what_it_was(db, store, tmp_path):
    rows = ["domain,registration date", "a.it,2001-02-03", "b.it,2001-02-03"]
    start(store, write_list(tmp_path, rows, "names.csv"))
    label_all(store)
    start(store, write_list(tmp_path, rows[:2], "names.csv"))
    start(store, write_list(tmp_path, rows, "names.csv"))
    assert export(db)["b.it"]["category"] == "wine"
    assert column(store, select(history.c.cause).order_by(history.c.id)) == ["left", "back"]


def test_dates_that_all_move_on_are_refused_unless_confirmed(db, store, tmp_path):
    def dated(year):
        return write_list(tmp_path, ["domain,created", *(f"sito{n}.it,{year}-02-03" for n in range(120))])

    start(store, dated(2001))
    with pytest.raises(InputError, match="120 names have a later registration date"):
        start(store, dated(2002))
    assert column(store, select(records.c.registered_on).distinct()) == ["2001-02-03"]
    assert start(store, dated(2002), Guards(max_shrink=1.0)).id == 2


def test_an_erased_name_is_not_restored(db, store, tmp_path):
    with store.write() as connection:
        connection.execute(insert(erased).values(digest=erasure_digest("domain", "sito1.it"), erased_at=AT))
    start(store, write_list(tmp_path, NAMES[:3]))
    assert list(export(db)) == ["sito0.it", "sito2.it"]


def test_bad_lines_are_reported_and_the_rest_runs(store, tmp_path, caplog):
    assert start(store, write_list(tmp_path, ["a.it", "b.it", "bad..it", "c.it"])).names == 3
    assert "names.txt, line 3" in caplog.text
    assert column(store, select(nights.c.bad_lines)) == [1]


def test_a_large_anonymous_night_is_refused(store, tmp_path):
    with pytest.raises(InputError, match="needs --contact"):
        start(store, write_list(tmp_path, NAMES), Guards(max_names=49))
    assert column(store, select(nights.c.id)) == []


def test_a_night_that_an_erasure_took_work_from_is_not_resumed(store, tmp_path):
    path = write_list(tmp_path, NAMES)
    start(store, path, finish=False)
    erase(store, Subject(("sito1.it",)), None, AT)
    with store.write() as connection:
        lift(connection, Subject(("sito1.it",)))
    assert start(store, path).names == len(column(store, select(work.c.domain))) == 50


def test_a_night_without_dns_leaves_the_oldest_records_first(store):
    old, recent = NAMES[:10], NAMES[10:20]
    stores.run_night(store, [stores.active(name) for name in old + recent])
    stores.run_night(store, [*old, *map(stores.active, recent)], ending="deadline")
    stores.run_night(store, [stores.other(name, "dns-failure") for name in old + recent])
    stores.run_night(store, old + recent, ending=None)
    assert set(column(store, select(work.c.domain).order_by(work.c.rank).limit(10))) == set(old)

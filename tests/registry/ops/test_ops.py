import asyncio
import json
import subprocess
import time

import pytest
from sqlalchemy import insert, select, update

from crawler.core.clock import DAY
from crawler.core.errors import CensusError, InputError
from crawler.core.status import Reason
from crawler.dns import Resolution
from crawler.politeness.requestlog import logged_days
from registry.core.packing import pack_terms
from registry.core.settings import NightSettings, Settings
from registry.engine.night.finish import finish_night
from registry.engine.writing.batch_writer import BatchWriter
from registry.ops.planning import project
from registry.store import Store
from registry.store.search_index import save_terms
from registry.store.tables import all_tables
from registry.store.tables.nights import nights
from registry.store.tables.records import sites
from support import stores
from support.commands import export, invoke, run
from support.nights import FOR_SALE, LAW, night, small_site, write_list
from support.programs import require
from support.servers import free_port
from support.stores import active, with_text
from support.web import LocalWeb, redirect


@pytest.fixture
def web():
    with LocalWeb() as served:
        yield served


def test_status_tells_a_running_night_from_a_stopped_one_and_names_full_addresses(db):
    with Store.open(db, create=True) as store:
        assert "No night" in invoke("status", "--db", db)
        stores.run_night(store, [stores.active("a.it"), stores.other("b.it", Reason.FOR_SALE)])
        full = [{"address": "192.0.2.1", "domains": 9000, "reached": 4000, "nights": 3}]
        with store.write() as connection:
            connection.execute(update(nights).values(ending="deadline", full_addresses=full))
        assert "9,000 domains, 4,000 reached; a round takes 3 nights" in invoke("status", "--db", db)
        metrics = invoke("status", "--db", db, "--format", "prometheus").splitlines()
        assert {'tld_census_night_answers{status="parked"} 1', "tld_census_night_troubles 0"} <= set(metrics)

        with store.write() as connection:
            connection.execute(update(nights).values(ending=None, finished_at=None))
        assert json.loads(invoke("status", "--db", db, "--format", "json"))["state"] == "stopped"
        with store.night_lock():
            status = json.loads(invoke("status", "--db", db, "--format", "json"))
        assert (status["state"], status["trusted"]) == ("running", False)


def test_status_shows_an_earlier_night_and_blames_no_stalled_host(db):
    with Store.open(db, create=True) as store:
        stores.run_night(store, [stores.active("a.it")], ending=None)
        queued = {f"n{number}.it": "192.0.2.1" for number in range(6)}
        stores.run_night(store, [stores.active("a.it"), *queued], queued=queued, ending=None)
        with BatchWriter(store, 2, "", NightSettings(), lambda: stores.FIRST_NIGHT + 90_000) as writer:
            asyncio.run(writer.write(lambda c: finish_night(c, writer, "deadline", {}, {"192.0.2.1": 3590})))
    text = invoke("status", "--db", db)
    assert "7 domains, 1 reached; stalled for 0:59:50" in text
    assert "a round takes" not in text
    assert "7 active, 0 parked, 0 no-site, 0 unseen (estimated" in text
    first = json.loads(invoke("status", "--db", db, "--night", 1, "--format", "json"))
    assert (first["state"], first["trusted"], first["totals"]["statuses"]) == ("abandoned", False, {"active": 1})
    assert "Night 1 was left unfinished" in invoke("status", "--db", db, "--night", 1)
    with pytest.raises(InputError, match="no night 3"):
        invoke("status", "--db", db, "--night", 3)


def test_all_that_is_held_on_a_registrant_is_shown_erased_and_not_restored(db, web, tmp_path):
    web.add("segreto.it", small_site(LAW, "Studio Riservatissimo"))
    web.add("altro.it", small_site())
    web.add("alias.it", {"/": redirect("http://segreto.it/")})
    names = write_list(tmp_path, ["domain,registrant", "segreto.it,Società Rossi", "altro.it,R2", "alias.it,R2"])
    log = tmp_path / "log"
    night(db, web, names, crawling={"request_log": log})
    asking = ("held", "--db", db, "--request-log", log, "--registrant", "SOCIETÀ  rossi")

    shown = invoke(*asking)
    places = {json.loads(line)["held_in"] for line in shown.splitlines()}
    assert places >= {"records", "details", "sites", "history", "request log"}
    assert "consulenza iniziale" in shown
    assert "altro.it" not in shown

    assert "alias.it" in invoke(*asking, "--erase")
    assert invoke("held", "--db", db, "--request-log", log, "--domain", "segreto.it") == ""
    files = b"".join(path.read_bytes() for path in (*tmp_path.glob("census.db*"), *log.iterdir()))
    assert b"altro.it" in files
    assert not [word for word in (b"segreto", b"Riservatissimo", b"Rossi") if word in files]

    bare = write_list(tmp_path, ["segreto.it", "altro.it", "alias.it"])
    night(db, web, bare)
    assert {name: r["reason"] for name, r in export(db).items()} == {"alias.it": "opted-out", "altro.it": "read"}
    assert "segreto" not in invoke("held", "--db", db, "--domain", "alias.it")

    assert "2 erasure" in invoke(*asking, "--lift")
    night(db, web, bare)
    assert export(db)["segreto.it"]["title"] == export(db)["alias.it"]["title"] == "Studio Riservatissimo"


def test_erasure_reaches_every_table_that_names_a_domain(db):
    def sample(column, domain, number):
        plain = {bytes: b"\0\0\0\1", str: str(number), int: number, float: 0.5, bool: True}
        return domain if column.name == "domain" else plain[column.type.python_type]

    tables = [table for table in all_tables() if "domain" in table.c]
    assert {"review_decisions", "audit_items", "archive_urls"} <= {table.name for table in tables}
    with Store.open(db, create=True) as store, store.write() as connection:
        for table in tables:
            for number, domain in enumerate(("a.it", "b.it")):
                if table.name == "search_entries":  # Its rows must agree with the index.
                    save_terms(connection, {domain: pack_terms(with_text(active(domain), "vino")[1])})
                else:
                    connection.execute(insert(table).values({c.name: sample(c, domain, number) for c in table.c}))

    def places(domain):
        return {json.loads(line)["held_in"] for line in invoke("held", "--db", db, "--domain", domain).splitlines()}

    assert places("a.it") == {table.name for table in tables}
    invoke("held", "--db", db, "--domain", "https://www.A.it/", "--erase")
    assert (places("a.it"), places("b.it")) == (set(), {table.name for table in tables})


def test_text_and_logs_expire_and_records_stay(web, tmp_path):
    db, log = tmp_path / "census.db", tmp_path / "log"
    web.add("vecchio.it", small_site())
    web.add("nuovo.it", FOR_SALE)
    night(db, web, write_list(tmp_path, ["vecchio.it"]), crawling={"request_log": log})
    assert logged_days(log)
    later = {"clock": lambda: time.time() + 11 * DAY, "keep_text_days": 10, "keep_log_days": 5}
    night(db, web, write_list(tmp_path, ["nuovo.it"]), crawling={"request_log": log}, selecting={"sample": 1}, **later)
    with Store.open(db) as store, store.read() as connection:
        assert list(connection.scalars(select(sites.c.domain))) == ["nuovo.it"]
    assert (logged_days(log), export(db)["vecchio.it"]["category"]) == ([], "wine")


def fill(db):
    with Store.open(db, create=True) as store:
        stores.run_night(store, [stores.active("a.it", "wine"), stores.active("b.it")])
        stores.label(store, {"b.it": "oil"})


def test_a_sqlite_backup_taken_during_a_write_is_a_whole_store(tmp_path):
    db, copy = tmp_path / "census.db", tmp_path / "copy.db"
    fill(db)
    with Store.open(db) as store, store.night_lock(), store.write() as connection:
        connection.execute(update(nights).values(done=0))
        invoke("backup", "--db", db, copy)
    assert export(copy) == export(db)
    assert json.loads(invoke("status", "--db", copy, "--format", "json"))["done"] == 2
    with Store.open(copy) as restored, restored.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_postgresql_store_is_restored_from_its_dump(postgres, tmp_path):
    db, restored = postgres.new_database(), postgres.new_database()
    fill(db)
    subprocess.run([require("pg_dump"), "--format", "custom", "--file", tmp_path / "dump", db], check=True)
    subprocess.run([require("pg_restore"), "--dbname", restored, tmp_path / "dump"], check=True)
    assert export(restored) == export(db)


def test_plan_resolves_and_contacts_no_site(web, tmp_path):
    for number in range(30):
        web.add(f"sito{number}.it", FOR_SALE, address="127.9.0.1" if number < 20 else None)
    names = write_list(tmp_path, [*web.domains, *web.domains, "nessuno.it"])
    plan = json.loads(invoke("plan", names, "--json", *web.options, "--delay", "0.6", "--hours", "0.02"))
    assert (plan["names"], plan["with_address"], web.connections) == (31, 30, 0)
    busiest = {"address": "127.9.0.1", "domains": 20, "margin": 0, "hours": pytest.approx(220 / 3600), "nights": 4}
    assert plan["busiest"][0] == busiest | {"home_page_nights": 1}
    assert "set by the busiest address" in invoke("plan", names, *web.options)
    web.dns = "servfail"
    with pytest.raises(CensusError, match="check --nameserver"):
        invoke("plan", names, *web.options)


def test_a_projection_scales_up_only_the_addresses_that_a_sample_can_show():
    sample = [Resolution(("192.0.2.1",))] * 100 + [Resolution((f"10.0.{n}.1",)) for n in range(200)]
    sample += [Resolution(reason=Reason.DNS_TIMEOUT)] * 700
    plan = project(1_000_000, sample, Settings(), at_once=600, request_seconds=0.4, hours=8)
    [busy] = plan.busiest
    assert (busy.domains, busy.nights, plan.could_not_tell) == (100_000, 25, 700_000)
    assert 18_000 < busy.margin < 19_000 and busy.home_page_nights == 5
    sample[:100] = [Resolution(("192.0.2.1", "192.0.2.2"))] * 100
    assert project(1_000_000, sample, Settings(), at_once=600, request_seconds=0.4, hours=8).busiest[0].nights == 13


def results(output):
    return {line[9:22].strip(): line[:8].strip() for line in output.splitlines() if not line.startswith(" ")}


def test_doctor_passes_a_sound_set_up(db, web, redis_server):
    web.add("registro.it", small_site(LAW))
    options = ("--redis", redis_server.url, "--contact", "http://registro.it/storia", "--known-names", "registro.it")
    found = results(run("doctor", "--db", db, *options, *web.options, env=web.environment).stdout)
    assert {found[name] for name in ("database", "redis", "model", "resolver", "contact page")} == {"ok"}


def test_doctor_says_what_to_do_about_each_fault(web, tmp_path):
    web.dns = "servfail"
    (tmp_path / "notes.db").write_text("not a database at all")
    options = ("--redis", f"redis://:segreto@127.0.0.1:{free_port()}", "--contact", "http://registro.it/")
    output = run("doctor", "--db", tmp_path / "notes.db", *options, *web.options, env=web.environment, status=1).stdout
    found = results(output)
    assert {found[name] for name in ("database", "redis", "resolver", "contact page")} == {"failed"}
    assert "Give --nameserver" in output
    assert "segreto" not in output

"""The same nights on one machine and through Redis, with real processes."""

import os
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest
import redis

from support.commands import export
from support.nights import FOR_SALE, night, small_site, write_list
from support.web import LocalWeb, Reply, redirect

HOST = "127.9.0.1"


@pytest.fixture
def web():
    with LocalWeb(latency=0.005) as served:
        yield served


@pytest.fixture(params=["pipes", "redis"])
def run_night(request, web, tmp_path):
    """Runs a night of all the web's names on two fetch processes, and returns its row and the records."""
    shared = request.param == "redis"
    db = request.getfixturevalue("postgres").new_database() if shared else str(tmp_path / "census.db")
    url = request.getfixturevalue("redis_server").url if shared else None

    def run(**options):
        return night(db, web, write_list(tmp_path, web.domains), redis=url, workers=2, **options), export(db)

    return run


def reasons(records):
    return Counter(record["reason"] for record in records.values())


def test_processes_share_the_addresses_the_pauses_the_opt_outs_and_the_log(run_night, web, tmp_path):
    def limit_once(asked):
        is_tenth = sum(one.address == HOST for one in web.requests) == 10
        return Reply(status=429, headers={"Retry-After": "1"}) if is_tenth else None

    for n in range(4):
        web.add(f"sito{n}.it", small_site(), address=HOST)
    for n in range(8):
        web.add(f"rinvio{n}.it", {"/": redirect("http://altrove.it/")})
    for name, pages in {"altrove.it": small_site(), "vendita.it": FOR_SALE, "lasciami.it": small_site()}.items():
        web.add(name, pages)
    web.add("verso.it", {"/": redirect("http://lasciami.it/")})
    web.front[HOST] = limit_once
    opt_out = write_list(tmp_path, ["lasciami.it"], "opt-out.txt")
    row, records = run_night(crawling={"opt_out": opt_out, "request_log": tmp_path / "log"})
    assert reasons(records) == {"read": 13, "for-sale": 1, "opted-out": 2}
    assert (row.troubles, web.overlaps, web.paths("lasciami.it")) == ([], 0, [])
    limited, following = [asked for asked in web.requests if asked.address == HOST][9:11]
    assert following.start - limited.end >= 1
    assert web.paths("altrove.it").count("/storia") == 2  # For itself, and once for all who forward to it.
    logged = "".join(path.read_text() for path in (tmp_path / "log").iterdir())
    assert logged.count('"url":"http://') == len(web.requests) == row.counters["requests"]


def process_of(asked):
    """The id of the process that has sent a request, by the socket that it holds."""
    sockets = {
        row[9] for row in map(str.split, Path("/proc/net/tcp").read_text().splitlines()[1:]) if _is_client(row, asked)
    }
    for descriptor in Path("/proc").glob("[0-9]*/fd/*"):
        try:
            if descriptor.readlink().name.removeprefix("socket:[").rstrip("]") in sockets:
                return int(descriptor.parts[2])
        except OSError:
            continue
    raise AssertionError("nobody holds the connection")


def _is_client(row, asked):
    return row[1].endswith(f":{asked.client_port:04X}") and row[2].startswith(
        bytes(map(int, asked.address.split(".")))[::-1].hex().upper()
    )


def test_a_killed_fetch_process_loses_no_name(run_night, web):
    killed = threading.Event()

    def kill_once(asked):
        if not killed.is_set():
            killed.set()
            os.kill(process_of(asked), signal.SIGKILL)
        return small_site()["/"]

    for n in range(12):
        web.add(f"sito{n}.it", {**small_site(), "/": kill_once}, address=f"127.9.{n % 3}.1")
    row, records = run_night()
    assert (reasons(records), row.counters["fetchers_lost"], web.overlaps) == ({"read": 12}, 1, 0)


def test_a_domain_that_kills_its_process_is_set_aside_alone(web, tmp_path, caplog):
    def kill(asked):
        os.kill(process_of(asked), signal.SIGKILL)
        return Reply(trick="silent")

    for n in range(9):
        web.add(f"vicino{n}.it", small_site(), address=HOST)
    web.add("veleno.it", {"/": kill}, address=HOST)
    night(db := tmp_path / "census.db", web, write_list(tmp_path, web.domains))
    assert (
        reasons(records := export(db)) == {"read": 9, "set-aside": 1} and records["veleno.it"]["reason"] == "set-aside"
    )
    assert "veleno.it was set aside" in caplog.text


def fail_over(client):
    client.replicaof("127.0.0.1", 1)  # Now it is read-only.
    threading.Timer(2.5, client.replicaof, ("NO", "ONE")).start()


@pytest.mark.parametrize(
    "mishap", [fail_over, redis.Redis.function_flush, redis.Redis.flushall], ids=lambda f: f.__name__
)
def test_a_night_outlives_a_failover_and_a_redis_that_forgets(web, tmp_path, redis_server, mishap, caplog):
    happened = threading.Event()

    def home(asked):
        if not happened.is_set():
            happened.set()
            mishap(client)
        return small_site()["/"]

    for n in range(12):
        web.add(f"sito{n}.it", {**small_site(), "/": home}, address=HOST)
    with redis.Redis.from_url(redis_server.url) as client:
        row = night(tmp_path / "census.db", web, write_list(tmp_path, web.domains), redis=redis_server.url)
    assert (row.active, row.troubles, web.overlaps) == (12, [], 0)
    assert "The night waits for it" in caplog.text

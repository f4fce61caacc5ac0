"""Whole nights, with real processes, PostgreSQL and Redis."""

import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest
import redis

from support.commands import command_line, export
from support.nights import FOR_SALE, small_site, write_list
from support.servers import Redis, wait_until
from support.web import LocalWeb, Reply, redirect

PASSWORD = "parola/segreta"


class Cluster(ExitStack):
    def __init__(self, db, folder):
        super().__init__()
        self.db, self.folder, self.processes = db, folder, []
        self.web = self.enter_context(LocalWeb(latency=0.02))
        self.redis = self.enter_context(Redis("--requirepass", PASSWORD))
        self.url = self.redis.url.replace("//", f"//:{quote(PASSWORD, safe='')}@")

    def start(self, *arguments):
        log = self.folder / f"{len(self.processes)}.log"
        line = command_line(*arguments, "--db", self.db, "--redis", self.url, "--workers", 1)
        with log.open("w") as file:
            process = self.enter_context(subprocess.Popen(line, env=os.environ | self.web.environment, stderr=file))
        self.callback(process.kill)
        process.log = log.read_text
        self.processes.append(process)
        return process

    def crawl(self, *options):
        return self.start("crawl", write_list(self.folder, self.web.domains), *self.web.options, *options)


@pytest.fixture
def cluster(postgres, tmp_path):
    with Cluster(postgres.new_database(), tmp_path) as made:
        yield made


def test_a_night_outlives_a_killed_worker_and_a_restart_of_redis(cluster):
    web, may_end = cluster.web, threading.Event()

    def slow_home(asked):
        return small_site()["/"] if may_end.is_set() else Reply(trick="silent")

    for number in range(48):
        web.add(f"sito{number}.it", {**small_site(), "/": slow_home}, address=f"127.9.{number % 12}.1")
    for number in range(6):
        web.add(f"rinvio{number}.it", {"/": redirect("http://sito0.it/")})
    web.add("vendita.it", FOR_SALE)
    web.add("lasciami.it", small_site())
    web.add("verso.it", {"/": redirect("http://lasciami.it/")})
    killed, survivor = cluster.start("worker"), cluster.start("worker", "--delay", "0.001")
    stranger = cluster.start("worker", "--dictionaries", Path(__file__).parents[4] / "docs/examples/tourism")
    wait_until(lambda: "waiting" in killed.log() and "waiting" in survivor.log())
    opt_out = write_list(cluster.folder, ["lasciami.it"], "opt-out.txt")
    crawl = cluster.crawl("--opt-out", opt_out, "--timeout", 200, "--addresses", 1, "--contact", "http://registro.it/")

    def hanging():
        return {asked.address for asked in list(web.requests) if asked.end is None and asked.path == "/"}

    wait_until(lambda: crawl.log().count("has joined") == 3 and len(hanging()) >= 12)
    assert all(b"redis://:***@" in Path(f"/proc/{p.pid}/cmdline").read_bytes() for p in (crawl, killed, survivor))
    assert stranger.wait() == 2
    assert "this worker is refused" in stranger.log()
    killed.kill()
    wait_until(lambda: "has left" in crawl.log() and len(hanging()) >= 12)
    may_end.set()
    cluster.redis.stop()
    cluster.redis.start()
    assert (crawl.wait(), survivor.wait()) == (0, 0), crawl.log() + survivor.log()

    records = export(cluster.db)
    assert Counter(record["reason"] for record in records.values()) == {"read": 54, "for-sale": 1, "opted-out": 2}
    assert web.overlaps == 0
    assert web.paths("lasciami.it") == []
    assert all(web.paths(f"sito{number}.it").count("/storia") == 1 for number in range(1, 48))
    assert all("registro.it" in asked.headers["user-agent"] for asked in web.requests)
    assert "--delay is ignored" in survivor.log()
    assert not any("segreta" in process.log() or "Traceback" in process.log() for process in cluster.processes)
    with redis.Redis.from_url(cluster.url) as client:
        assert client.keys("streaq:*task*") == []


def test_one_machine_loads_no_redis_client():
    code = "import sys, registry.cli.commands.crawl, registry.engine.night.crawl\n"
    code += "print({'redis', 'streaq'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

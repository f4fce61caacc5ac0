import json
import resource
import signal
import subprocess
from contextlib import contextmanager

import pytest

from crawler.core.errors import CensusError
from support.commands import command_line, export, run
from support.nights import FOR_SALE, LAW, OIL, WINE, night, small_site, write_list
from support.servers import wait_until
from support.web import Reply


@pytest.fixture
def names(web, tmp_path):
    web.latency = 0.02
    for number in range(40):
        pages = small_site((WINE, OIL, LAW)[number % 3]) if number % 5 else FOR_SALE
        web.add(f"sito{number}.it", pages, address=f"127.9.{number % 2}.1")
    return write_list(tmp_path, [*web.domains, "nessuno.it"])


@contextmanager
def crawling(db, web, names, requests, *options):
    """A night in a process of its own, once it has made that many more requests."""
    goal = len(web.requests) + requests
    line = command_line("crawl", names, "--db", db, "--workers", 1, *web.options, *options)
    with subprocess.Popen(line, env=web.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: len(web.requests) >= goal or process.poll() is not None)
            yield process
        finally:
            process.kill()


def timeless(db):
    times = dict.fromkeys(("seen_at", "read_at", "dns_read_at"))
    return {name: {**record, **times} for name, record in export(db).items()}


def test_a_night_admits_no_second_and_if_killed_ends_with_the_records_of_an_unbroken_one(db, web, names, tmp_path):
    last = web.add("ultimo.it", FOR_SALE)
    names = write_list(tmp_path, web.domains)
    night(tmp_path / "clean.db", web, names)
    last.pages = {"*": Reply(trick="silent")}  # So that the night cannot end before it is killed.
    # On a slow machine, the silent site may be all that the first kill leaves.
    for requests in (20, 1) if db.endswith(".db") else (20,):
        with (
            crawling(db, web, names, requests, "--timeout", "600", "--delay", "0.1"),
            pytest.raises(CensusError, match="is running on "),
        ):
            night(db, web, names)
    last.pages = FOR_SALE
    assert night(db, web, names).id == 1
    assert timeless(db) == timeless(tmp_path / "clean.db")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_cleanly(sqlite_db, web, names, stop):
    with crawling(sqlite_db, web, names, 40, "--log-format", "json", "--delay", "0.02") as process:
        process.send_signal(stop)
        lines = [json.loads(line) for line in process.communicate()[1].splitlines()]
    assert process.returncode == 1
    assert lines[-1]["message"].endswith("the same command resumes it")
    done = [name for name, record in export(sqlite_db).items() if record["night"]]
    assert 0 < len(done) < 41
    web.requests.clear()
    assert night(sqlite_db, web, names).id == 1
    assert not [name for name in done if web.paths(name)]


def test_a_full_disk_is_a_clear_failure_that_loses_nothing(sqlite_db, web, names, tmp_path):
    night(sqlite_db, web, names, selecting={"sample": 5})
    stored = export(sqlite_db)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    options = ("--db", sqlite_db, *web.options)
    failed = run("crawl", names, *options, env=web.environment, status=1, preexec_fn=limit_files)
    assert failed.stderr.splitlines()[-1].startswith(f"error: store {sqlite_db}: ")
    assert "Traceback" not in failed.stderr
    assert all(export(sqlite_db)[name]["status"] == record["status"] for name, record in stored.items())
    night(sqlite_db, web, names)
    assert "unseen" not in {record["status"] for record in export(sqlite_db).values()}


def test_a_lost_database_is_a_clear_failure_that_can_be_resumed(postgres, web, names):
    db = postgres.new_database()
    with crawling(db, web, names, 30, "--delay", "0.02") as process:
        postgres.stop()
        try:
            log = process.communicate()[1]
        finally:
            postgres.start()
    assert process.returncode == 1
    assert log.splitlines()[-1].startswith("error: store postgresql://")
    assert "Traceback" not in log
    assert night(db, web, names).id == 1
    assert "unseen" not in {record["status"] for record in export(db).values()}

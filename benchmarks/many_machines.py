"""A night on Redis and PostgreSQL with two extra workers, one of them killed, on the auditing test web.

    python benchmarks/many_machines.py [--shared ../shared] [--size 1500] [--latency 0.02] [--trouble kill]

Run it as root: the test web takes ports 80 and 443 on 127.x addresses. It prints one line of JSON, and its exit
status is 1 if a record is missing or unseen, or a request overlapped.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psycopg

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.commands import command_line, export
from support.servers import Postgres, Redis


def done_so_far(db):
    try:
        with psycopg.connect(db) as connection:
            return connection.execute("SELECT coalesce(max(done), 0) FROM nights").fetchone()[0]
    except psycopg.errors.UndefinedTable:
        return 0


def night(options):
    """Runs under the test web, so the servers' CPU time and memory count too."""
    names, truth, nameserver, result = options.inside
    with Postgres() as postgres, Redis() as redis:
        db = postgres.new_database()
        alone = options.trouble == "one-machine"
        common = ["--db", db, "--nameserver", nameserver, "--networks", "127.0.0.0/8", "--delay", options.delay]
        common += ["--workers", 2] if alone else ["--workers", 1, "--redis", redis.url]
        workers = [subprocess.Popen(command_line("worker", *common)) for _ in range(0 if alone else 2)]
        crawl = subprocess.Popen(command_line("crawl", names, *common))
        try:
            while (done := done_so_far(db)) < options.size / 2 and crawl.poll() is None:
                time.sleep(0.3)
            if options.trouble == "kill":
                workers[0].kill()
            elif options.trouble == "restart-redis":
                redis.stop()
                redis.start()
            statuses = [crawl.wait(), *(worker.wait(120) for worker in workers)]
        finally:
            for process in (crawl, *workers):
                process.kill()
        records = export(db)
    expected = {row["domain"]: row for row in map(json.loads, Path(truth).read_text().splitlines())}
    answers = [[record[field] for field in ("domain", "status", "category", "title")] for record in records.values()]
    figures = {
        "done_at_trouble": done,
        "exit_statuses": statuses,
        "records": len(records),
        "missing": len(expected.keys() - records.keys()),
        "unseen": 0,
        **Counter(record["status"] for record in records.values()),
        "unseen_reasons": Counter(record["reason"] for record in records.values() if record["status"] == "unseen"),
        "answers_digest": hashlib.sha256(json.dumps(answers).encode()).hexdigest()[:12],
    }
    Path(result).write_text(json.dumps(figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--size", type=int, default=1500)
    parser.add_argument("--latency", default="0.02")
    parser.add_argument("--delay", default="0")
    parser.add_argument(
        "--parked", action="store_true", help="serve placeholders too; a few are error pages, so unseen"
    )
    parser.add_argument("--trouble", choices=["kill", "restart-redis", "none", "one-machine"], default="kill")
    parser.add_argument("--inside", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        return night(options)
    data = options.shared / "data"
    with tempfile.NamedTemporaryFile("r") as result:
        web = [sys.executable, "-B", options.shared / "testweb", data / "sites.jsonl.gz", "--size", str(options.size)]
        web += ["--latency", options.latency, *(["--parked", data / "placeholders.jsonl.gz"] if options.parked else [])]
        inside = [sys.executable, __file__, *sys.argv[1:], "--inside", "{list}", "{truth}", "{nameserver}", result.name]
        audit = subprocess.run([*web, "--", *inside], stdout=subprocess.PIPE, check=True).stdout
        figures = {"trouble": options.trouble, **json.load(result), **json.loads(audit)}
    print(json.dumps(figures))
    return int(any(figures[name] for name in ("missing", "unseen", "overlapping_requests")))


if __name__ == "__main__":
    sys.exit(main())

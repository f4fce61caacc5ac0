"""Nights on the shared test web: killed twice, a second night, and a night with a failing resolver. Run it as root.

python benchmarks/nights.py FOLDER [--shared ../shared] [--size 1500]
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import mean
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.commands import command_line, export, run
from support.nights import write_list
from support.web import LocalWeb

TIMES = ("seen_at", "read_at", "dns_read_at")
ANSWER = ("status", "category", "title")


def ask(db: Path | str, query: str) -> list[Any]:
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchall()


def kill_twice(line: list[str]) -> int:
    """Send the crawl SIGKILL when a third of its names are done, and at two thirds. Then let it finish."""
    db = line[line.index("--db") + 1]
    for share in (1 / 3, 2 / 3):
        with subprocess.Popen(line) as process:
            done = 0.0
            while done < share:
                assert process.poll() is None, "the night ended before it was killed"
                time.sleep(0.1)
                with suppress(sqlite3.OperationalError, IndexError):
                    done = ask(db, "SELECT 1.0 * done / names FROM nights")[0][0]
            process.kill()
    return subprocess.call(line)


def night(arguments: argparse.Namespace, db: Path, number: int = 1, *, killed: bool = False) -> dict[str, Any]:
    """The test web's audit of one night."""
    data = arguments.shared / "data"
    web = [sys.executable, "-B", arguments.shared / "testweb", data / "sites.jsonl.gz", "--night", str(number)]
    web += ["--parked", data / "placeholders.jsonl.gz", "--size", str(arguments.size), "--"]
    killer = [sys.executable, __file__, "kill-twice"] if killed else []
    options = ("--nameserver", "{nameserver}", "--networks", "127.0.0.0/8", "--delay", "0")
    line = [*web, *killer, *command_line("crawl", "{list}", "--db", db, *options)]
    audit: dict[str, Any] = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
    print(f"{db.stem}, night {number}: {json.dumps(audit)}", file=sys.stderr)
    return audit


def differing(one: dict[str, Any], other: dict[str, Any], fields: tuple[str, ...] | None = None) -> str:
    """By default in any field but the times."""
    assert one.keys() == other.keys()
    fields = fields or tuple(name for name in next(iter(one.values())) if name not in TIMES)
    found = [(domain, [name for name in fields if one[domain][name] != other[domain][name]]) for domain in one]
    found = [(domain, names) for domain, names in found if names]
    return f"{len(found)} of {len(one):,} records differ" + (f", such as {found[:3]}" if found else "")


def disk(db: Path, requests: int) -> str:
    pages = dict(ask(db, "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1"))
    [(names,)] = ask(db, "SELECT count(*) FROM records")
    sizes = "SELECT length(s.packed) + length(d.packed), pages_read FROM records"
    sites = ask(db, f"{sizes} JOIN sites s USING (domain) JOIN details d USING (domain)")
    on_disk = (pages["sites"] + pages["details"]) / sum(size for size, _ in sites)
    whole = on_disk * mean(size for size, read in sites if read >= 10)
    rows = sum(pages[name] for name in ("records", "history", "work"))
    logged = sum(path.stat().st_size for path in Path(f"{db}.requests").iterdir())
    return (
        f"{db.stat().st_size / names:,.0f} bytes a name in all; {rows / names:,.0f} for each name's rows, "
        f"{whole:,.0f} more for a site of ten pages, {logged / requests:.0f} of log a request"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--size", type=int, default=1500)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True)
    clean, killed, later, fresh = (arguments.folder / f"{name}.db" for name in ("clean", "killed", "later", "fresh"))

    requests = night(arguments, clean)["requests"]
    print(f"Disk: {disk(clean, requests)}", flush=True)
    ratio = night(arguments, killed, killed=True)["requests"] / requests
    print(f"Killed twice: {differing(export(clean), export(killed))}; {ratio:.2f} times the requests", flush=True)

    shutil.copy(clean, later)
    ratio = night(arguments, later, 2)["requests"] / requests
    night(arguments, fresh, 2)
    before = export(later)
    print(f"Night 2: {differing(before, export(fresh), ANSWER)}; {ratio:.2f} times the requests", flush=True)

    with LocalWeb() as web:
        web.dns = "servfail"
        done = run("crawl", write_list(arguments.folder, before), "--db", later, *web.options, status=None)
    print(f"SERVFAIL: exit status {done.returncode}; {differing(before, export(later), ANSWER)}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["kill-twice"]:
        sys.exit(kill_twice(sys.argv[2:]))
    main()

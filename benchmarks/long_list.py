"""Time from starting `crawl` on a long list to its first request, and the peak memory of all its processes.

python benchmarks/long_list.py FOLDER [--names 3500000] [--forms text zone csv] [--db URL]

The first form runs on a new store. Each further one is a later night: the store is first filled with records of a
real width, and one name in 200 has left the list and another has joined it. Every name resolves to one address.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import update

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from registry.store import Store
from registry.store.tables.nights import nights
from registry.store.tables.records import records
from support.commands import command_line
from support.nights import small_site
from support.web import LocalWeb

WATCH_SECONDS = 10  # After the first request.
AT = "2030-01-01T00:00:00Z"


def names(count: int, night: int) -> Iterator[tuple[int, str]]:
    """In no order, and of the length of real ones."""
    for number in range(night * count // 200, night * count // 200 + count):
        yield number, hashlib.md5(b"%d" % number).hexdigest()[: 11 + number % 7]


def lines(form: str, count: int, night: int) -> Iterator[str]:
    if form == "zone":
        yield "$ORIGIN it.\n@ 3600 IN SOA dns.nic.it. hostmaster.nic.it. (\n 1 10800 900 604800 3600 )\n"
    elif form == "csv":
        yield "Dominio;Registrante;Regione;Data registrazione\n"
    for number, name in names(count, night):
        if form == "zone":
            yield "".join(f"{name}.it.\t10800\tIN\tNS\tns{n}.hosting.example.\n" for n in range(2 + number % 2))
        elif form == "csv":
            yield f"{name}.it;R-{number // 2};Umbria;{1 + number % 28}/{1 + number % 11}/{2000 + number % 25}\n"
        else:
            yield f"{name}.it\n"


def finish(db: str, night: int) -> None:
    """Leave the store as a whole night would, but for stored text, which a start never reads."""
    row = records.c
    seen = {"night": night, "seen_at": AT, "read_at": AT, "status": "no-site", "reason": "no-address"}
    site = {
        "status": "active",
        "reason": "read",
        "final_url": "https://www." + row.domain + "/",
        "title": "t" * 45,
        "address": "192.0.2.1",
        "addresses": "192.0.2.1",
        "name_servers": "n" * 40,
        "generator": "g" * 16,
        **dict.fromkeys(("category", "dictionary_category", "svm_category"), "non-agrifood"),
        "digest": row.domain,
        "validators": "v" * 130,
        "version": "v" * 17,
        "confidence": 0.9,
        "agreement": True,
    }
    with Store.open(db) as store, store.write() as connection:
        connection.execute(update(records).where(row.shuffle % 4 == 0, row.night.is_(None)).values(seen))
        connection.execute(update(records).where(row.night.is_(None)).values(seen | site))
        connection.execute(update(nights).values(finished_at=AT, ending="complete"))


def cost(pid: int) -> tuple[float, int]:
    """CPU seconds and proportional memory in kB, of a process and its descendants."""
    seconds, memory, folder = 0.0, 0, Path(f"/proc/{pid}")
    with suppress(OSError, IndexError):
        seconds = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:13]))
        seconds /= os.sysconf("SC_CLK_TCK")
        memory = int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        for child in " ".join(path.read_text() for path in folder.glob("task/*/children")).split():
            more_seconds, more_memory = cost(int(child))
            seconds, memory = seconds + more_seconds, memory + more_memory
    return seconds, memory


def measure(db: str, path: Path, web: LocalWeb) -> str:
    web.requests.clear()
    start, first, peak = time.monotonic(), None, 0
    line = command_line("crawl", path, "--db", db, *web.options, "--delay", "0.25")
    with subprocess.Popen(line, env=os.environ | web.environment) as process:
        while not first or time.monotonic() < start + first[0] + WATCH_SECONDS:
            assert process.poll() is None, "the night ended"
            seconds, memory = cost(process.pid)
            peak = max(peak, memory)
            if web.requests and not first:
                first = web.requests[0].start - start, seconds
            time.sleep(0.5)
        process.terminate()
    return f"first request after {first[0]:.0f} s ({first[1]:.0f} s of CPU), peak memory {peak >> 10} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--names", type=int, default=3_500_000)
    parser.add_argument("--forms", nargs="+", choices=["text", "zone", "csv"], default=["zone", "text"])
    parser.add_argument("--db", help="An empty PostgreSQL database. Default: SQLite, in the folder.")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True)
    db, path = arguments.db or str(arguments.folder / "census.db"), arguments.folder / "list"
    with LocalWeb() as web:
        web.add("it", small_site())
        for night, form in enumerate(arguments.forms):
            if night:
                finish(db, night)
            with path.open("w") as file:
                file.writelines(lines(form, arguments.names, night))
            print(f"night {night + 1}, {form}, {arguments.names:,} names: {measure(db, path, web)}", flush=True)


if __name__ == "__main__":
    main()

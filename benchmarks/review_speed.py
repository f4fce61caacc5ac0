"""Time the review app on a large store, over real HTTP.

python benchmarks/review_speed.py FOLDER/census.db [--records 3500000] [--rounds 200]

A store that does not exist is generated as large_store.py does. This adds labels to it, so give it no real one.
Client and server share the process, so the CPU times include the client's. "On the loop" is the CPU time of the event
loop's own thread: the most that a request can hold up the others. The report's row includes the items that
were fetched meanwhile.
"""

import argparse
import asyncio
import random
import re
import secrets
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path

import aiohttp
from large_store import generate
from sqlalchemy import select

from crawler.core.clock import stamp
from registry.app.server import listening, make_app
from registry.review import accounts
from registry.store import Store
from registry.store.tables.records import sites

LIMIT_MS = 100
HELD_TO_THE_LIMIT = ("next review item", "answer, then next item", "domain's page")
SLOW = {
    "directory, first page": "/domains",
    "directory, wineries of a region": "/domains?category=wine&region=Molise",
    "directory, disagreements": "/domains?disagreement=true",
    "directory, labelled": "/domains?labelled=true",
    "search, common word": "/domains?q=benvenuti",
    "search, no match": "/domains?q=zzqq",
    "queues": "/queues",
}


class Timer:
    def __init__(self) -> None:
        self.taken: dict[str, list[tuple[float, ...]]] = defaultdict(list)

    async def __call__(self, name: str, work: Awaitable[str]) -> str:
        clocks = (time.process_time, time.perf_counter, time.thread_time)
        began = [clock() for clock in clocks]
        text = await work
        self.taken[name].append(tuple(1000 * (clock() - then) for clock, then in zip(clocks, began, strict=True)))
        return text

    def print(self) -> None:
        print(f"{'milliseconds':<34}{'runs':>5}{'CPU median':>12}{'CPU 95%':>9}{'wall median':>13}{'on the loop':>13}")
        for name, runs in self.taken.items():
            cpu, wall, loop = zip(*runs, strict=True)
            medians = statistics.median(cpu), statistics.median(wall)
            print(
                f"{name:<34}{len(runs):>5}{medians[0]:>12.0f}{self.high(name):>9.0f}{medians[1]:>13.0f}{max(loop):>13.0f}"
            )

    def high(self, name: str) -> float:
        cpu = sorted(run[0] for run in self.taken[name])
        return cpu[int(0.95 * len(cpu))]


def fields_of(page: str) -> dict[str, str]:
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)">', page))


async def measure(store: Store, rounds: int) -> Timer:
    name, timed = f"bench-{secrets.token_hex(3)}", Timer()
    with store.write() as connection:
        password = accounts.add_reviewer(connection, name, stamp(time.time()))
        domains = random.Random(0).sample(list(connection.scalars(select(sites.c.domain))), rounds)
    jar, patience = aiohttp.CookieJar(unsafe=True), aiohttp.ClientTimeout()
    async with (
        listening(make_app(store), "127.0.0.1", 0) as url,
        aiohttp.ClientSession(url, cookie_jar=jar, timeout=patience, raise_for_status=True) as client,
    ):

        async def fetch(path: str, form: dict[str, str] | None = None) -> str:
            async with client.request("POST" if form else "GET", path, data=form) as response:
                return await response.text()

        form = fields_of(await fetch("/sign-in")) | {"name": name, "password": password, "next": "/queues"}
        csrf = fields_of(await fetch("/sign-in", form))["csrf"]
        page = await timed("make a batch of 5,000", fetch("/batches", {"csrf": csrf, "size": "5000"}))
        [screen] = re.findall(r'action="(/batches/\d+/review)"', page)
        for domain in domains:
            page = await timed("next review item", fetch(screen))
            page = await timed("answer, then next item", fetch(screen, fields_of(page) | {"answer": "wine"}))
            assert "Last: " in page, "the answer was not taken"
            await timed("domain's page", fetch(f"/domains/{domain}"))
        for what, path in SLOW.items():
            await timed(what, fetch(path))

        counting = asyncio.ensure_future(timed("report, counted anew", fetch("/report")))
        waits = []
        while not counting.done():
            began = time.perf_counter()
            await fetch(screen)
            waits.append(1000 * (time.perf_counter() - began))
            await asyncio.wait([counting], timeout=2)
        await counting
        await timed("dashboard, store unchanged", fetch("/"))
        await fetch(screen.replace("review", "close"), {"csrf": csrf})
    print(f"While the report was counted, the next item took {statistics.median(waits):.0f} ms (median, wall).")
    return timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("--records", type=int, default=3_500_000)
    parser.add_argument("--rounds", type=int, default=200)
    options = parser.parse_args()
    if not options.db.exists():
        generate(options.db, options.records)
    with Store.open(options.db) as store:
        timed = asyncio.run(measure(store, options.rounds))
    timed.print()
    if over := [name for name in HELD_TO_THE_LIMIT if timed.high(name) > LIMIT_MS]:
        sys.exit(f"over {LIMIT_MS} ms: {', '.join(over)}")


if __name__ == "__main__":
    main()

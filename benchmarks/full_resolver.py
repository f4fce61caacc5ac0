"""Resolve healthy names among silent ones through a real Unbound on loopback, and count the healthy ones lost.

python benchmarks/full_resolver.py [--names 6000] [--silent 0.14] [--set "wait-limit: 0" ...]
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from pathlib import Path

from crawler.core.settings import CrawlSettings
from crawler.dns import Resolver
from registry.engine.night.resolving import NAMES_AT_ONCE
from registry.engine.pipeline import run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.unbound import unbound
from support.web import CLOSED_ADDRESS, LocalWeb


async def resolve_all(nameserver: str, names: list[str], silent: set[str]) -> None:
    counters, lost, waiting = Counter[str](), [], iter(names)
    resolver = Resolver(CrawlSettings(nameserver=nameserver), lambda address: True, counters)

    async def work() -> None:
        for name in waiting:
            if not (await resolver.resolve(name)).address and name not in silent:
                lost.append(name)

    start, cpu = time.monotonic(), time.thread_time()
    await asyncio.gather(*(work() for _ in range(NAMES_AT_ONCE)))
    await resolver.close()
    seconds, cpu, packets = time.monotonic() - start, time.thread_time() - cpu, counters["dns_queries"]
    print(f"{len(lost):,} of {len(names) - len(silent):,} healthy names lost at the first try, in {seconds:.0f} s")
    print(f"{packets:,} packets at {1e6 * cpu / packets:.0f} µs of CPU each; {counters['dns_pauses']} pauses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=6000)
    parser.add_argument("--silent", type=float, default=0.14, help="the share of names whose servers never answer")
    parser.add_argument("--set", action="append", default=[], help="a line of Unbound's configuration")
    options = parser.parse_args()
    names = [f"name{number}.it" for number in range(options.names)]
    silent = set(random.Random(1).sample(names, round(options.silent * len(names))))
    with LocalWeb() as web:
        for name in names:
            web.add(name, address=CLOSED_ADDRESS)
        with unbound(web, silent, options.set) as nameserver:
            run(resolve_all(nameserver, names, silent))


if __name__ == "__main__":
    main()

"""The figures of docs/speed.md, for the installed `tld-census`. Run it as root, on an idle machine.

python benchmarks/speed.py [scrapy] [https] [floor] [scale] [crowded] [--shared ../shared]
"""

import argparse
import asyncio
import json
import os
import resource
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import trustme

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("figures", nargs="*")
parser.add_argument("--shared", type=Path, default=Path("../shared"))
parser.add_argument("--size", type=int, default=1000)
arguments = parser.parse_args()
sys.dont_write_bytecode = True
sys.path.insert(0, str(arguments.shared / "testweb"))

from cost import run_and_measure  # noqa: E402
from nameserver import NameServer  # noqa: E402
from webserver import Audit, WebServer  # noqa: E402
from zone import SyntheticZone, read_records  # noqa: E402

SITES = [arguments.shared / "data" / name for name in ("unselected-sites.jsonl.gz", "business-hierarchies.jsonl.gz")]
PARKED = arguments.shared / "data/placeholders.jsonl.gz"
CROWDED_ADDRESS, CROWD = "127.9.0.1", 100_000
# Runs the command, and writes the CPU time of its own process, which is the one that cannot be multiplied.
TIMED = """
import atexit, pathlib, sys, time
from registry.cli.main import main
result = pathlib.Path(sys.argv.pop(1))
atexit.register(lambda: result.write_text(str(time.process_time())))
main()
"""


class Zone(SyntheticZone):
    """The test web's zone, with each domain changed as a measurement needs."""

    def __init__(self, size: int, change: Callable[[int, Any], Any] = lambda _, domain: domain) -> None:
        self._change = change
        parked = [page for page in read_records(PARKED) if page["label"] not in ("bot-wall", "error-page")]
        super().__init__([site for path in SITES for site in read_records(path)], parked, size, 1)

    def _build(self, number: int) -> Any:
        return self._change(number, super()._build(number))


def certified(authority: trustme.CA) -> ssl.SSLContext:
    """A server's context, which shows a valid certificate for whichever name is asked for."""

    @cache
    def context_for(name: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return context

    context = context_for("localhost")
    context.sni_callback = lambda connection, name, _: setattr(connection, "context", context_for(name))
    return context


async def night(zone: Zone, *options: str, latency: float = 0.02, tls: ssl.SSLContext | None = None) -> dict[str, Any]:
    audit, loop, last_visit = Audit(), asyncio.get_running_loop(), {}

    class Server(WebServer):
        def data_received(self, data: bytes) -> None:
            last_visit[self._address] = time.monotonic()
            super().data_received(data)

    port = 443 if tls else 80
    addresses = [*zone.addresses, CROWDED_ADDRESS]
    server = await loop.create_server(lambda: Server(zone, audit, latency), addresses, port, ssl=tls)
    socket, _ = await loop.create_datagram_endpoint(lambda: NameServer(zone), ("127.0.0.1", 0))
    with closing(server), closing(socket), tempfile.TemporaryDirectory() as folder:
        names, db = Path(folder, "names.txt"), Path(folder, "census.db")
        names.write_text("".join(f"{domain.name}\n" for domain in zone))
        command = ["crawl", str(names), "--db", str(db), "--networks", "127.0.0.0/8", *options]
        command += ["--nameserver", f"127.0.0.1:{socket.get_extra_info('sockname')[1]}"]
        started = time.monotonic()
        own_cpu = Path(folder, "cpu")
        cost = await asyncio.to_thread(run_and_measure, [sys.executable, "-c", TIMED, str(own_cpu), *command], 3600)
        cost["scheduler_share"] = round(float(own_cpu.read_text()) / cost["cpu_s"], 3)
        stored = db.stat().st_size
    assert cost["exit"] == 0, cost
    return {
        **cost,
        "pages": audit.pages.total(),
        "requests": audit.requests.total(),
        "connections": audit.connections,
        "cpu_ms_a_page": round(1000 * cost["cpu_s"] / audit.pages.total(), 2),
        "politeness_floor_s": round(max(audit.requests.values()) * latency, 1),
        "overlapping_requests": audit.overlaps,
        "sent_mb": round(audit.sent_bytes / 1e6, 1),
        "stored_mb": round(stored / 1e6, 1),
        "crowded_requests": audit.requests[CROWDED_ADDRESS],
        "others_done_s": round(max(at for place, at in last_visit.items() if place != CROWDED_ADDRESS) - started),
    }


def scrapy() -> dict[str, Any]:
    measure = [sys.executable, "-B", arguments.shared / "measure", "speed", *SITES, "--parked", PARKED]
    return json.loads(subprocess.check_output([*measure, "--size", str(arguments.size)]))


def https() -> dict[str, Any]:
    authority, zone = trustme.CA(), Zone(arguments.size, lambda _, domain: replace(domain, tls="only"))
    with authority.cert_pem.tempfile() as trusted:
        os.environ["SSL_CERT_FILE"] = trusted
        try:
            return asyncio.run(night(zone, "--delay", "0", tls=certified(authority)))
        finally:
            del os.environ["SSL_CERT_FILE"]


def floor() -> dict[str, Any]:
    audit = asyncio.run(night(Zone(arguments.size), "--delay", "0", latency=0.4))
    return {"wall_over_floor": round(audit["wall_s"] / audit["politeness_floor_s"], 3), **audit}


def scale() -> dict[str, Any]:
    small, large = (asyncio.run(night(Zone(size), "--delay", "0")) for size in (2000, 20_000))
    ratios = {f"times_{name}": round(large[name] / small[name], 2) for name in ("cpu_s", "peak_memory_mb")}
    return {**ratios, "small": small, "large": large}


def crowded() -> dict[str, Any]:
    """At the default delay, until a deadline: the crowded address alone would take days."""

    def crowd(number: int, domain: Any) -> Any:
        return domain if number < arguments.size else replace(domain, address=CROWDED_ADDRESS, dns="ok")

    zone = Zone(arguments.size + CROWD, crowd)
    return asyncio.run(night(zone, "--deadline", "4m"))


FIGURES = {figure.__name__: figure for figure in (scrapy, https, floor, scale, crowded)}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for name in arguments.figures or FIGURES:
        print(json.dumps({name: FIGURES[name]()}, indent=1), flush=True)

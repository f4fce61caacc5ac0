"""Run the demo's nights, dated a week apart."""

import socket
import time
from contextlib import ExitStack, closing
from functools import partial
from ipaddress import ip_network
from pathlib import Path

from crawler.core.clock import DAY, stamp
from crawler.core.errors import CensusError
from crawler.core.settings import CrawlSettings
from registry.cli.demo.web import ADDRESS, HOSTS, SITES, DemoWeb, serving
from registry.core.settings import NightSettings, Settings
from registry.engine.night.crawl import crawl
from registry.engine.night.staging import ListSelection
from registry.engine.pipeline import start_models
from registry.formats.asn_table import AsnTable, read_asn_table
from registry.store import Store

NIGHTS = 3
COUNTRIES = {1: "IT", 2: "DE", 3: "IT"}  # Of each host's network.


def run_demo_nights(store: Store, folder: Path) -> None:
    with serving() as demo, ExitStack() as stack:
        addresses, https_port = set(demo.addresses.values()), 0
        for address in addresses:
            no_https = stack.enter_context(socket.socket())
            no_https.bind((address, https_port))  # Ours, and not listening: HTTPS is refused, and reaches no one else.
            https_port = no_https.getsockname()[1]
        settings = Settings(
            CrawlSettings(
                nameserver=f"{ADDRESS}:{demo.dns_port}",
                networks=tuple(map(ip_network, addresses)),
                contact="https://registry.example/census",
                delay=0.01,
                http_port=demo.http_port,
                https_port=https_port,
            )
        )
        models, table = stack.enter_context(closing(start_models(settings))), _networks(demo, folder)
        for night in range(1, NIGHTS + 1):
            demo.night, names = night, ListSelection(_write_list(night, folder))
            clock, night_settings = partial(_time_of, night), NightSettings(retry_after=0.0)
            if not crawl(store, names, models, settings, night_settings, clock=clock, asn_table=table).finished_at:
                raise CensusError("interrupted")


def _time_of(night: int) -> float:
    return time.time() - 7 * DAY * (NIGHTS - night)


def _write_list(night: int, folder: Path) -> Path:
    lines = ["domain,registrar,created"]
    for name, site in SITES.items():
        if (first := site.get("listed_from", 1)) <= night:
            lines.append(f"{name},{site['registrar']},{site.get('registered') or stamp(_time_of(first))[:10]}")
    (path := folder / "demo.csv").write_text("\n".join(lines), encoding="utf-8")
    return path


def _networks(demo: DemoWeb, folder: Path) -> AsnTable:
    hosts = {address: host for host, address in demo.addresses.items()}
    lines = [f"{at}\t{at}\t{64500 + host}\t{COUNTRIES[host]}\t{HOSTS[host]}\n" for at, host in hosts.items()]
    (path := folder / "networks.tsv").write_text("".join(lines), encoding="utf-8")
    return read_asn_table(path)

"""Run the demo's night."""

import socket
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path

from crawler.core.errors import CensusError
from crawler.core.settings import CrawlSettings
from registry.cli.demo.web import ADDRESS, SITES, serving
from registry.core.settings import NightSettings, Settings
from registry.engine.night.crawl import crawl
from registry.engine.night.staging import ListSelection
from registry.engine.pipeline import start_models
from registry.store import Store


def run_demo_night(store: Store, folder: Path) -> None:
    names = folder / "demo.txt"
    names.write_text("\n".join(SITES), encoding="utf-8")
    with serving() as (http_port, dns_port), socket.socket() as no_https:
        no_https.bind((ADDRESS, 0))  # Ours, and not listening: HTTPS is refused, and reaches no other program.
        settings = Settings(
            CrawlSettings(
                nameserver=f"{ADDRESS}:{dns_port}",
                networks=(ip_network(ADDRESS),),
                contact="https://registry.example/census",
                delay=0.01,
                http_port=http_port,
                https_port=no_https.getsockname()[1],
            )
        )
        with closing(start_models(settings)) as models:
            if not crawl(store, ListSelection(names), models, settings, NightSettings()).finished_at:
                raise CensusError("interrupted")

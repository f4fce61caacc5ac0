"""The demo's web server and name server, on ports that the system picks."""

import asyncio
import socket
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, cast

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
from aiohttp import web

from crawler.dns.facts import DMARC_POLICIES

ADDRESS = "127.0.0.1"
HOSTS = {1: "Colline Hosting", 2: "Alpenserver", 3: "Domini Facili"}
SITES: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("sites.toml").read_text(encoding="utf-8"))


def _host_addresses() -> dict[int, str]:
    """An address for each host, or one for all on a system whose loopback has no others."""
    try:
        with socket.socket() as probe:
            probe.bind(("127.0.1.1", 0))
    except OSError:
        return dict.fromkeys(HOSTS, ADDRESS)
    return {host: f"127.0.{host}.1" for host in HOSTS}


@dataclass
class DemoWeb:
    night: int = 1
    http_port: int = 0
    dns_port: int = 0
    addresses: dict[int, str] = field(default_factory=_host_addresses)

    def site(self, host: str) -> dict[str, Any]:
        """A name as it is tonight."""
        site = SITES.get(host.lower().removeprefix("www."), {"dns": "no-name"})
        for night, earlier in site.get("before", {}).items():
            if self.night < int(night):
                return site | ({"pages": {}} if "html" in earlier else {}) | dict(earlier)
        return site

    async def answer(self, request: web.BaseRequest) -> web.Response:
        site = self.site(request.host.partition(":")[0])
        if request.path == "/robots.txt":
            return web.Response(text=site.get("robots", ""))
        if "forward" in site:
            return web.Response(status=301, headers={"Location": site["forward"]})
        if html := _page(site, request.path) if request.path in site.get("pages", ()) else site.get("html"):
            return web.Response(text=html, content_type="text/html")
        return web.Response(status=site.get("status", 404))

    def records(self, host: str, kind: str) -> list[str] | None:
        """None if there is no such name."""
        site = self.site(host.removeprefix("_dmarc."))
        if site.get("dns") == "no-name":
            return None
        zone, operator = site.get("zone", ()), HOSTS[site["host"]].lower().replace(" ", "")
        if host.startswith("_dmarc."):
            return [f'"v=DMARC1; p={policy}"' for policy in zone if policy in DMARC_POLICIES and kind == "TXT"]
        is_there, record = {
            "A": ("dns" not in site, self.addresses[site["host"]]),
            "AAAA": ("dns" not in site and "ipv6" in zone, "2001:db8::1"),
            "NS": (True, f"ns.{operator}.example."),
            "MX": ("mail" in zone, f"10 mail.{operator}.example."),
            "TXT": ("spf" in zone, '"v=spf1 mx -all"'),
            "DS": ("dnssec" in zone, "1 13 2 " + "0" * 64),
        }.get(kind, (False, ""))
        return [record] * is_there


def _page(site: dict[str, Any], path: str) -> str:
    pages = site["pages"]

    def links(paths: list[str]) -> str:
        items = "".join(f'<li><a href="{path}">{escape(pages[path][0])}</a></li>' for path in paths)
        return f"<ul>{items}</ul>" if items else ""

    def parent(child: str) -> str:
        return child.rstrip("/").rpartition("/")[0] + "/"

    label, text = pages[path]
    title = site["title"] if path == "/" else f"{label} | {site['title']}"
    below = [other for other in pages if parent(other) == path != "/"]
    return (
        f"<!doctype html><title>{escape(title)}</title><nav>{links([p for p in pages if parent(p) == '/'])}</nav>"
        f"<main><h1>{escape(site['title'] if path == '/' else label)}</h1><p>{escape(text)}</p>{links(below)}</main>"
        f"<footer>{escape(site['place'])}</footer>"
    )


class _NameServer(asyncio.DatagramProtocol):
    def __init__(self, demo: DemoWeb) -> None:
        self._demo = demo

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.DatagramTransport", transport)

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        query = dns.message.from_wire(data)
        reply, question = dns.message.make_response(query, recursion_available=True), query.question[0]
        kind = dns.rdatatype.to_text(question.rdtype)
        records = self._demo.records(question.name.to_text(omit_final_dot=True), kind)
        if records is None:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif records:
            reply.answer.append(dns.rrset.from_text(question.name, 300, "IN", kind, *records))
        self._transport.sendto(reply.to_wire(), addr)


@contextmanager
def serving() -> Iterator[DemoWeb]:
    """Serve HTTP and DNS from a thread of their own."""
    loop, demo = asyncio.new_event_loop(), DemoWeb()

    async def start() -> tuple[web.ServerRunner, asyncio.DatagramTransport]:
        runner = web.ServerRunner(web.Server(demo.answer, access_log=None))
        await runner.setup()
        for address in set(demo.addresses.values()):
            await web.TCPSite(runner, address, demo.http_port).start()
            demo.http_port = runner.addresses[0][1]
        return runner, (await loop.create_datagram_endpoint(lambda: _NameServer(demo), (ADDRESS, 0)))[0]

    runner, names = loop.run_until_complete(start())
    demo.dns_port = names.get_extra_info("sockname")[1]
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield demo
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        names.close()
        loop.run_until_complete(runner.cleanup())
        loop.close()

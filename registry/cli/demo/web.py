"""The demo's web server and name server, on ports that the system picks."""

import asyncio
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, cast

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
from aiohttp import web

ADDRESS = "127.0.0.1"
SITES: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("sites.toml").read_text(encoding="utf-8"))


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


async def _answer(request: web.BaseRequest) -> web.Response:
    site = SITES.get(request.host.partition(":")[0].removeprefix("www."), {})
    if request.path == "/robots.txt":
        return web.Response(text=site.get("robots", ""))
    if "forward" in site:
        return web.Response(status=301, headers={"Location": site["forward"]})
    html = _page(site, request.path) if request.path in site.get("pages", ()) else site.get("html")
    return web.Response(text=html, content_type="text/html") if html else web.Response(status=site.get("status", 404))


class _NameServer(asyncio.DatagramProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.DatagramTransport", transport)

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        query = dns.message.from_wire(data)
        reply, question = dns.message.make_response(query, recursion_available=True), query.question[0]
        site = SITES.get(question.name.to_text(omit_final_dot=True).lower().removeprefix("www."), {"dns": "no-name"})
        if site.get("dns") == "no-name":
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.A and "dns" not in site:
            reply.answer.append(dns.rrset.from_text(question.name, 300, "IN", "A", ADDRESS))
        self._transport.sendto(reply.to_wire(), addr)


@contextmanager
def serving() -> Iterator[tuple[int, int]]:
    """The HTTP and DNS ports, served from a thread of their own."""
    loop = asyncio.new_event_loop()

    async def start() -> tuple[web.ServerRunner, asyncio.DatagramTransport]:
        runner = web.ServerRunner(web.Server(_answer, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, ADDRESS, 0).start()
        return runner, (await loop.create_datagram_endpoint(_NameServer, (ADDRESS, 0)))[0]

    runner, names = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield runner.addresses[0][1], names.get_extra_info("sockname")[1]
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        names.close()
        loop.run_until_complete(runner.cleanup())
        loop.close()

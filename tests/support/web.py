"""A small web on loopback: HTTP, TLS and DNS servers for any number of domains, with a log of what was asked.

    with LocalWeb() as web:
        web.add("cantina.it", {"/": "<title>Cantina</title>...", "/old": redirect("/")})
        ...  # LiveCrawler(web.settings(), ...), or the command line with `web.options` and `web.environment`
        assert web.paths("cantina.it") == ["/robots.txt", "/"] and web.overlaps == 0

The servers run in a thread of their own, so they serve async tests and subprocesses alike.
"""

import asyncio
import contextlib
import socket
import struct
import threading
import time
import zlib
from collections import Counter
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

import dns.rdata
import dns.rdatatype

from crawler.core.settings import CrawlSettings

CLOSED_ADDRESS = "127.250.0.1"  # Nothing listens here.
A, NS, AAAA = 1, 2, 28


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # A list as a value repeats the header, and None leaves it out.
    # "raw" sends the body as the whole response and closes; "raw-open" does not close. Or silent, reset, drip, endless.
    trick: str | None = None


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **{k.replace("_", "-"): v for k, v in headers.items()}})


@dataclass
class Domain:
    """Change any field between visits.

    A key of `pages` is a path, a path with its query, "host/path", a whole URL, or "*".
    A value is HTML (served with an ETag), a Reply, or a function from the Asked request to either.
    """

    name: str
    pages: dict
    address: str
    dns: str = "ok"  # Or nxdomain, nodata, servfail, silent, www-only, apex-only.
    schemes: tuple = ("http",)  # A request by another scheme has its connection reset.
    name_server: str = "ns1.hosting.test"
    hosts: dict = field(default_factory=dict)  # Host name to its list of addresses, where these differ.
    # Further records, as {"MX": ["10 mx.a.it."], "_dmarc TXT": ['"v=DMARC1"']}. None in place of a list is SERVFAIL.
    records: dict = field(default_factory=dict)


@dataclass
class Asked:
    scheme: str
    host: str
    path: str
    headers: dict
    address: str
    start: float  # time.monotonic()
    end: float | None = None
    client_port: int = 0


class LocalWeb:
    def __init__(self, latency=0.0, tls=None, loop=None):
        """`tls` is the servers' SSLContext. By default their certificate comes from an unknown issuer.

        Given a `loop`, the servers answer only while the test runs it.
        """
        self.latency, self.tls, self._loop, self._thread = latency, tls, loop, None
        self.front = {}  # By address: a function from each request to a reply, or to None to leave it to the site.
        self.domains = {}
        self.requests = []
        self.queries = []  # (name, type)
        self.dns = None  # Set to "servfail" or "silent" to fail every query.
        self.overlaps = self.connections = 0
        self.connected = set()  # Addresses that took a connection.
        self._in_flight = Counter()
        self._servers = {}
        self._transports = set()

    def __enter__(self):
        self._reserved = [socket.socket(), socket.socket()]
        for reserved in self._reserved:
            reserved.bind((CLOSED_ADDRESS, 0))
        self.port, self.tls_port = (reserved.getsockname()[1] for reserved in self._reserved)
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
            self._thread.start()
        self._loop.set_exception_handler(lambda loop, context: None if "transport" in context else print(context))
        self._udp, _ = self._run(self._loop.create_datagram_endpoint(lambda: _NameServer(self), ("127.0.0.1", 0)))
        self.nameserver = f"127.0.0.1:{self._udp.get_extra_info('sockname')[1]}"
        return self

    def __exit__(self, *exception):
        self._run(self._close())
        if self._thread:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
        for reserved in self._reserved:
            reserved.close()

    def add(self, name, pages=None, *, address=None, **fields):
        """Serve a domain, by default on an address and a /24 of its own."""
        number = len(self.domains)
        address = address or f"127.{10 + number // 250}.{number % 250}.1"
        domain = self.domains[name] = Domain(name, dict(pages or {}), address, **fields)
        if address != CLOSED_ADDRESS:
            for scheme in domain.schemes:
                self.listen(address, scheme)
        return domain

    def listen(self, address, scheme="http"):
        if (address, scheme) not in self._servers:
            self._run(self.start_listening(address, scheme))

    async def start_listening(self, address, scheme="http"):
        port, tls = (self.port, None) if scheme == "http" else (self.tls_port, self._tls())
        server = self._loop.create_server(lambda: _WebServer(self, scheme), address, port, ssl=tls)
        self._servers[address, scheme] = await server

    def stop_listening(self, address, scheme="http"):
        async def stop():
            self._servers.pop((address, scheme)).close()

        self._run(stop())

    def settings(self, **changes):
        ours = {"nameserver": self.nameserver, "http_port": self.port, "https_port": self.tls_port}
        networks = (ip_network("127.0.0.0/8"), ip_network("::1/128"))
        return CrawlSettings(**{"networks": networks, "delay": 0.0, "timeout": 10.0, **ours, **changes})

    @property
    def options(self):
        """For a command that fetches. It also needs `environment`."""
        return ["--nameserver", self.nameserver, "--networks", "127.0.0.0/8", "--delay", "0"]

    @property
    def environment(self):
        return {"TLD_CENSUS_HTTP_PORT": str(self.port), "TLD_CENSUS_HTTPS_PORT": str(self.tls_port)}

    @property
    def open_connections(self):
        return len(self._transports)

    def paths(self, name):
        """What was asked of a domain and its sub-domains, in order."""
        return [asked.path for asked in self.requests if f".{asked.host}".endswith(f".{name}")]

    def owner(self, host):
        labels = host.split(".")
        return next(filter(None, (self.domains.get(".".join(labels[n:])) for n in range(len(labels)))), None)

    def _tls(self):
        if self.tls is None:
            import ssl

            import trustme

            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            trustme.CA().issue_cert("localhost").configure_cert(self.tls)
        return self.tls

    def _run(self, coroutine):
        if self._thread is None:
            return self._loop.run_until_complete(coroutine)
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _close(self):
        self._udp.close()
        for server in self._servers.values():
            server.close()
        for _ in range(5):  # A connection that was just accepted takes some turns of the loop to show.
            for transport in list(self._transports):
                transport.abort()
            await asyncio.sleep(0)
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task
        await asyncio.sleep(0)


class _WebServer(asyncio.Protocol):
    def __init__(self, web, scheme):
        self.web, self.scheme = web, scheme
        self.buffer, self.asked, self.timer = b"", None, None

    def connection_made(self, transport):
        self.transport, self.address = transport, transport.get_extra_info("sockname")[0]
        self.web.connections += 1
        self.web.connected.add(self.address)
        self.web._transports.add(transport)

    def connection_lost(self, error):
        self.web._transports.discard(self.transport)
        self.finish()

    def data_received(self, data):
        self.buffer += data
        if b"\r\n\r\n" not in self.buffer:
            return
        head, _, self.buffer = self.buffer.partition(b"\r\n\r\n")
        first, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        host = headers.get("host", "").partition(":")[0]
        self.asked = Asked(self.scheme, host, first.split(" ")[1], headers, self.address, time.monotonic())
        self.asked.client_port = (self.transport.get_extra_info("peername") or ("", 0))[1]
        self.web.requests.append(self.asked)
        self.web.overlaps += self.web._in_flight[self.address] > 0
        self.web._in_flight[self.address] += 1
        self.timer = self.web._loop.call_later(self.web.latency, self.respond)

    def finish(self):
        if self.asked:
            self.timer.cancel()
            self.asked.end, self.asked = time.monotonic(), None
            self.web._in_flight[self.address] -= 1

    def find(self, asked):
        if (front := self.web.front.get(asked.address)) and (reply := front(asked)):
            return reply
        domain = self.web.owner(asked.host)
        if domain is None or asked.scheme not in domain.schemes:
            return Reply(trick="reset")
        place = asked.host + asked.path
        keys = (f"{asked.scheme}://{place}", place, asked.path, asked.path.partition("?")[0], "*")
        reply = next((domain.pages[key] for key in keys if key in domain.pages), Reply("Not found", 404))
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, Reply):
            return reply
        headers = {"Content-Type": "text/html; charset=utf-8", "ETag": f'"{zlib.crc32(reply.encode()):x}"'}
        same = asked.headers.get("if-none-match") == headers["ETag"]
        return Reply("" if same else reply, 304 if same else 200, headers)

    def respond(self):
        reply = self.find(self.asked)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        if reply.trick == "silent":
            return
        if reply.trick in ("drip", "endless"):
            self.send(reply, {}, body)
            self.pour(*((b" ", 0.05) if reply.trick == "drip" else (b"<p>ancora</p>" * 20000, 0.002)))
            return
        self.finish()
        if reply.trick == "reset":
            self.transport.abort()
        elif reply.trick:
            self.transport.write(body)
            if reply.trick == "raw":
                self.transport.close()
        else:
            self.send(reply, {"Content-Length": len(body)}, body)

    def send(self, reply, framing, body):
        lines = [f"HTTP/1.1 {reply.status} X"]
        for name, values in {"Content-Type": "text/html", **framing, **reply.headers}.items():
            lines += [f"{name}: {v}" for v in (values if isinstance(values, list) else [values]) if v is not None]
        self.transport.write("\r\n".join([*lines, "", ""]).encode("latin-1") + body)

    def pour(self, chunk, pause):
        if self.transport.get_write_buffer_size() < 1 << 20:
            self.transport.write(chunk)
        self.timer = self.web._loop.call_later(pause, self.pour, chunk, pause)


class _NameServer(asyncio.DatagramProtocol):
    def __init__(self, web):
        self.web = web

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)

    def datagram_received(self, query, sender):
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode("latin-1").lower())
            at += length + 1
        host, kind = ".".join(labels), int.from_bytes(query[at + 1 : at + 3])
        self.web.queries.append((host, kind))
        code, records = self.answer(host, kind)
        if code is not None:
            head = query[:2] + struct.pack("!5H", 0x8580 | code, 1, len(records), 0, 0)
            # A TTL of 0 lets a test change the zone between two visits.
            answers = b"".join(struct.pack("!3HIH", 0xC00C, kind, 1, 0, len(data)) + data for data in records)
            self.transport.sendto(head + query[12 : at + 5] + answers, sender)

    def answer(self, host, kind):
        domain = self.web.owner(host)
        mode = self.web.dns or (domain.dns if domain else "nxdomain")
        if mode in ("nxdomain", "servfail", "silent"):
            return {"nxdomain": 3, "servfail": 2, "silent": None}[mode], []
        apex = host == domain.name
        if (key := f"{host.removesuffix(domain.name)[:-1]} {dns.rdatatype.to_text(kind)}".strip()) in domain.records:
            texts = domain.records[key]
            return 2 * (texts is None), [dns.rdata.from_text("IN", kind, text).to_wire() for text in texts or ()]
        if mode == "apex-only" and not apex:
            return 3, []
        if kind == NS and apex:
            return 0, [b"".join(bytes([len(x)]) + x.encode() for x in domain.name_server.split(".")) + b"\0"]
        if mode == "nodata" or (mode == "www-only" and apex):
            return 0, []
        addresses = map(ip_address, domain.hosts.get(host, [domain.address]))
        return 0, [address.packed for address in addresses if kind == {4: A, 6: AAAA}[address.version]]

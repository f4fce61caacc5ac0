"""The live web for one visit: every request is checked, passes the gate, and is logged."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crawler.core.countries import Country
from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason
from crawler.core.urls import host_of, port_of
from crawler.core.web import Request, Response
from crawler.dns import Resolution, Resolver
from crawler.http.client import Exchange, HttpClient
from crawler.http.cookies import Cookies
from crawler.politeness.backoff import MAX_WAIT, Pace, Slowdowns, retry_after
from crawler.politeness.networks import WEB_PORTS, canonical
from crawler.politeness.optout import OptOut
from crawler.politeness.requestlog import LoggedRequest, RequestLog
from crawler.politeness.throttle import Throttle

MAX_ADDRESSES_TRIED = 3
TIME_OUTS_A_VISIT = 6  # A ten-page visit may spend this many times `timeout` on the wire. Waiting does not count.
BYTES_A_PAGE = 3 << 20  # On average, with its redirects and scripts.
SETTLING_SECONDS = 0.3  # For a server to notice that we hung up, before it is asked again.


@dataclass
class Line:
    """What the visits of one process share."""

    settings: CrawlSettings
    headers: dict[str, str]
    resolver: Resolver
    throttle: Throttle
    pace: Callable[[str], Pace]
    may_dial: Callable[[str], bool]
    opt_out: OptOut
    log: RequestLog | None
    on_response: Callable[[Request, Response], None] | None
    counters: Counter[str]
    answered: set[str]
    sign: Callable[[str], dict[str, str]] | None = None  # From a URL to its signature headers.
    slowdowns: Slowdowns = field(default_factory=Slowdowns)
    without_https: set[str] = field(default_factory=set)  # Addresses whose HTTPS port took no connection.


class Downloader:
    def __init__(self, line: Line, domain: str, country: Country, max_pages: int, own_port: int | None = None) -> None:
        """`own_port` is one that the user named, and is allowed beside the web ports."""
        self._line, self._domain = line, domain
        self._headers = {**line.headers, "Accept-Language": country.accept_language}
        self._ports = WEB_PORTS | {line.settings.http_port, line.settings.https_port, own_port}
        self._client = HttpClient(line.settings.timeout)
        self._cookies = Cookies()
        self._hosts: dict[str, tuple[str, ...] | Reason] = {}
        self._dead: dict[tuple[str, int], Reason] = {}
        self._seconds_left = line.settings.timeout * TIME_OUTS_A_VISIT * max(10, max_pages) / 10
        self._bytes_left = BYTES_A_PAGE * max(10, max_pages)
        self.answered = False

    async def close(self) -> None:
        await self._client.close()

    def know(self, resolution: Resolution) -> None:
        missing = resolution.doubt or Reason.NO_ADDRESS
        self._hosts[self._domain] = resolution.apex or missing
        self._hosts[f"www.{self._domain}"] = resolution.www or missing

    async def fetch(self, request: Request) -> Response | Reason:
        line, host, secure = self._line, host_of(request.url), request.url.startswith("https:")
        port = port_of(request.url)
        if port is None:
            port = line.settings.https_port if secure else line.settings.http_port
        if line.opt_out.has_host(host):
            return Reason.OPTED_OUT
        if port not in self._ports:
            return Reason.OUTSIDE_NETWORKS
        if self._seconds_left <= 0 or self._bytes_left <= 0:
            return Reason.TIMEOUT
        addresses = await self._addresses(host)
        if isinstance(addresses, Reason):
            return addresses
        if any(map(line.opt_out.has_address, addresses)):
            return Reason.OPTED_OUT
        failure = None
        for address in [address for address in addresses if line.may_dial(address)][:MAX_ADDRESSES_TRIED]:
            if (reason := self._dead.get((address, port))) is None:
                exchange = await self._ask(request, address, port)
                if exchange.stale:
                    exchange = await self._ask(request, address, port)
                if exchange.result is Reason.TIMEOUT and not self.answered:
                    self._dead[address, port] = Reason.TIMEOUT  # A silent server is not asked under its other name.
                if exchange.connected or isinstance(exchange.result, Response):
                    self._hosts[host] = (address, *(other for other in addresses if other != address))
                    return exchange.result
                reason = exchange.result
                if reason in (Reason.REFUSED, Reason.TIMEOUT):  # Unlike a failed handshake, these hold for any name.
                    self._dead[address, port] = reason
                    if port == line.settings.https_port:
                        line.without_https.add(address)
            if failure in (None, Reason.REFUSED):
                failure = Reason.BLOCKED if reason is Reason.REFUSED and address in line.answered else reason
        return failure or Reason.OUTSIDE_NETWORKS

    async def _addresses(self, host: str) -> tuple[str, ...] | Reason:
        if host not in self._hosts:
            literal = ":" in host or host.replace(".", "").isdecimal()
            self._hosts[host] = (canonical(host),) if literal else await self._line.resolver.addresses(host)
        return self._hosts[host]

    async def _ask(self, request: Request, address: str, port: int) -> Exchange:
        line = self._line
        headers = {**self._headers, **dict(request.headers)}
        if cookies := self._cookies.header(request.url):
            headers["Cookie"] = cookies
        if (ticket := await line.throttle.acquire(address)) is None:
            return Exchange(Reason.RATE_LIMITED)
        rest, hold, asked = line.pace(address).delay, 0.0, 0.0
        started, clock = datetime.now(UTC), time.monotonic()
        try:
            # The wait at the gate can be long, and the file may have changed meanwhile.
            if line.opt_out.has_host(host_of(request.url)) or line.opt_out.has_address(address):
                return Exchange(Reason.OPTED_OUT)
            if line.sign:  # After the wait, which may outlast a signature.
                headers |= line.sign(request.url)
            exchange = await self._client.get(request.url, address, port, headers)
            result = exchange.result
            if isinstance(result, Response):
                asked = retry_after(result, started.timestamp())
                hold = line.slowdowns.hold(address, result.status, asked)
            rest += line.slowdowns.extra_delay(address) + SETTLING_SECONDS * exchange.abandoned
            self._note(request, address, result, started, time.monotonic() - clock)
        except asyncio.CancelledError:
            rest += SETTLING_SECONDS
            self._log(request, address, "cancelled", 0, started, time.monotonic() - clock)
            raise
        finally:
            await line.throttle.release(address, ticket, rest, hold)
        if isinstance(result, Response):
            if line.on_response:
                line.on_response(Request(request.url, exchange.sent_headers), result)
            if asked > MAX_WAIT and result.status >= 400:
                return Exchange(Reason.RETRY_AFTER)
        return exchange

    def _note(self, request: Request, address: str, result: Response | Reason, start: datetime, took: float) -> None:
        counters = self._line.counters
        self._seconds_left -= took
        if isinstance(result, Reason):
            counters[f"fetch_{result}"] += 1
            self._log(request, address, result, 0, start, took)
            return
        self.answered = True
        self._line.answered.add(address)
        if result.certificate:
            self._line.without_https.discard(address)
        self._bytes_left -= len(result.body)
        counters["requests"] += 1
        counters["bytes"] += len(result.body)
        counters[f"http_{result.status}"] += 1
        for name, value in result.headers:
            if name == "set-cookie":
                self._cookies.keep(request.url, value)
        self._log(request, address, str(result.status), len(result.body), start, took)

    def _log(self, request: Request, address: str, outcome: str, size: int, start: datetime, took: float) -> None:
        if self._line.log:
            self._line.log.write(
                LoggedRequest(start, address, self._domain, request.url, outcome, size, round(took, 3))
            )

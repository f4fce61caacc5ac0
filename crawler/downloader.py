"""The live web for one visit: every request is checked, passes the throttle, and is logged."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from crawler.core.countries import Country
from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason
from crawler.core.urls import host_of, origin_of, port_of
from crawler.core.web import Request, Response
from crawler.dns import Resolution
from crawler.http.client import Exchange, HttpClient, MemoryLimit
from crawler.http.cookies import Cookies
from crawler.politeness.feedback import feedback_of
from crawler.politeness.networks import WEB_PORTS, canonical
from crawler.politeness.optout import OptOut
from crawler.politeness.requestlog import LoggedRequest, RequestLog
from crawler.politeness.slots import MAX_WAIT, AddressSignal, Feedback, Slot, SlotRequest, Throttle

MAX_ADDRESSES_TRIED = 3
TIME_OUTS_A_VISIT = 6  # A ten-page visit may spend this many times `timeout` on requests. Waiting does not count.
BYTES_A_PAGE = 3 << 20  # On average, with its redirects and scripts.


class NameService(Protocol):
    """The resolver, which may be in another process."""

    async def addresses(self, host: str) -> tuple[str, ...] | Reason: ...

    async def query(self, host: str, kind: str) -> tuple[str, ...] | Reason: ...


class BlockLifted(Exception):
    """The host was blocking us when its robots.txt was refused, so the visit must start again and read that."""


@dataclass
class DownloadContext:
    """What the visits of one process share."""

    settings: CrawlSettings
    headers: dict[str, str]
    resolver: NameService
    throttle: Throttle
    memory: MemoryLimit
    may_dial: Callable[[str], bool]
    opt_out: OptOut
    log: RequestLog | None
    on_response: Callable[[Request, Response], None] | None
    counters: Counter[str]
    sign: Callable[[str], dict[str, str]] | None = None  # From a URL to its signature headers.


class Downloader:
    def __init__(
        self, context: DownloadContext, domain: str, country: Country, max_pages: int, own_port: int | None = None
    ) -> None:
        """`own_port` is one that the user named, and is allowed beside the web ports."""
        self._context, self._domain = context, domain
        self._headers = {**context.headers, "Accept-Language": country.accept_language}
        self._ports = WEB_PORTS | {context.settings.http_port, context.settings.https_port, own_port}
        self._client = HttpClient(context.settings.timeout, context.memory)
        self._cookies = Cookies()
        self._hosts: dict[str, tuple[str, ...] | Reason] = {}
        self._failed: dict[tuple[str, int], Reason] = {}
        self._served_by: str | None = None  # The last address that answered. The visit stays with it.
        self._without_robots: set[str] = set()  # Origins that refused their robots.txt.
        self._seconds_left = context.settings.timeout * TIME_OUTS_A_VISIT * max(10, max_pages) / 10
        self._bytes_left = BYTES_A_PAGE * max(10, max_pages)

    @property
    def answered(self) -> bool:
        return self._served_by is not None

    def close(self) -> None:
        self._client.close()

    def know(self, resolution: Resolution) -> None:
        missing = resolution.doubt or Reason.NO_ADDRESS
        self._hosts[self._domain] = resolution.apex or missing
        self._hosts[f"www.{self._domain}"] = resolution.www or missing

    async def fetch(self, request: Request) -> Response | Reason:
        context, host, secure = self._context, host_of(request.url), request.url.startswith("https:")
        port = port_of(request.url)
        if port is None:
            port = context.settings.https_port if secure else context.settings.http_port
        if context.opt_out.has_host(host):
            return Reason.OPTED_OUT
        if port not in self._ports:
            return Reason.OUTSIDE_NETWORKS
        if self._seconds_left <= 0 or self._bytes_left <= 0:
            return Reason.TIMEOUT
        addresses = await self._addresses(host)
        if isinstance(addresses, Reason):
            return addresses
        if any(map(context.opt_out.has_address, addresses)):
            return Reason.OPTED_OUT
        return await self._fetch_from(tuple(filter(context.may_dial, addresses)), request, host, port)

    async def _fetch_from(
        self, addresses: tuple[str, ...], request: Request, host: str, port: int
    ) -> Response | Reason:
        failures = {address: self._failed[address, port] for address in addresses if (address, port) in self._failed}
        while len(failures) < min(len(addresses), MAX_ADDRESSES_TRIED):
            untried = tuple(address for address in addresses if address not in failures)
            wanted = (self._served_by,) if self._served_by in untried else untried
            slot = await self._context.throttle.acquire(SlotRequest(self._domain, host, wanted, port))
            if isinstance(slot, Reason):
                if slot in (Reason.OPTED_OUT, Reason.RATE_LIMITED, Reason.RETRY_AFTER):
                    return slot
                failures |= dict.fromkeys(wanted, slot)
                continue
            exchange = await self._ask(request, slot, port)
            if exchange is None or exchange.stale:
                continue
            result, is_silent = exchange.result, exchange.result is Reason.TIMEOUT and not self.answered
            if isinstance(result, Response) or (exchange.connected and not is_silent):
                return result
            failures[slot.address] = Reason.BLOCKED if result is Reason.REFUSED and slot.has_answered else result
            if result in (Reason.REFUSED, Reason.TIMEOUT):  # Unlike a failed handshake, these hold for `www.` too.
                self._failed[slot.address, port] = failures[slot.address]
        # A refusal means "no site" only where every address gives it.
        return min(failures.values(), key=lambda reason: reason is Reason.REFUSED, default=Reason.OUTSIDE_NETWORKS)

    async def _addresses(self, host: str) -> tuple[str, ...] | Reason:
        if host not in self._hosts:
            literal = ":" in host or host.replace(".", "").isdecimal()
            self._hosts[host] = (canonical(host),) if literal else await self._context.resolver.addresses(host)
        return self._hosts[host]

    async def _ask(self, request: Request, slot: Slot, port: int) -> Exchange | None:
        """Make the request, and release its slot. None means that the host paused us, so it is to be made again."""
        context = self._context
        try:
            exchange = await self._send(request, slot.address, port)
        except BaseException:
            context.throttle.release(slot, Feedback(abandoned=True))
            raise
        feedback = feedback_of(request.url, exchange, time.time())
        if feedback.signal < AddressSignal.REFUSAL:
            context.throttle.release(slot, feedback)
        elif await context.throttle.release_refused(slot, feedback):
            if origin_of(request.url) in self._without_robots:
                self._without_robots.clear()
                raise BlockLifted
            return None
        if isinstance(result := exchange.result, Response):
            if feedback.retry_after > MAX_WAIT and result.status >= 400:
                return Exchange(Reason.RETRY_AFTER)
            if request.url.endswith("/robots.txt") and result.status not in (200, 301, 302, 404):
                self._without_robots.add(origin_of(request.url))
        return exchange

    async def _send(self, request: Request, address: str, port: int) -> Exchange:
        context = self._context
        # The wait for a slot can be long, and the file may have changed meanwhile.
        if context.opt_out.has_host(host_of(request.url)) or context.opt_out.has_address(address):
            return Exchange(Reason.OPTED_OUT)
        headers = {**self._headers, **dict(request.headers)}
        if cookies := self._cookies.header(request.url):
            headers["Cookie"] = cookies
        if context.sign:  # After the wait, which may outlast a signature.
            headers |= context.sign(request.url)
        started, clock = time.time(), time.monotonic()
        try:
            exchange = await self._client.get(request.url, address, port, headers)
        except asyncio.CancelledError:
            self._log(request, address, "cancelled", 0, started, time.monotonic() - clock)
            raise
        took, result = time.monotonic() - clock, exchange.result
        self._seconds_left -= took - self._client.waited
        if isinstance(result, Reason):
            context.counters[f"fetch_{result}"] += 1
            self._log(request, address, result, 0, started, took)
            return exchange
        self._note(result, address)
        self._log(request, address, str(result.status), len(result.body), started, took)
        if context.on_response:
            context.on_response(Request(request.url, exchange.sent_headers), result)
        return exchange

    def _note(self, response: Response, address: str) -> None:
        counters = self._context.counters
        self._served_by = address
        self._bytes_left -= len(response.body)
        counters["requests"] += 1
        counters["bytes"] += len(response.body)
        counters[f"http_{response.status}"] += 1
        for name, value in response.headers:
            if name == "set-cookie":
                self._cookies.keep(response.url, value)

    def _log(self, request: Request, address: str, outcome: str, size: int, start: float, took: float) -> None:
        if self._context.log:
            when = datetime.fromtimestamp(start, UTC)
            self._context.log.write(
                LoggedRequest(when, address, self._domain, request.url, outcome, size, round(took, 3))
            )

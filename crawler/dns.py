"""Names to addresses, at a capped rate, with "no such name" kept apart from "could not tell"."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings
from crawler.core.status import Reason, Status
from crawler.politeness.networks import canonical

MAX_QUERIES_AT_ONCE = 100  # More overflow a resolver's socket, and then look like time-outs.
SLOW_QUERY_SECONDS = 1.0  # After this a query gives up its place, so that dead zones do not stall the rest.
MAX_QUERY_SECONDS = 8.0
MAX_ADDRESSES = 8
BURST_SECONDS = 0.02  # The queries due within this time leave together, since each waking costs more than a query.
# c-ares keeps every answer for up to an hour, and that cannot be turned off from Python: its channel is replaced.
QUERIES_A_CHANNEL = 5000
_TYPES = {"A": 1, "NS": 2, "AAAA": 28}
_FAILURES = {1: Reason.NO_ADDRESS, 4: Reason.NO_SUCH_NAME, 8: Reason.NO_SUCH_NAME, 12: Reason.DNS_TIMEOUT}


class Resolution(Struct, frozen=True, omit_defaults=True, gc=False):
    """Addresses are in the order of dialling."""

    apex: tuple[str, ...] = ()
    www: tuple[str, ...] = ()
    name_servers: tuple[str, ...] = ()
    reason: Reason | None = None  # Why there is nothing to visit.
    doubt: Reason | None = None  # One of the two names has addresses, and the query for the other failed so.

    @property
    def addresses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.apex + self.www))

    @property
    def address(self) -> str | None:
        """The one that a visit dials first."""
        return None if self.reason else next(iter(self.apex + self.www), None)


class Resolver:
    def __init__(self, settings: CrawlSettings, may_dial: Callable[[str], bool], counters: Counter[str]) -> None:
        self._settings, self._may_dial, self._counters = settings, may_dial, counters
        self._slots = asyncio.Semaphore(MAX_QUERIES_AT_ONCE)
        self._next_query = 0.0
        self._channel = self._new_channel()
        self._asked = 0
        self._retired: list[tuple[float, Any]] = []

    async def close(self) -> None:
        for _, channel in self._retired:
            await channel.close()
        await self._channel.close()

    async def resolve(self, domain: str) -> Resolution:
        apex, www = await asyncio.gather(self.addresses(domain), self.addresses(f"www.{domain}"))
        failures = [found for found in (apex, www) if isinstance(found, Reason)]
        doubt = next((failure for failure in failures if failure.status is Status.UNSEEN), None)
        if len(failures) == 2 and (doubt or apex is Reason.NO_SUCH_NAME):
            return Resolution(reason=doubt or Reason.NO_SUCH_NAME)
        servers = await self.query(domain, "NS")
        name_servers = () if isinstance(servers, Reason) else servers
        if len(failures) == 2:
            return Resolution(name_servers=name_servers, reason=Reason.NO_ADDRESS)
        apex, www = (() if isinstance(found, Reason) else found for found in (apex, www))
        reason = None if any(map(self._may_dial, apex + www)) else doubt or Reason.OUTSIDE_NETWORKS
        return Resolution(apex, www, name_servers, reason, doubt)

    async def addresses(self, host: str) -> tuple[str, ...] | Reason:
        """IPv6 addresses are asked for only where no IPv4 address will do."""
        found = await self.query(host, "A")
        if isinstance(found, Reason):
            if found is not Reason.NO_ADDRESS:
                return found
            found = await self.query(host, "AAAA")
        elif not any(map(self._may_dial, found)):
            more = await self.query(host, "AAAA")
            found += () if isinstance(more, Reason) else more
        if isinstance(found, Reason):
            return found
        return tuple(sorted(found, key=lambda address: not self._may_dial(address)))[:MAX_ADDRESSES]

    async def query(self, host: str, kind: str) -> tuple[str, ...] | Reason:
        """The records of one kind, sorted, since resolvers shuffle them."""
        from aiodns.error import DNSError

        try:
            async with self._slots:
                await self._keep_rate()
                await self._renew_channel()
                self._counters["dns_queries"] += 1
                limit = min(MAX_QUERY_SECONDS, self._settings.timeout)
                answer = self._channel.query_dns(host, kind)
                answer.add_done_callback(_retrieve)
                await asyncio.wait([answer], timeout=min(limit, SLOW_QUERY_SECONDS))
            result = answer.result() if answer.done() else await asyncio.wait_for(answer, limit - SLOW_QUERY_SECONDS)
        except TimeoutError:
            return Reason.DNS_TIMEOUT
        except DNSError as error:
            return _FAILURES.get(error.args[0], Reason.DNS_FAILURE)
        except ValueError:  # A link's host can be one that DNS cannot spell.
            return Reason.NO_SUCH_NAME
        records = [record.data for record in result.answer if record.type == _TYPES[kind]]
        values = {data.nsdname.lower().rstrip(".") if kind == "NS" else canonical(data.addr) for data in records}
        return tuple(sorted(values)) or Reason.NO_ADDRESS

    async def _keep_rate(self) -> None:
        now = time.monotonic()
        turn = max(now, self._next_query)
        self._next_query = turn + 1 / self._settings.dns_rate
        if (wait := turn - turn % BURST_SECONDS - now) > 0:
            await asyncio.sleep(wait)

    def _new_channel(self) -> Any:
        import aiodns
        import pycares

        server = self._settings.nameserver
        try:
            # c-ares learns to wait as little as 250 ms and doubles that at each try, so a slow zone needs many.
            # The first flag keeps it from spending them all on a SERVFAIL.
            flags = pycares.ARES_FLAG_NOCHECKRESP | pycares.ARES_FLAG_EDNS | pycares.ARES_FLAG_STAYOPEN
            return aiodns.DNSResolver([server] if server else None, timeout=2.0, tries=6, flags=flags)
        except (pycares.AresError, ValueError) as error:
            raise InputError(f"name server {server!r}: give an address, or ADDRESS:PORT") from error

    async def _renew_channel(self) -> None:
        self._asked += 1
        if self._asked % QUERIES_A_CHANNEL:
            return
        now = time.monotonic()
        self._retired.append((now + MAX_QUERY_SECONDS + 1, self._channel))
        self._channel = self._new_channel()
        while self._retired[0][0] < now:
            await self._retired.pop(0)[1].close()


def _retrieve(answer: "asyncio.Future[Any]") -> None:
    """An answer that nobody waits for any more is not an error to be logged."""
    if not answer.cancelled():
        answer.exception()

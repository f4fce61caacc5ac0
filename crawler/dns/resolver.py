"""Look up a name, keeping "no such name" apart from "could not tell"."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct

from crawler.core.settings import CrawlSettings
from crawler.core.status import DNS_FAULTS, Reason
from crawler.dns.client import Answer, DnsClient
from crawler.dns.facts import NOTHING, DnsFacts, dmarc_policy, has_mail, has_spf
from crawler.dns.messages import RecordType
from crawler.dns.pacer import Priority

T = TypeVar("T")

MAX_ADDRESSES = 8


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
        self._client, self._may_dial = DnsClient(settings, counters), may_dial

    async def close(self) -> None:
        await self._client.close()

    async def resolve(self, domain: str) -> Resolution:
        """The addresses of the name and of `www.`, and its name servers.

        A silent zone gets three packets. `www.` is asked at the same time as the name, since a query that comes later
        meets the resolver's back-off, and waits there several times as long.
        """
        apex, www = await asyncio.gather(
            self._addresses(domain, Priority.NEW), self._addresses(f"www.{domain}", Priority.NEW, retransmit=False)
        )
        if www is Reason.DNS_TIMEOUT and apex is not Reason.DNS_TIMEOUT:
            www = await self._addresses(f"www.{domain}", Priority.FOLLOW_UP)
        failures = [found for found in (apex, www) if isinstance(found, Reason)]
        doubt = next((failure for failure in failures if failure in DNS_FAULTS), None)
        if len(failures) == 2 and (doubt or apex is Reason.NO_SUCH_NAME):
            return Resolution(reason=doubt or Reason.NO_SUCH_NAME)
        name_servers = _records(await self._client.ask(domain, RecordType.NS, Priority.FOLLOW_UP))
        if len(failures) == 2:
            return Resolution(name_servers=name_servers, reason=Reason.NO_ADDRESS)
        apex, www = _records(apex), _records(www)
        reason = None if any(map(self._may_dial, apex + www)) else doubt or Reason.OUTSIDE_NETWORKS
        return Resolution(apex, www, name_servers, reason, doubt)

    async def addresses(self, host: str) -> Answer:
        """For a visit under way. IPv6 addresses are asked for only where no IPv4 address will do."""
        return await self._addresses(host, Priority.URGENT)

    async def query(self, host: str, kind: str) -> Answer:
        """The records of one type, such as AAAA, for a visit under way."""
        return await self._client.ask(host, RecordType[kind], Priority.URGENT)

    async def facts(self, domain: str, resolution: Resolution) -> DnsFacts:
        """Ask for the mail, DNSSEC and IPv6 records of a name that was just resolved."""
        if resolution.reason is Reason.NO_SUCH_NAME:
            return NOTHING
        if resolution.reason in (Reason.OPTED_OUT, Reason.DNS_TIMEOUT):
            return DnsFacts()
        if resolution.reason is Reason.DNS_FAILURE:  # The parent zone answers for DS, even if the name's own does not.
            return DnsFacts(dnssec=await self._fact(domain, RecordType.DS, bool))
        facts = await asyncio.gather(
            self._fact(domain, RecordType.MX, has_mail),
            self._fact(domain, RecordType.TXT, has_spf),
            self._fact(f"_dmarc.{domain}", RecordType.TXT, dmarc_policy),
            self._fact(domain, RecordType.DS, bool),
            self._has_ipv6(domain, resolution),
        )
        return DnsFacts(*facts)

    async def _addresses(self, host: str, priority: Priority, *, retransmit: bool = True) -> Answer:
        found = await self._client.ask(host, RecordType.A, priority, retransmit=retransmit)
        priority = min(priority, Priority.FOLLOW_UP)
        if found is Reason.NO_ADDRESS:
            found = await self._client.ask(host, RecordType.AAAA, priority)
        elif not isinstance(found, Reason) and not any(map(self._may_dial, found)):
            found += _records(await self._client.ask(host, RecordType.AAAA, priority))
        if isinstance(found, Reason) or len(found) == 1:
            return found
        return tuple(sorted(found, key=lambda address: not self._may_dial(address)))[:MAX_ADDRESSES]

    async def _fact(self, host: str, kind: RecordType, read: Callable[[Sequence[str]], T]) -> T | None:
        answer = await self._client.ask(host, kind, Priority.FOLLOW_UP)
        return None if answer in DNS_FAULTS else read(_records(answer))

    async def _has_ipv6(self, domain: str, resolution: Resolution) -> bool | None:
        """Whether the name or `www.` has an IPv6 address. One with no IPv4 address has been asked already."""
        if _has_ipv6(resolution.addresses):
            return True
        failed = resolution.doubt is not None
        for host, addresses in ((domain, resolution.apex), (f"www.{domain}", resolution.www)):
            if addresses:
                if found := await self._fact(host, RecordType.AAAA, _has_ipv6):
                    return True
                failed |= found is None
        return None if failed else False


def _records(answer: Answer) -> tuple[str, ...]:
    return () if isinstance(answer, Reason) else answer


def _has_ipv6(addresses: Sequence[str]) -> bool:
    return any(":" in address for address in addresses)

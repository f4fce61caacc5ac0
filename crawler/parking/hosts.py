"""Parking signals outside the page: the URL that a name forwards to, its name servers and its addresses."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path

from crawler.core.dictionaries import find
from crawler.core.errors import InputError
from crawler.core.site import Page
from crawler.core.status import Reason, Status
from crawler.core.textfile import read_entries
from crawler.core.urls import bare_host, same_site

UNSEEN_REASONS = (Reason.BOT_WALL, Reason.ERROR_PAGE, Reason.NEEDS_JAVASCRIPT)
SIGNAL_REASONS = (*(reason for reason in Reason if reason.status is Status.PARKED), *UNSEEN_REASONS)
_THIN_PAGE_WORDS = 60
# A parking service is told which name to show, or serves it from a numbered host such as ww25.
_PARKING_URL = re.compile(r"[?&](?:dn|domain|domain_?name|domena)=[\w-]{1,63}\.[\w.-]{2,}|^https?://ww\d\d\.", re.I)


def read_signal_entries(
    pattern: str, dictionaries: Path | None, reasons: tuple[Reason, ...] = SIGNAL_REASONS
) -> Iterator[tuple[str, Reason, str]]:
    """Each entry in files of `[reason]` sections, with its reason and its place for an error message."""
    sections = {reason.value: reason for reason in reasons}
    for path in find(f"parking/{pattern}", dictionaries):
        reason = None
        for number, entry in read_entries(path):
            place = f"{path}, line {number}"
            if entry.startswith("[") and entry.endswith("]"):
                if (reason := sections.get(entry[1:-1].strip().lower())) is None:
                    raise InputError(f"{place}: {entry} is not one of {', '.join(sections)}")
            elif reason is None:
                raise InputError(f"{place}: a section such as [for-sale] must come first")
            else:
                yield entry, reason, place


def _suffixes(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]


class HostSignals:
    def __init__(self, dictionaries: Path | None = None) -> None:
        self._targets: dict[str, list[tuple[str, Reason]]] = {}
        for entry, reason, place in read_signal_entries("targets.txt", dictionaries):
            host, slash, path = entry.lower().rpartition("://")[2].removeprefix("www.").partition("/")
            if " " in entry or not (host or path):
                raise InputError(f"{place}: {entry!r} is not a host, a host with a path, or a path")
            self._targets.setdefault(host, []).append((slash + path, reason))
        self._name_servers: dict[str, Reason] = {}
        self._networks: list[tuple[IPv4Network | IPv6Network, Reason]] = []
        for entry, reason, place in read_signal_entries("hosting.txt", dictionaries):
            if entry.rstrip(".")[-1:].isalpha() and not {":", "/", " "} & set(entry):
                self._name_servers[entry.lower().strip(".")] = reason
                continue
            try:
                self._networks.append((ip_network(entry, strict=False), reason))
            except ValueError:
                raise InputError(f"{place}: {entry!r} is neither a name server nor a network") from None

    def by_target(self, url: str) -> Reason | None:
        """The reason for a name that forwards to this URL, or None. Not for a domain's own URLs: sedo.com is a site."""
        path = "/" + url.partition("//")[2].partition("/")[2].lower()
        for host in (*_suffixes(bare_host(url)), ""):
            for start, reason in self._targets.get(host, ()):
                if path.startswith(start):
                    return reason
        return Reason.PLACEHOLDER if _PARKING_URL.search(url) else None

    def by_hosting(self, page: Page, name_servers: Iterable[str], addresses: Iterable[str]) -> Reason | None:
        """The reason for an almost empty page on a parking service's servers, which also serve some working sites."""
        if page.not_a_site in (Reason.BOT_WALL, Reason.ERROR_PAGE) or page.words > _THIN_PAGE_WORDS:
            return None
        if page.facts.vat_number or page.facts.postcode or page.frames:
            return None
        host = bare_host(page.url)
        inner = {link.url for link in page.links if "?" not in link.url and same_site(bare_host(link.url), host)}
        if len(inner - {page.url}) > 1:
            return None
        for server in name_servers:
            for suffix in _suffixes(server.lower().rstrip(".")):
                if suffix in self._name_servers:
                    return self._name_servers[suffix]
        for address in map(ip_address, addresses):
            for network, reason in self._networks:
                if address in network:
                    return reason
        return None

"""The domains and networks whose owners asked to be left alone."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from ipaddress import ip_address, ip_network, summarize_address_range
from pathlib import Path

from crawler.names import normalise
from crawler.settings import Network
from dictionaries.errors import InputError
from dictionaries.textfile import read_entries

RELOAD_SECONDS = 5.0
_ADDRESSES = re.compile(r"[\d./-]+|[\da-f]*:[\da-f.]*:[\da-f:./-]*", re.IGNORECASE)
_HEADINGS = frozenset({"domain", "domains", "dominio", "domini", "name", "network", "networks", "rete", "entry"})
_log = logging.getLogger(__name__)


class OptOut:
    """Reads the file again whenever it changes. A bad line stops a night from starting, but never a running one."""

    def __init__(self, path: Path | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._path, self._clock = path, clock
        self._domains: set[str] = set()
        self._networks: set[tuple[int, int, int]] = set()  # Version, host bits, and the bits above those.
        self._sizes: set[tuple[int, int]] = set()
        self._checked, self._stamp = clock(), self._read_stamp()
        if fault := self._load():
            raise InputError(fault)

    def has_host(self, host: str) -> bool:
        self._refresh()
        while host and self._domains:
            if host in self._domains:
                return True
            host = host.partition(".")[2]
        return False

    def has_address(self, address: str) -> bool:
        self._refresh()
        if not self._networks:
            return False
        ip = ip_address(address)
        sizes = (bits for version, bits in self._sizes if version == ip.version)
        return any((ip.version, bits, int(ip) >> bits) in self._networks for bits in sizes)

    def _read_stamp(self) -> tuple[int, int, int] | None:
        try:
            stat = self._path and self._path.stat()
        except OSError:
            return None
        return (stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat else None

    def _refresh(self) -> None:
        if self._path is None or self._clock() - self._checked < RELOAD_SECONDS:
            return
        self._checked = self._clock()
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp = stamp
            if fault := self._load():
                _log.warning("%s. Every earlier opt-out stays in force", fault)

    def _load(self) -> str | None:
        """The first fault, if any. A file with a fault, or caught empty while it is saved, only ever adds."""
        if self._path is None:
            return None
        domains: set[str] = set()
        networks: set[tuple[int, int, int]] = set()
        fault = None
        try:
            for number, line in read_entries(self._path):
                try:
                    for entry in _entries(line):
                        if isinstance(entry, str):
                            domains.add(entry)
                        else:
                            bits = entry.max_prefixlen - entry.prefixlen
                            networks.add((entry.version, bits, int(entry.network_address) >> bits))
                except (InputError, ValueError, TypeError) as error:
                    fault = fault or f"{self._path}, line {number}: {error}"
        except (InputError, OSError) as error:
            fault = str(error)
        if fault or (self._stamp and self._stamp[1] == 0):
            domains, networks = domains | self._domains, networks | self._networks
        self._domains, self._networks, self._sizes = domains, networks, {network[:2] for network in networks}
        return fault


def _entries(line: str) -> Iterator[str | Network]:
    """A line's first field must be an entry. Later ones, such as a date or a note, count only if they are."""
    fields = [field for part in re.split(r"[,;\t]", line) if (field := part.strip(" \"'\xa0"))]
    if not fields or fields[0].startswith(("#", "sep=")) or fields[0].lower() in _HEADINGS:
        return
    for place, field in enumerate(fields):
        try:
            yield from _entry(field.replace(" - ", "-"))
        except (InputError, ValueError, TypeError):
            if place == 0:
                raise


def _entry(text: str) -> Iterator[str | Network]:
    if not _ADDRESSES.fullmatch(text):
        host = normalise(text.removeprefix("*").removeprefix("."))
        yield host.removeprefix("www.") if host.count(".") > 1 else host
    elif "-" in text:
        first, _, last = text.partition("-")
        yield from summarize_address_range(ip_address(first), ip_address(last))
    else:
        yield ip_network(text, strict=False)

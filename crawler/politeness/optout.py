"""The domains and networks whose owners asked to be left alone."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network, summarize_address_range
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.names import normalise
from crawler.core.settings import Network
from crawler.core.textfile import read_entries

RELOAD_SECONDS = 5.0
_ADDRESSES = re.compile(r"[\d./-]+|[\da-f]*:[\da-f.]*:[\da-f:./-]*", re.IGNORECASE)
_HEADING = re.compile(
    r"domains?|(?:domain )?name|host|networks?|ip|cidr|entry|(?:nome a )?dominio|domini|ret[ei]", re.I
)
_TITLE_ROWS = 10  # The heading is looked for in these.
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

    def entries(self) -> list[str]:
        """All that is in force, each as a line of a file."""
        self._refresh()
        networks = (
            IPv4Network((top << bits, 32 - bits)) if version == 4 else IPv6Network((top << bits, 128 - bits))
            for version, bits, top in self._networks
        )
        return sorted({*self._domains, *map(str, networks)})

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
        """Read the file, and return its first fault. A faulty or empty file adds entries, and removes none."""
        if self._path is None:
            return None
        domains: set[str] = set()
        networks: set[tuple[int, int, int]] = set()
        fault = None
        try:
            for entry in _read(self._path):
                if isinstance(entry, InputError):
                    fault = fault or str(entry)
                elif isinstance(entry, str):
                    domains.add(entry)
                else:
                    bits = entry.max_prefixlen - entry.prefixlen
                    networks.add((entry.version, bits, int(entry.network_address) >> bits))
        except (InputError, OSError) as error:
            fault = str(error)
        if fault or (self._stamp and self._stamp[1] == 0):
            domains, networks = domains | self._domains, networks | self._networks
        self._domains, self._networks, self._sizes = domains, networks, {network[:2] for network in networks}
        return fault


def _read(path: Path) -> Iterator[str | Network | InputError]:
    """A line's first field must be an entry, or any field if a heading says so. Dates and notes are passed over."""
    rows = [(number, fields) for number, line in read_entries(path) if (fields := _fields(line))]
    top = next((at for at, (_, fields) in enumerate(rows[:_TITLE_ROWS]) if _is_heading(fields)), -1)
    in_any_field = top >= 0 and not _is_heading(rows[top][1][:1])
    for at, (number, fields) in enumerate(rows):
        is_title = at < top and not any("." in field or ":" in field for field in fields)
        if is_title or _is_heading(fields if at == top else fields[:1]):
            continue
        faults = {}
        for place, field in enumerate(fields):
            try:
                yield from _entry(field.replace(" - ", "-"))
            except (InputError, ValueError, TypeError) as error:
                faults[place] = error
        if len(faults) == len(fields) or (0 in faults and not in_any_field):
            cause = "no field is a domain or a network" if in_any_field else faults[0]
            yield InputError(f"{path}, line {number}: {cause}")


def _fields(line: str) -> list[str]:
    fields = [field for part in re.split(r"[,;\t|]", line) if (field := part.strip(" \"'\xa0"))]
    return [] if fields and fields[0].startswith(("#", "sep=")) else fields


def _is_heading(fields: list[str]) -> bool:
    return any(map(_HEADING.fullmatch, fields))


def _entry(text: str) -> Iterator[str | Network]:
    if not _ADDRESSES.fullmatch(text):
        host = normalise(text.removeprefix("*").removeprefix("."))
        yield host.removeprefix("www.") if host.count(".") > 1 else host
    elif "-" in text:
        first, _, last = text.partition("-")
        yield from summarize_address_range(ip_address(first), ip_address(last))
    else:
        yield ip_network(text, strict=False)

"""The domains and networks whose owners asked to be left alone."""

import csv
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network, summarize_address_range
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.names import normalise
from crawler.core.settings import Network
from crawler.core.textfile import read_lines

RELOAD_SECONDS = 5.0
_ADDRESSES = re.compile(r"[\d./-]+|[\da-f]*:[\da-f.]*:[\da-f:./-]*", re.IGNORECASE)
_MAIN = re.compile(r"domains?(?:[ _-]?names?)?|(?:nom[ei] (?:a )?)?dominio?|networks?|cidr|ret[ei]|entry", re.I)
_OTHER = re.compile(r"name|host(?:name)?|(?:web)?site|sito(?: web)?|url|ip(?: address)?", re.I)
_SEPARATORS, _PADDING = "\t;|,", " \"'\xa0"
_QUOTED, _COMMENT = re.compile(r'"[^"]*"'), re.compile(r"(?:^|[ \t])#.*")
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
    """The entries of the columns that a heading names, or else of the first. Other columns opt nobody out."""
    lines = [(number, line) for number, text in read_lines(path) if (line := _without_comment(text))]
    top = next((at for at, (_, line) in enumerate(lines[:_TITLE_ROWS]) if _is_header(_cells(line))), -1)
    header = lines[top][1] if top >= 0 else ""
    separator = next((one for one in _SEPARATORS if one in _QUOTED.sub("", header)), None)
    headings, warned = _cells(header, separator), False
    for at, (number, line) in enumerate(lines):
        cells = _cells(line, separator)
        if _is_header(cells) or (at < top and not any("." in cell or ":" in cell for cell in cells)):
            continue
        if separator is not None and at > top and len(cells) > 1:
            entries, ignored = _entry_cells(headings, cells), []
        else:
            fields = list(filter(None, _cells(line)))
            entries, ignored = fields[:1], fields[1:]
        if not entries:
            yield InputError(f"{path}, line {number}: it has no domain or network")
        for text in entries:
            try:
                yield from _entry(text.replace(" - ", "-"))
            except (InputError, ValueError, TypeError) as error:
                yield InputError(f"{path}, line {number}: {error}")
        if not warned and any(map(_is_entry, ignored)):
            _log.warning("%s, line %d: only the first field of a line opts out; give each entry a line", path, number)
            warned = True


def _without_comment(text: str) -> str:
    """Empty for a line with nothing to read. Leading tabs stay, since they stand for empty cells."""
    line = _COMMENT.sub("", text.strip("\ufeff\x1a")).rstrip()
    first = line.lstrip(_SEPARATORS + _PADDING)
    return "" if not first or first.startswith(("#", "sep=")) else line


def _cells(line: str, separator: str | None = None) -> list[str]:
    """Split at this separator as CSV does, or else at any."""
    cells = re.split(f"[{_SEPARATORS}]", line)
    if separator:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip(_PADDING) for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return any(_MAIN.fullmatch(cell) or _OTHER.fullmatch(cell) for cell in cells) and not any(map(_is_entry, cells))


def _entry_cells(headings: list[str], cells: list[str]) -> list[str]:
    """A column such as `name` or `ip` may describe the requester or the host, so it is used only as a last resort."""
    filled = [(heading, cell) for heading, cell in zip(headings, cells, strict=False) if cell]
    chosen = [cell for heading, cell in filled if _MAIN.fullmatch(heading)]
    if not chosen:
        others = [cell for heading, cell in filled if _OTHER.fullmatch(heading)]
        chosen = ([cell for cell in others if _is_entry(cell)] or others)[:1]
    return [entry for cell in chosen for entry in _cells(cell) if entry]


def _is_entry(text: str) -> bool:
    try:
        return bool(list(_entry(text)))
    except (InputError, ValueError, TypeError):
        return False


def _entry(text: str) -> Iterator[str | Network]:
    if not _ADDRESSES.fullmatch(text):
        host = normalise(text.removeprefix("*").removeprefix("."))
        yield host.removeprefix("www.") if host.count(".") > 1 else host
    elif "-" in text:
        first, _, last = text.partition("-")
        yield from summarize_address_range(ip_address(first), ip_address(last))
    else:
        yield ip_network(text, strict=False)

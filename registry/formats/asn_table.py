"""Read a table of address ranges with their networks: iptoasn's TSV, or a MaxMind database (MMDB)."""

import re
import socket
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from crawler.core.errors import InputError
from crawler.core.textfile import open_bytes
from registry.formats.sheets import read_rows
from registry.store.networks import Network

AsnTable = Callable[[str], Network]  # From an address. Every field is None for one that the table lacks.

MAX_NAME_CHARACTERS = 200
MAX_HEADER_ROWS = 5
MMDB_ENTRIES_CHECKED = 10_000
_MMDB_MARKER, _MMDB_TAIL_BYTES = b"\xab\xcd\xefMaxMind.com", 128 << 10
_IPV4_IN_IPV6 = 0xFFFF << 32
_ASN = re.compile(r"(?:AS ?)?([0-9]{1,10})(?:[.,]0+)?", re.IGNORECASE)
_COLUMNS = "first address, last address, AS number, country and name"


def read_asn_table(path: Path) -> AsnTable:
    """The file may be gzipped. Raises InputError if it is neither kind of table."""
    with open_bytes(path) as stream:
        data = stream.read()
    if _MMDB_MARKER in data[-_MMDB_TAIL_BYTES:]:
        return _read_mmdb(path, data)
    del data
    return _read_ranges(path)


def _network(asn: object, name: object, country: object) -> Network:
    """Raises ValueError if the AS number is none. Number 0 marks a range that is not routed."""
    if not (found := _ASN.fullmatch(str(asn))) or (number := int(found[1])) >= 1 << 32:
        raise ValueError(f"{str(asn)[:40]!r} is not an AS number")
    code = str(country).upper()
    is_country = len(code) == 2 and code.isascii() and code.isalpha() and code != "ZZ"
    text = " ".join(str(name or "").replace("\0", " ").split())[:MAX_NAME_CHARACTERS]
    return Network(number, text or None, code if is_country else None) if number else Network()


def _number(address: str) -> int:
    """IPv4 and IPv6 addresses on one scale. iptoasn's `u32` files give IPv4 addresses as numbers."""
    try:
        if ":" in address:
            return int.from_bytes(socket.inet_pton(socket.AF_INET6, address))
        if address.isdecimal() and int(address) < 1 << 32:
            return _IPV4_IN_IPV6 | int(address)
        return _IPV4_IN_IPV6 | int.from_bytes(socket.inet_pton(socket.AF_INET, address))
    except (OSError, ValueError):
        raise ValueError(f"{address[:60]!r} is not an IP address") from None


def _range(cells: Sequence[str], known: dict[tuple[str, ...], Network]) -> tuple[int, int, Network]:
    if len(cells) < 3:
        raise ValueError("there are fewer than three columns")
    first, last, key = _number(cells[0]), _number(cells[1]), tuple(cells[2:5])
    if first > last:
        raise ValueError("the range ends before it starts")
    if key not in known:
        asn, country, name = (*key, "", "")[:3]
        known[key] = _network(asn, name, country)
    return first, last, known[key]


def _ranges(path: Path) -> Iterator[tuple[int, int, Network]]:
    """Rows without an address are skipped above the first range, as a title or a header."""
    known: dict[tuple[str, ...], Network] = {}
    for place, (line, cells) in enumerate(read_rows(path)):
        try:
            yield _range(cells, known)
        except ValueError as error:
            if known or place >= MAX_HEADER_ROWS or re.match(r"[0-9]+\.[0-9]+\.|\w*:\w*:", cells[0]):
                raise InputError(f"{path}, line {line}: {error}. The columns are {_COLUMNS}") from error


def _read_ranges(path: Path) -> AsnTable:
    """Where ranges overlap, the one that starts later, or else the shorter, holds."""
    ranges = sorted((one for one in _ranges(path) if one[2].asn), key=lambda one: (one[0], -one[1]))
    if not ranges:
        raise InputError(f"{path}: no routed range of addresses. Give an MMDB file, or the columns {_COLUMNS}")
    starts: list[int] = [0]
    networks, around = [Network()], [(1 << 128, Network())]  # The ranges still open, by their last address.
    for first, last, network in (*ranges, (1 << 128, 1 << 128, Network())):
        while around[-1][0] < first:
            end = around.pop()[0]
            while around[-1][0] <= end:
                around.pop()
            if end + 1 < first:
                starts.append(end + 1)
                networks.append(around[-1][1])
        around.append((last, network))
        starts.append(first)
        networks.append(network)
    return lambda address: networks[bisect_right(starts, _number(address)) - 1]


def _read_mmdb(path: Path, data: bytes) -> AsnTable:
    """It is read from memory, so that the file may be replaced during the night."""
    import maxminddb

    damage = (maxminddb.InvalidDatabaseError, TypeError, ValueError, LookupError, struct.error)
    try:
        reader = maxminddb.open_database(BytesIO(data), maxminddb.MODE_FD)
        about = reader.metadata()
        has_numbers = any(_from_mmdb(entry).asn for _, entry in islice(reader, MMDB_ENTRIES_CHECKED))
    except damage as error:
        raise InputError(f"{path}: the MMDB file is damaged ({error})") from error
    if not has_numbers:
        raise InputError(f"{path}: this {about.database_type[:60]} database has no AS numbers; give an ASN edition")
    by_subnet: dict[str, Network] = {}  # A lookup is slow, and one mostly serves a whole /24.

    def network_of(address: str) -> Network:
        if (subnet := address.rpartition(".")[0]) in by_subnet:
            return by_subnet[subnet]
        try:
            entry, prefix = reader.get_with_prefix_len(address) if subnet or about.ip_version == 6 else (None, 0)
        except damage as error:
            raise InputError(f"{path}: the MMDB file is damaged ({error})") from error
        network = _from_mmdb(entry)
        if subnet and prefix <= 24:
            by_subnet[subnet] = network
        return network

    return network_of


def _from_mmdb(entry: Any) -> Network:
    """The keys are those of GeoLite2 and DB-IP, or of IPinfo."""
    if not isinstance(entry, dict):
        return Network()

    def first(*keys: str) -> Any:
        return next((entry[key] for key in keys if entry.get(key)), None)

    country = first("registered_country", "country_code", "country")
    try:
        return _network(
            first("autonomous_system_number", "asn"),
            first("autonomous_system_organization", "as_name", "name", "org"),
            country.get("iso_code") if isinstance(country, dict) else country,
        )
    except ValueError:
        return Network()

"""Write a DNS query, and read the answer section of its reply (RFC 1035)."""

import socket
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from crawler.politeness.networks import canonical

NOERROR, FORMERR, SERVFAIL, NXDOMAIN, REFUSED = 0, 1, 2, 3, 5
HEADER_BYTES = 12
MAX_NAME_BYTES, MAX_LABEL_BYTES = 255, 63
_HEADER, _RECORD = struct.Struct("!6H"), struct.Struct("!HHIH")
_RESPONSE, _AUTHORITATIVE, _TRUNCATED, _RECURSION_DESIRED, _RECURSION_AVAILABLE = 0x8000, 0x400, 0x200, 0x100, 0x80
_POINTER = 0xC0
_EDNS = b"\0" + _RECORD.pack(41, 1232, 0, 0)  # Replies of up to 1,232 bytes need no fragments.


class RecordType(IntEnum):
    A = 1
    NS = 2
    MX = 15
    TXT = 16
    AAAA = 28
    DS = 43


class Reply(NamedTuple):
    code: int
    records: tuple[str, ...] = ()  # Those of the type that was asked for, sorted, since resolvers shuffle them.
    truncated: bool = False


def write_question(host: str, kind: RecordType) -> bytes:
    """Raises ValueError for a host that DNS cannot spell."""
    name = b""
    for label in host.lower().removesuffix(".").encode("ascii").split(b"."):
        if not 0 < len(label) <= MAX_LABEL_BYTES or len(name) + len(label) + 2 > MAX_NAME_BYTES:
            raise ValueError(f"{host!r} is no DNS name")
        name += len(label).to_bytes() + label
    return name + struct.pack("!BHH", 0, kind, 1)


def write_query(number: int, question: bytes, *, edns: bool = True) -> bytes:
    return _HEADER.pack(number, _RECURSION_DESIRED, 1, 0, 0, edns) + question + _EDNS * edns


def read_reply(packet: bytes, question: bytes) -> Reply | None:
    """None if the packet is no reply to this question. One that cannot be read counts as SERVFAIL."""
    if len(packet) < HEADER_BYTES:
        return None
    _, flags, questions, answers, _, _ = _HEADER.unpack_from(packet)
    code, end = flags & 0xF, HEADER_BYTES + len(question)
    is_bare_error = not questions and code not in (NOERROR, NXDOMAIN)  # Servers that refuse may leave the question out.
    if not flags & _RESPONSE or not (is_bare_error or packet[HEADER_BYTES:end].lower() == question):
        return None
    if flags & _TRUNCATED:
        return Reply(code, truncated=True)
    if code == NOERROR and not answers and not flags & (_RECURSION_AVAILABLE | _AUTHORITATIVE):
        return Reply(REFUSED)  # A referral, from a server that does not resolve for us, denies nothing.
    try:
        return Reply(code, _read_answers(packet, end, answers, question[-3]) if answers and code == NOERROR else ())
    except (IndexError, ValueError, struct.error):
        return Reply(SERVFAIL)


def _read_answers(packet: bytes, at: int, count: int, wanted: int) -> tuple[str, ...]:
    """Records of other types, such as the CNAMEs that lead to the answer, are passed over."""
    values = set()
    for _ in range(count):
        while 0 < packet[at] < _POINTER:
            at += packet[at] + 1
        at += 2 if packet[at] else 1
        kind, _, _, size = _RECORD.unpack_from(packet, at)
        start, at = at + _RECORD.size, at + _RECORD.size + size
        if at > len(packet):
            raise ValueError("the record is cut short")
        if kind == wanted:
            values.add(_READERS[kind](packet, start, at))
    return tuple(sorted(values))


def _read_name(packet: bytes, at: int) -> str:
    """In lower case and without the final dot, so that the root is empty. Odd characters become `?`."""
    labels: list[bytes] = []
    for _ in range(MAX_NAME_BYTES):  # Pointers may form a loop.
        if not (size := packet[at]):
            return b".".join(labels).translate(_NAME_CHARACTERS).decode()
        if size >= _POINTER:
            at = (size - _POINTER) << 8 | packet[at + 1]
        else:
            labels.append(packet[at + 1 : at + 1 + size])
            at += size + 1
    raise ValueError("the name has no end")


def _read_text(packet: bytes, at: int, end: int) -> str:
    """The record's strings, joined."""
    text = b""
    while at < end:
        text += packet[at + 1 : min(end, at + 1 + packet[at])]
        at += packet[at] + 1
    return text.decode("latin-1")


_NAME_CHARACTERS = bytes(byte if 32 < byte < 127 else ord("?") for byte in range(256)).lower()
_READERS: dict[int, Callable[[bytes, int, int], str]] = {
    RecordType.A: lambda packet, at, end: socket.inet_ntop(socket.AF_INET, packet[at:end]),
    RecordType.AAAA: lambda packet, at, end: canonical(socket.inet_ntop(socket.AF_INET6, packet[at:end])),
    RecordType.NS: lambda packet, at, end: _read_name(packet, at),
    RecordType.MX: lambda packet, at, end: _read_name(packet, at + 2),  # The host, without its preference.
    RecordType.TXT: _read_text,
    RecordType.DS: lambda packet, at, end: packet[at:end].hex(),
}

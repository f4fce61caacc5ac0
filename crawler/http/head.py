"""Read a response's status line and headers by a browser's rules.

aiohttp's parser refuses much that browsers accept, and no setting changes that. So the head is read here, and aiohttp
is shown a clean one that says only how the body is framed.
"""

import re
from dataclasses import dataclass

MAX_HEAD_BYTES = 1 << 20
MAX_HEADERS = 5000
_SHORT_HEAD_BYTES = 8192
_MAX_INTERIM_HEADS = 10
_MAX_FOLDED_CHARACTERS = 65_536
_MAX_JUNK_BYTES = 64  # Before the status line.
_STATUS = re.compile(rb"HTTP(?:/(\d)(?:\.(\d))?)?(?:[ \t]+|(?=\d{3}))(\d{3})?", re.IGNORECASE)
_END = re.compile(rb"\n(?:\r?\r?\n|(?=<[!hH]))")  # A script may forget the empty line.


class BadHead(Exception):
    """What arrived is not HTTP."""


@dataclass(slots=True)
class ResponseHead:
    status: int
    headers: tuple[tuple[str, str], ...] = ()
    length: int | None = None  # None where the body is chunked, or ends with the connection.
    chunked: bool = False
    keep_alive: bool = False

    def for_aiohttp(self) -> bytes:
        framing = b"" if self.keep_alive else b"Connection: close\r\n"
        if self.chunked:
            framing += b"Transfer-Encoding: chunked\r\n"
        elif self.length is not None:
            framing += b"Content-Length: %d\r\n" % self.length
        return b"HTTP/1.1 200 OK\r\n%s\r\n" % framing


def split_head(data: bytes, ended: bool = False) -> tuple[ResponseHead, bytes] | None:
    """The final head and what follows it, or None while more is needed. `ended` says that no more will come."""
    at = 0
    for _ in range(_MAX_INTERIM_HEADS + 1):
        status = _STATUS.search(data, at, at + _MAX_JUNK_BYTES + 32)
        if data[at : at + _MAX_JUNK_BYTES].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return ResponseHead(200), data[at:]  # HTTP/0.9: a page with no head at all.
        if status is None and (len(data) - at >= _MAX_JUNK_BYTES + 32 or (ended and data[at:].strip())):
            raise BadHead
        end = _END.search(data, status.end(), MAX_HEAD_BYTES) if status else None
        if end is None and len(data) >= MAX_HEAD_BYTES:
            raise BadHead
        if status is None or not (end or ended):
            return None
        code = int(status[3] or 200)
        stop, at = end.span() if end else (len(data), len(data))
        if code >= 200:
            head = _framed(code, _headers(data[status.end() : stop]), status.group(1, 2) == (b"1", b"1"))
            # Cut short within its head, only a redirect or an error still says something.
            return (head, data[at:]) if end or code >= 300 else None
    raise BadHead


def may_be_whole(data: bytes, new: int) -> bool:
    """Whether its last `new` bytes can have ended a head. It spares a long one being searched again for each packet."""
    return not _SHORT_HEAD_BYTES < len(data) < MAX_HEAD_BYTES or bool(_END.search(data, max(0, len(data) - new - 4)))


def _headers(block: bytes) -> tuple[tuple[str, str], ...]:
    headers: list[tuple[str, str]] = []
    for line in block.decode("latin-1").split("\n", MAX_HEADERS + 1)[1 : MAX_HEADERS + 1]:
        if line.startswith((" ", "\t")) and headers:
            name, value = headers[-1]
            if len(value) < _MAX_FOLDED_CHARACTERS:
                headers[-1] = (name, " ".join((value, line.strip(" \t\r"))).lstrip(" "))
            continue
        name, colon, value = line.partition(":")
        if colon and (name := name.strip().lower()):
            headers.append((name, value.strip(" \t\r\0")))
    return tuple(headers)


def _framed(status: int, headers: tuple[tuple[str, str], ...], persistent: bool) -> ResponseHead:
    lengths: set[str] = set()
    chunked = False
    for name, value in headers:
        if name == "content-length":
            lengths.update(part.strip() for part in value.split(","))
        elif name == "transfer-encoding":
            chunked = chunked or "chunked" in value.lower()
        elif name == "connection":
            persistent = "close" not in value.lower() and (persistent or "keep-alive" in value.lower())
    if status in (204, 304):
        return ResponseHead(status, headers, 0, False, persistent)
    if chunked:
        return ResponseHead(status, headers, None, True, persistent and not lengths)
    if len(lengths) == 1 and (length := lengths.pop()).isascii() and length.isdecimal() and len(length) < 16:
        return ResponseHead(status, headers, int(length), False, persistent)
    return ResponseHead(status, headers)

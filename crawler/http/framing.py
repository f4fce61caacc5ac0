"""HTTP/1.1 framing by a browser's rules, for live and archived replies: the head, and where the body ends.

It is our own because aiohttp's parsers and h11 refuse much that browsers accept: a space in a header's name, two
lengths, junk before the status line, bare line feeds between chunks. No setting changes that, and a site that people
can read must not count as broken.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

MAX_HEAD_BYTES = 1 << 20
MAX_HEADERS = 5000
_SHORT_HEAD_BYTES = 8192
_MAX_INTERIM_HEADS = 10
_MAX_FOLDED_CHARACTERS = 65_536
_MAX_JUNK_BYTES = 64  # Before the status line.
_STATUS = re.compile(rb"HTTP(?:/(\d)(?:\.(\d))?)?(?:[ \t]+|(?=\d{3}))(\d{3})?", re.IGNORECASE)
_END = re.compile(rb"\n(?:\r?\r?\n|(?=<[!hH]))")  # A script may forget the empty line.
_MAX_LINE_BYTES = 16 << 10
_SIZE = re.compile(rb"[ \t]*+([0-9a-fA-F]{1,12}+)[ \t]*+(?:;.*+|\r?)")
_SIZE_SO_FAR = re.compile(rb"[ \t]*+[0-9a-fA-F]{0,12}+[ \t]*+(?:;.*+|\r?)")


class BadHead(Exception):
    """What arrived is not HTTP."""


@dataclass(slots=True)
class ResponseHead:
    """A status, headers with lower-case names, and the framing that they declare."""

    status: int
    headers: tuple[tuple[str, str], ...] = ()
    length: int | None = None  # None where the body is chunked, or ends with the connection.
    chunked: bool = False
    keep_alive: bool = False

    def header(self, name: str) -> str:
        """Every value of that name, joined by commas."""
        return ",".join(value for key, value in self.headers if key == name)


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
    """Whether the last `new` bytes can have ended a head, so that a long one is not parsed again for each packet."""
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


class ChunkState(Enum):
    FIRST = auto()  # No chunk size has been read yet.
    CHUNKS = auto()
    TRAILER = auto()
    ENDED = auto()
    UNFRAMED = auto()  # The header says chunked, but the body is not.
    BROKEN = auto()  # The connection is of no further use.


class Unchunker:
    """Undoes chunked framing as the bytes arrive."""

    def __init__(self) -> None:
        self.state = ChunkState.FIRST
        self.spare = False  # Whether bytes came after the end.
        self._left = 0  # Of the chunk that is arriving.
        self._line = b""

    def feed(self, data: bytes) -> bytes:
        """The part of the body that these bytes hold."""
        data, self._line = self._line + data, b""
        pieces, at = [], 0
        while at < len(data) and self.state in (ChunkState.FIRST, ChunkState.CHUNKS, ChunkState.TRAILER):
            if self._left:
                pieces.append(data[at : at + self._left])
                at += len(pieces[-1])
                self._left -= len(pieces[-1])
            elif (end := data.find(b"\n", at)) >= 0:
                at = end + 1 if self._take(data[at:end]) else at
            elif len(data) - at < _MAX_LINE_BYTES and (
                self.state is ChunkState.TRAILER or _SIZE_SO_FAR.fullmatch(data, at)
            ):
                self._line, at = data[at:], len(data)
            else:
                self._give_up()
        if self.state is ChunkState.ENDED:
            self.spare = self.spare or at < len(data)
        else:
            pieces.append(data[at:])  # Sizes are often counted in characters, so what follows a fault is text.
        return b"".join(pieces)

    def _take(self, line: bytes) -> bool:
        """Whether the line is framing."""
        blank = line in (b"", b"\r")
        if self.state is ChunkState.TRAILER:
            self.state = ChunkState.ENDED if blank else ChunkState.TRAILER
        elif size := _SIZE.fullmatch(line):
            self._left = int(size[1], 16)
            self.state = ChunkState.CHUNKS if self._left else ChunkState.TRAILER
        elif not blank:
            self._give_up()
            return False
        return True

    def _give_up(self) -> None:
        self.state = ChunkState.UNFRAMED if self.state is ChunkState.FIRST else ChunkState.BROKEN


def unframe(head: ResponseHead, payload: bytes) -> tuple[bytes, bool]:
    """The body within all the bytes that followed a head, and whether it is complete."""
    if head.chunked:
        chunks = Unchunker()
        body = chunks.feed(payload)
        return body, chunks.state in (ChunkState.TRAILER, ChunkState.ENDED, ChunkState.UNFRAMED)
    return payload[: head.length], len(payload) >= (head.length or 0)

"""One request to one address, within limits of time and size."""

import asyncio
import errno
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from crawler.core.status import Reason
from crawler.core.urls import host_of, origin_of, target_of
from crawler.core.web import Response
from crawler.http import codings, tls
from crawler.http.connection import Connection, connect, connect_tls

MAX_BODY_BYTES = 3 << 20  # As sent, and again after inflating.
MAX_MEDIA_BYTES = 64 << 10  # Enough to see that a "picture" is really a page.
LARGE_BODY_BYTES = 128 << 10  # As sent.
LARGE_BODIES_AT_ONCE = 32
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_UNREACHABLE = (errno.EHOSTUNREACH, errno.ENETUNREACH)
_MEDIA = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")


@dataclass(slots=True)
class Exchange:
    """What came of one request."""

    result: Response | Reason
    connected: bool = True  # If not, no request was sent.
    abandoned: bool = False  # We hung up on a server that may still be working.
    stale: bool = False  # The server had closed a connection that we kept, so the request is worth making again.
    sent_headers: tuple[tuple[str, str], ...] = ()  # Of a request that was answered, as Latin-1 like a response's.
    unreachable: bool = False  # There is no route to the address.


class MemoryLimit:
    """Bounds the bytes in flight of all the clients of one process."""

    def __init__(self, wait_for_parser: Callable[[], Awaitable[None]] | None = None) -> None:
        """`wait_for_parser` returns when the parser has room for another page. A body is inflated only then."""
        self.large_bodies = asyncio.Semaphore(LARGE_BODIES_AT_ONCE)
        self.wait_for_parser = wait_for_parser


class HttpClient:
    """One visit's connection. It makes one request at a time, and keeps the last connection open."""

    def __init__(self, timeout: float, memory: MemoryLimit | None = None) -> None:
        self._timeout, self._memory = timeout, memory or MemoryLimit()
        self._connection: Connection | None = None
        self._server: tuple[str, int, str] | None = None  # The connection's address, port and origin.
        self._faults: dict[tuple[str, str], str | None] = {}  # Of certificates, by address and name.
        self._is_large = False
        self.waited = 0.0  # Seconds of the last request that were spent on our own memory limit.

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    async def get(self, url: str, address: str, port: int, headers: dict[str, str]) -> Exchange:
        """Ask this address for a URL, with no redirect followed."""
        self.waited = 0.0
        try:
            return await self._get(url, address, port, {"Host": url.split("/", 3)[2], **headers})
        finally:
            if self._is_large:
                self._is_large = False
                self._memory.large_bodies.release()

    async def _get(self, url: str, address: str, port: int, headers: dict[str, str]) -> Exchange:
        connection, failure, is_cut = None, None, False
        try:
            request = _request(url, headers)
            async with asyncio.timeout(self._timeout) as timeout:
                connection = await self._connect(url, address, port)
                connection.send(request)
                is_cut = await self._read(connection, timeout)
        except (OSError, ValueError) as error:
            failure = error.with_traceback(None)  # Or it would make a cycle with this frame.
        finally:
            if not (connection and connection.is_whole):
                self.close()
        if connection is None:
            unreachable = isinstance(failure, OSError) and failure.errno in _UNREACHABLE
            return Exchange(_reason(failure), connected=False, unreachable=unreachable)
        head, sent, whole = connection.head, b"".join(connection.pieces), connection.is_whole
        connection.pieces.clear()
        timed_out = isinstance(failure, TimeoutError)
        abandoned = timed_out or (is_cut and not whole)
        # A success with no body yet says nothing, and must not pass for a blank page.
        if head is None or (not whole and head.status < 300 and not sent):
            stale = connection.requests > 1 and not (head or timed_out or connection.is_garbled)
            return Exchange(Reason.BAD_RESPONSE if connection.is_garbled else _reason(failure), True, abandoned, stale)
        if self._memory.wait_for_parser and head.status < 300:
            await self._wait(self._memory.wait_for_parser())
        body, inflated = codings.decode(sent, head.header("content-encoding"), MAX_BODY_BYTES)
        if sent and not body and not inflated and head.status < 300:
            return Exchange(Reason.BAD_RESPONSE if whole or is_cut else _reason(failure), True, abandoned)
        response = Response(
            url, head.status, head.headers, body, not (whole and inflated), address, connection.certificate
        )
        return Exchange(response, True, abandoned, sent_headers=tuple(headers.items()))

    async def _connect(self, url: str, address: str, port: int) -> Connection:
        server = (address, port, origin_of(url) if url.startswith("https:") else "")
        if self._connection and self._connection.is_open and server == self._server:
            return self._connection
        self.close()
        if url.startswith("https:"):
            name = host_of(url)
            connection = await connect_tls(address, port, name, self._faults.get((address, name)))
            if connection.certificate != tls.VALID:
                self._faults[address, name] = connection.certificate
        else:
            connection = await connect(address, port)
        self._connection, self._server = connection, server
        return connection

    async def _read(self, connection: Connection, timeout: asyncio.Timeout) -> bool:
        """Read the reply, and return whether it was cut off at the limit of its size."""
        await connection.read_past(MAX_MEDIA_BYTES)
        if connection.head is None or connection.size <= MAX_MEDIA_BYTES:
            return False
        if connection.head.header("content-type").lower().startswith(_MEDIA):
            return True
        await connection.read_past(LARGE_BODY_BYTES)
        if connection.size > LARGE_BODY_BYTES:
            deadline = timeout.when() or 0.0
            timeout.reschedule(None)  # Our own load must not make a site time out.
            await self._wait(self._memory.large_bodies.acquire())
            self._is_large = True
            timeout.reschedule(deadline + self.waited)
            await connection.read_past(MAX_BODY_BYTES)
        return connection.size > MAX_BODY_BYTES

    async def _wait(self, room: Awaitable[object]) -> None:
        clock = asyncio.get_running_loop().time
        began = clock()
        await room
        self.waited += clock() - began


def _request(url: str, headers: dict[str, str]) -> bytes:
    """Values are sent as Latin-1, as a response's were read. It raises ValueError for one that would break its line."""
    lines = [f"GET {target_of(url)} HTTP/1.1", *[f"{name}: {value}" for name, value in headers.items()]]
    if _CONTROL.search("".join(lines)):
        raise ValueError("a control character in a request")
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def _reason(failure: Exception | None) -> Reason:
    if isinstance(failure, TimeoutError):
        return Reason.TIMEOUT
    if isinstance(failure, ConnectionRefusedError):
        return Reason.REFUSED
    return Reason.CONNECTION_FAILED if failure is None or isinstance(failure, OSError) else Reason.BAD_RESPONSE

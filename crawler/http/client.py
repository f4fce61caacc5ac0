"""One request to one address, within limits of time and size."""

import asyncio
import errno
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import ClientError, ClientResponse
from aiohttp.http import HttpProcessingError
from yarl import URL

from crawler.core.status import Reason
from crawler.core.urls import host_of, target_of
from crawler.core.web import Response
from crawler.http import codings
from crawler.http.connector import Connector, arrived_before_failure, new_session

MAX_BODY_BYTES = 3 << 20  # As sent, and again after inflating.
MAX_MEDIA_BYTES = 64 << 10  # Enough to see that a "picture" is really a page.
LARGE_BODY_BYTES = 128 << 10  # As sent.
LARGE_BODIES_AT_ONCE = 32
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
    """One visit's connection. It makes one request at a time."""

    def __init__(self, timeout: float, memory: MemoryLimit | None = None) -> None:
        self._timeout, self._memory = timeout, memory or MemoryLimit()
        self._connector = Connector()
        self._session = new_session(self._connector)
        self._is_large = False
        self.waited = 0.0  # Seconds of the last request that were spent on our own memory limit.

    async def close(self) -> None:
        self._connector.disconnect()
        await self._session.close()

    async def get(self, url: str, address: str, port: int, headers: dict[str, str]) -> Exchange:
        """Ask this address for a URL, with no redirect followed."""
        self.waited = 0.0
        try:
            return await self._get(url, address, port, headers)
        finally:
            if self._is_large:
                self._is_large = False
                self._memory.large_bodies.release()

    async def _get(self, url: str, address: str, port: int, headers: dict[str, str]) -> Exchange:
        scheme, _, authority = url.split("/", 3)[:3]
        literal = f"[{address}]" if ":" in address else address
        connector, reply, chunks = self._connector, None, list[bytes]()
        failure: Exception | None = None
        whole = False
        try:
            async with asyncio.timeout(self._timeout) as timeout:
                reply = await self._session.get(
                    URL(f"{scheme}//{literal}:{port}{target_of(url)}", encoded=True),
                    headers={"Host": authority, **headers},
                    allow_redirects=False,
                    server_hostname=host_of(url) if scheme == "https:" else None,
                )
                whole = await self._read(reply, chunks, timeout)
        except (ClientError, HttpProcessingError, OSError, ValueError) as error:
            failure = error
            if reply is not None:
                chunks.append(arrived_before_failure(reply.content))
        finally:
            handler, connected, connector.connecting = connector.handler, not connector.connecting, False
            if not whole:
                connector.disconnect()
                if reply is not None:
                    reply.close()
        timed_out = isinstance(failure, TimeoutError)
        abandoned = connected and (timed_out or (failure is None and not whole))
        head, sent = handler.head if handler is not None and reply is not None else None, b"".join(chunks)
        # A success with no body yet says nothing, and must not pass for a blank page.
        if handler is None or reply is None or head is None or (failure and head.status < 300 and not sent):
            garbled = isinstance(failure, ValueError) or (handler is not None and handler.garbled)
            stale = handler is not None and handler.requests > 1 and not (handler.head or timed_out or garbled)
            unreachable = isinstance(failure, OSError) and failure.errno in _UNREACHABLE
            reason = Reason.BAD_RESPONSE if garbled else _reason(failure)
            return Exchange(reason, connected, abandoned, stale, unreachable=unreachable)
        if self._memory.wait_for_parser and head.status < 300:
            await self._wait(self._memory.wait_for_parser())
        body, inflated = codings.decode(sent, head.header("content-encoding"), MAX_BODY_BYTES)
        if sent and not body and not inflated and head.status < 300:
            return Exchange(_reason(failure) if failure else Reason.BAD_RESPONSE, True, abandoned)
        truncated = not (whole and inflated)
        response = Response(url, head.status, head.headers, body, truncated, address, handler.certificate)
        asked = tuple((name, value.encode().decode("latin-1")) for name, value in reply.request_info.headers.items())
        return Exchange(response, True, abandoned, sent_headers=asked)

    async def _read(self, reply: ClientResponse, chunks: list[bytes], timeout: asyncio.Timeout) -> bool:
        """Read the body into `chunks`, up to the limit, and return whether all of it came."""
        handler = self._connector.handler
        assert handler is not None and handler.head
        limit = MAX_MEDIA_BYTES if handler.head.header("content-type").lower().startswith(_MEDIA) else MAX_BODY_BYTES
        size = 0
        while chunk := await reply.content.readany():
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                return False
            if size > LARGE_BODY_BYTES and not self._is_large:
                deadline = timeout.when() or 0.0
                timeout.reschedule(None)  # Our own load must not make a site time out.
                await self._wait(self._memory.large_bodies.acquire())
                self._is_large = True
                timeout.reschedule(deadline + self.waited)
        return True

    async def _wait(self, room: Awaitable[object]) -> None:
        clock = asyncio.get_running_loop().time
        began = clock()
        await room
        self.waited += clock() - began


def _reason(failure: Exception | None) -> Reason:
    if isinstance(failure, TimeoutError):
        return Reason.TIMEOUT
    # aiohttp wraps the system's error, and keeps it as the cause.
    refused = failure is not None and isinstance(failure.__cause__ or failure, ConnectionRefusedError)
    return Reason.REFUSED if refused else Reason.CONNECTION_FAILED

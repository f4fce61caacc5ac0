"""One request to one address, within limits of time and size."""

import asyncio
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
_MEDIA = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")


@dataclass(slots=True)
class Exchange:
    """What came of one request."""

    result: Response | Reason
    connected: bool = True  # If not, no request was sent.
    abandoned: bool = False  # We hung up on a server that may still be working.
    stale: bool = False  # The server had closed a connection that we kept, so the request is worth making again.
    sent_headers: tuple[tuple[str, str], ...] = ()  # Of a request that was answered, as Latin-1 like a response's.


class HttpClient:
    """One visit's connection. It makes one request at a time."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._connector = Connector()
        self._session = new_session(self._connector)

    async def close(self) -> None:
        self._connector.disconnect()
        await self._session.close()

    async def get(self, url: str, address: str, port: int, headers: dict[str, str]) -> Exchange:
        """Ask this address for a URL, with no redirect followed."""
        scheme, _, authority = url.split("/", 3)[:3]
        literal = f"[{address}]" if ":" in address else address
        connector, reply, chunks = self._connector, None, list[bytes]()
        failure: Exception | None = None
        whole = False
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._session.get(
                    URL(f"{scheme}//{literal}:{port}{target_of(url)}", encoded=True),
                    headers={"Host": authority, **headers},
                    allow_redirects=False,
                    server_hostname=host_of(url) if scheme == "https:" else None,
                )
                whole = await self._read(reply, chunks)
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
            return Exchange(Reason.BAD_RESPONSE if garbled else _reason(failure), connected, abandoned, stale)
        body, inflated = codings.decode(sent, head.header("content-encoding"), MAX_BODY_BYTES)
        if sent and not body and not inflated and head.status < 300:
            return Exchange(_reason(failure) if failure else Reason.BAD_RESPONSE, True, abandoned)
        truncated = not (whole and inflated)
        response = Response(url, head.status, head.headers, body, truncated, address, handler.certificate)
        asked = tuple((name, value.encode().decode("latin-1")) for name, value in reply.request_info.headers.items())
        return Exchange(response, True, abandoned, sent_headers=asked)

    async def _read(self, reply: ClientResponse, chunks: list[bytes]) -> bool:
        """Read the body into `chunks`, up to the limit, and return whether all of it came."""
        handler = self._connector.handler
        assert handler is not None and handler.head
        room = MAX_MEDIA_BYTES if handler.head.header("content-type").lower().startswith(_MEDIA) else MAX_BODY_BYTES
        while chunk := await reply.content.readany():
            chunks.append(chunk)
            if (room := room - len(chunk)) < 0:
                return False
        return True


def _reason(failure: Exception | None) -> Reason:
    if isinstance(failure, TimeoutError):
        return Reason.TIMEOUT
    # aiohttp wraps the system's error, and keeps it as the cause.
    refused = failure is not None and isinstance(failure.__cause__ or failure, ConnectionRefusedError)
    return Reason.REFUSED if refused else Reason.CONNECTION_FAILED

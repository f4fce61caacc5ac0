"""The parts of aiohttp that are replaced: how it connects, and how it reads a head.

This file alone uses aiohttp's internals. tests/crawler/http/test_client.py shows whether a new release still fits.
"""

import asyncio
import ssl
from typing import Any

from aiohttp import BaseConnector, ClientRequest, ClientSession, ClientTimeout, DummyCookieJar, StreamReader
from aiohttp.client_proto import ResponseHandler

from crawler.http import tls
from crawler.http.framing import BadHead, ChunkState, ResponseHead, Unchunker, may_be_whole, split_head

_LAST_CHUNK = b"0\r\n\r\n"


class LenientHandler(ResponseHandler):
    """Reads the head and the chunks itself, and shows aiohttp clean ones."""

    head: ResponseHead | None = None
    certificate: str | None = None
    tls_session: ssl.SSLObject | None = None
    garbled = False
    requests = 0
    _unread = b""
    _left: int | None = None
    _chunks: Unchunker | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.tls_session = transport.get_extra_info("ssl_object")
        super().connection_made(transport)

    def set_response_params(self, **options: Any) -> None:
        self.head, self._unread, self._chunks = None, b"", None
        self.requests += 1
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        if self.head is None:
            self._unread += data
            if self._parser is None:  # The server spoke before it was asked.
                self.garbled = True
                self.abort()
            elif may_be_whole(self._unread, len(data)):
                self._read_head(ended=False)
            return
        if self._chunks is not None:
            self._read_chunks(self._chunks, data)
            return
        if self._left is not None:
            if len(data) > self._left:  # Bytes past the stated length would be taken for the next response.
                super().data_received(data[: self._left])
                self.abort()
                return
            self._left -= len(data)
        super().data_received(data)

    def close(self) -> None:
        self.abort()  # Many servers never answer TLS's goodbye, and waiting for it keeps the file open.

    def connection_lost(self, exc: BaseException | None) -> None:
        if self.head is None and self._unread and not self.garbled:
            self._read_head(ended=True)
        if self._chunks is not None and self._chunks.state in (ChunkState.UNFRAMED, ChunkState.TRAILER):
            super().data_received(_LAST_CHUNK)
        super().connection_lost(exc)

    def _read_chunks(self, chunks: Unchunker, data: bytes) -> None:
        had_ended = chunks.state is ChunkState.ENDED
        if body := chunks.feed(data):
            super().data_received(b"%x\r\n%s\r\n" % (len(body), body))
        if chunks.state is ChunkState.ENDED and not had_ended:
            super().data_received(_LAST_CHUNK)
        if chunks.spare:
            self.abort()
        elif chunks.state is ChunkState.BROKEN and self.transport:
            self.transport.abort()  # The reader hears of it as of any lost connection.

    def _read_head(self, ended: bool) -> None:
        try:
            found = split_head(self._unread, ended)
        except BadHead:
            self.garbled = True
            self.abort()
            return
        if found is None:
            return
        head, body = found
        self._chunks = Unchunker() if head.chunked else None
        self.head, self._left, self._unread = head, head.length, b""
        super().data_received(head.for_aiohttp())
        if body:
            self.data_received(body)


class Connector(BaseConnector):
    """Connects to the literal address in a request's URL, and keeps one connection: the last."""

    def __init__(self) -> None:
        super().__init__(limit=0, keepalive_timeout=None)
        self.handler: LenientHandler | None = None
        self.connecting = False
        self._faults: dict[tuple[str, str | None], str] = {}

    def disconnect(self) -> None:
        if self.handler is not None:  # A handler is a queue, and false when empty.
            self.handler.abort()
            self.handler = None

    async def _create_connection(self, req: ClientRequest, traces: Any, timeout: ClientTimeout) -> ResponseHandler:
        self.disconnect()
        self.connecting = True
        handler = await (self._connect_tls(req) if req.is_ssl() else self._connect(req, None))
        self.handler, self.connecting = handler, False
        return handler

    async def _connect_tls(self, req: ClientRequest) -> LenientHandler:
        server = (req.host, req.server_hostname)
        refusal = None
        if server not in self._faults:
            try:
                handler = await self._connect(req, tls.strict_context())
                handler.certificate = tls.VALID
                return handler
            except (ssl.SSLError, ConnectionResetError, ConnectionAbortedError) as error:
                refusal = error
        handler = await self._connect(req, tls.lenient_context())
        if refusal:
            self._faults[server] = tls.fault(refusal, handler.tls_session)
        handler.certificate = self._faults[server]
        return handler

    async def _connect(self, req: ClientRequest, context: ssl.SSLContext | None) -> LenientHandler:
        loop = asyncio.get_running_loop()
        assert req.url.raw_host and req.url.port
        secure: dict[str, Any] = {"ssl": context, "server_hostname": req.server_hostname} if context else {}
        _, handler = await loop.create_connection(
            lambda: LenientHandler(loop), req.url.raw_host, req.url.port, **secure
        )
        return handler


def new_session(connector: Connector) -> ClientSession:
    session = ClientSession(
        connector=connector, cookie_jar=DummyCookieJar(), auto_decompress=False, timeout=ClientTimeout()
    )
    session._retry_connection = False  # Its second try would not pass the throttle.
    return session


def arrived_before_failure(body: StreamReader) -> bytes:
    """The bytes still buffered when a body failed. aiohttp's readers raise the error without giving them."""
    return b"".join(body._buffer)

"""One TCP or TLS connection, which sends a request and gathers its reply.

It stands directly on asyncio. The framing is our own (see framing.py), and so are redirects, cookies, codings and the
choice of address. That left a client library little to do, for a fifth of a fetch process's time.
"""

import asyncio
import ssl
from typing import cast

from crawler.http import tls
from crawler.http.framing import BadHead, ChunkState, ResponseHead, Unchunker, may_be_whole, split_head


class Connection(asyncio.Protocol):
    """After `send`, its attributes describe the reply so far."""

    def __init__(self) -> None:
        self.certificate: str | None = None
        self.requests = 0
        self.is_open = False
        self.head: ResponseHead | None = None
        self.pieces: list[bytes] = []  # Of the body, without its framing.
        self.size = 0
        self.is_whole = False
        self.is_garbled = False  # What came is not HTTP.
        self._unread = b""
        self._chunks: Unchunker | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._wanted = 0

    @property
    def tls_session(self) -> ssl.SSLObject | None:
        return cast("ssl.SSLObject | None", self._transport.get_extra_info("ssl_object"))

    def send(self, request: bytes) -> None:
        self.head, self.pieces, self.size, self.is_whole, self._unread, self._chunks = None, [], 0, False, b"", None
        self.requests += 1
        if self.is_open:
            self._transport.write(request)

    async def read_past(self, size: int) -> None:
        """Return once the body is whole or longer than `size`, or the connection has closed.

        Past that size nothing more is taken from the socket until the next call.
        """
        self._wanted = size
        if self.is_open and not self.is_whole and self.size <= size:
            self._transport.resume_reading()
            self._waiter = asyncio.get_running_loop().create_future()
            await self._waiter

    def close(self) -> None:
        self.is_open = False
        self._transport.abort()  # Many servers never answer TLS's goodbye, and waiting for it keeps the file open.
        self._wake()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport, self.is_open = cast("asyncio.Transport", transport), True

    def data_received(self, data: bytes) -> None:
        if not self.is_open:
            return
        if self.is_whole or not self.requests:  # Bytes that were not asked for would be taken for the next reply.
            self.is_garbled = not self.requests
            self.close()
        elif self.head is not None:
            self._read_body(self.head, data)
        else:
            self._unread += data
            if may_be_whole(self._unread, len(data)):
                self._read_head(ended=False)

    def connection_lost(self, exc: Exception | None) -> None:
        was_open, self.is_open = self.is_open, False
        if was_open and self.head is None and self._unread:
            self._read_head(ended=True)
        if was_open and self.head is not None and not self.is_whole:
            ends_here = (ChunkState.UNFRAMED, ChunkState.TRAILER)
            self.is_whole = self._chunks.state in ends_here if self._chunks else self.head.length is None
        self._wake()

    def _read_head(self, ended: bool) -> None:
        try:
            found = split_head(self._unread, ended)
        except BadHead:
            self.is_garbled = True
            self.close()
            return
        if found is not None:
            self.head, self._unread = found[0], b""
            self._chunks = Unchunker() if self.head.chunked else None
            self._read_body(*found)

    def _read_body(self, head: ResponseHead, data: bytes) -> None:
        if chunks := self._chunks:
            piece = chunks.feed(data)
            self.is_whole, is_spoilt = (
                chunks.state is ChunkState.ENDED,
                chunks.spare or chunks.state is ChunkState.BROKEN,
            )
        else:
            piece = data if head.length is None else data[: head.length - self.size]
            self.is_whole, is_spoilt = self.size + len(piece) == head.length, len(piece) < len(data)
        self.pieces.append(piece)
        self.size += len(piece)
        if is_spoilt or (self.is_whole and not head.keep_alive):
            self.close()
        elif self.is_whole:
            self._wake()
        elif self.size > self._wanted and self.is_open:
            self._transport.pause_reading()
            self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


async def connect(
    address: str, port: int, context: ssl.SSLContext | None = None, name: str | None = None
) -> Connection:
    loop = asyncio.get_running_loop()
    return (await loop.create_connection(Connection, address, port, ssl=context, server_hostname=name))[1]


async def connect_tls(address: str, port: int, name: str, known_fault: str | None) -> Connection:
    """Connect whatever the server's certificate and ciphers, and note what is wrong with them."""
    refusal = None
    if known_fault is None:
        try:
            connection = await connect(address, port, tls.strict_context(), name)
            connection.certificate = tls.VALID
            return connection
        except (ssl.SSLError, ConnectionResetError, ConnectionAbortedError) as error:
            refusal = error
    connection = await connect(address, port, tls.lenient_context(), name)
    connection.certificate = tls.fault(refusal, connection.tls_session) if refusal else known_fault
    return connection

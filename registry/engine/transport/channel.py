"""An ordered, two-way stream of messages between the scheduler and one fetch process."""

import asyncio
import socket
from abc import ABC, abstractmethod
from typing import Generic, Self, TypeVar

from msgspec import msgpack

from registry.engine.transport.messages import Message

T = TypeVar("T")

_LENGTH_BYTES = 4
_BUFFER_BYTES = 1 << 20


class ChannelClosed(Exception):
    """The other end has gone."""


class Channel(ABC, Generic[T]):
    """The messages of one turn of the event loop leave as one batch."""

    def __init__(self, decoder: "msgpack.Decoder[list[T]]") -> None:
        self._decoder = decoder
        self._unsent: list[Message] = []

    def send(self, message: Message) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self.flush)
        self._unsent.append(message)

    def flush(self) -> None:
        batch, self._unsent = self._unsent, []
        if batch:
            self._write(msgpack.encode(batch))

    async def receive(self) -> list[T]:
        """The next batch. It raises `ChannelClosed` once there can be no more."""
        return self._decoder.decode(await self._read())

    @abstractmethod
    def _write(self, batch: bytes) -> None: ...

    @abstractmethod
    async def _read(self) -> bytes: ...


class SocketChannel(Channel[T]):
    """A channel between two processes of one machine. Each batch follows its length."""

    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter

    @classmethod
    async def open(cls, end: socket.socket, decoder: "msgpack.Decoder[list[T]]") -> Self:
        channel = cls(decoder)
        channel._reader, channel._writer = await asyncio.open_unix_connection(sock=end, limit=_BUFFER_BYTES)
        return channel

    async def close(self) -> None:
        """Send what is left, and wait until the other end has closed too."""
        self.flush()
        try:
            if not self._writer.is_closing():
                self._writer.write_eof()
                await self._reader.read()
        except OSError:
            pass
        finally:
            self._writer.close()

    def _write(self, batch: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(len(batch).to_bytes(_LENGTH_BYTES) + batch)

    async def _read(self) -> bytes:
        try:
            return await self._reader.readexactly(int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES)))
        except (asyncio.IncompleteReadError, OSError):
            raise ChannelClosed from None

"""The recursive resolvers that we ask, and the sockets to each."""

import asyncio
import ipaddress
import secrets
import socket
from contextlib import suppress
from pathlib import Path

from crawler.core.errors import InputError
from crawler.dns.messages import FORMERR, REFUSED, SERVFAIL, Reply, read_reply, write_query

RESOLV_CONF = Path("/etc/resolv.conf")
DNS_PORT = 53
QUERIES_A_SOCKET = 1000  # A changing source port makes replies harder to forge.
RECEIVE_BUFFER_BYTES = 1 << 20


def parse_servers(text: str) -> list[tuple[str, int]]:
    """Read addresses separated by commas, each with or without a port. Raises ValueError."""
    servers = []
    for part in map(str.strip, text.split(",")):
        bare = part.endswith("]") or (part.count(":") != 1 and not part.startswith("["))
        host, _, port = (part, "", str(DNS_PORT)) if bare else part.rpartition(":")
        try:
            address = ipaddress.ip_address(host.strip("[]").replace("localhost", "127.0.0.1"))
        except ValueError:
            raise ValueError(f"{part!r} is not an IP address with a port, such as 127.0.0.1:53") from None
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise ValueError(f"{port!r} is not a port")
        servers.append((str(address), int(port)))
    return list(dict.fromkeys(servers))


def find_servers(nameserver: str | None) -> list[tuple[str, int]]:
    """Those given, or else the system's. Like the C library, it falls back on this machine."""
    if nameserver:
        try:
            return parse_servers(nameserver)
        except ValueError as error:
            raise InputError(f"name server: {error}") from error
    servers = []
    with suppress(OSError):
        for words in map(str.split, RESOLV_CONF.read_text("latin-1").splitlines()):
            if words[:1] == ["nameserver"]:
                with suppress(ValueError, IndexError):
                    servers += parse_servers(words[1])
    return list(dict.fromkeys(servers)) or [("127.0.0.1", DNS_PORT)]


class Query:
    """One question. A reply to any of the packets sent for it answers it, however late."""

    def __init__(self, question: bytes) -> None:
        self.question = question
        self.sent_at = 0.0  # Of its last packet, by the monotonic clock.
        self.reply: tuple[DnsServer, Reply] | None = None
        self.waiter: asyncio.Future[None] | None = None
        self.packets: list[tuple[_Socket, int]] = []

    def answer(self, server: "DnsServer", reply: Reply) -> None:
        self.reply = self.reply or (server, reply)
        self.wake()

    def wake(self) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(None)

    def time_out(self) -> None:
        for sender, _ in self.packets:  # After a busy spell the reply may be waiting in the socket.
            sender.receive()
        self.wake()

    def close(self) -> None:
        """Stop listening for replies to the packets sent so far."""
        while self.packets:
            sender, number = self.packets.pop()
            sender.forget(number)


class DnsServer:
    def __init__(self, address: tuple[str, int]) -> None:
        self.address = address
        self.edns = True
        self.replies = 0
        self._socket: _Socket | None = None

    def send(self, query: Query) -> None:
        """Send one packet. A server that cannot be reached counts as one that refuses."""
        try:
            if self._socket is None or self._socket.sent >= QUERIES_A_SOCKET:
                self.close()
                self._socket = _Socket(self)
        except OSError:
            query.answer(self, Reply(REFUSED))
        else:
            self._socket.send(query)

    async def ask_over_tcp(self, question: bytes, seconds: float) -> Reply:
        packet = write_query(secrets.randbits(16), question, edns=self.edns)
        try:
            async with asyncio.timeout(seconds):
                reader, writer = await asyncio.open_connection(*self.address)
                try:
                    writer.write(len(packet).to_bytes(2) + packet)
                    answer = await reader.readexactly(int.from_bytes(await reader.readexactly(2)))
                finally:
                    writer.close()
        except (OSError, EOFError):
            return Reply(SERVFAIL)
        reply = read_reply(answer, question)
        return reply if reply and not reply.truncated else Reply(SERVFAIL)

    def close(self) -> None:
        """The socket stays open until its last query ends."""
        if self._socket:
            self._socket.retire()
            self._socket = None


class _Socket:
    """A connected UDP socket, and the queries that wait on it by their packets' ids."""

    def __init__(self, server: DnsServer) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self._queries: dict[int, Query] = {}
        self._retired = False
        self.sent = 0
        self._socket = socket.socket(socket.AF_INET6 if ":" in server.address[0] else socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.setblocking(False)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
            self._socket.connect(server.address)
        except OSError:
            self._socket.close()
            raise
        self._loop.add_reader(self._socket.fileno(), self.receive)

    def send(self, query: Query) -> None:
        while (number := secrets.randbits(16)) in self._queries:
            pass
        self._queries[number] = query
        query.packets.append((self, number))
        self.sent += 1
        try:
            self._socket.send(write_query(number, query.question, edns=self._server.edns))
        except BlockingIOError:
            pass  # Like any lost packet, it is sent again.
        except OSError:
            self._refuse_all()

    def receive(self) -> None:
        while True:
            try:
                packet = self._socket.recv(65535)
            except BlockingIOError:
                return
            except OSError:
                self._refuse_all()
                return
            query = self._queries.get(int.from_bytes(packet[:2]))
            if query and (reply := read_reply(packet, query.question)):
                self._server.replies += 1
                if reply.code == FORMERR:
                    self._server.edns = False
                query.answer(self._server, reply)

    def _refuse_all(self) -> None:
        """The network has reported that nothing listens there, without saying for which packet."""
        for query in self._queries.values():
            query.answer(self._server, Reply(REFUSED))

    def forget(self, number: int) -> None:
        del self._queries[number]
        if self._retired:
            self.retire()

    def retire(self) -> None:
        self._retired = True
        if not self._queries:
            self._loop.remove_reader(self._socket.fileno())
            self._socket.close()

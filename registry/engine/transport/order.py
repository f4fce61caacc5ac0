"""What a new fetch process is to do. It comes from the process that started it, and never over a network."""

import pickle
import socket
from dataclasses import dataclass

from registry.core.settings import Settings


@dataclass(frozen=True)
class FetchOrder:
    settings: Settings
    addresses: float  # Its share of the machine's `--addresses`.
    logs_as_json: bool
    redis: tuple[str, str] | None = None  # The URL, and the prefix of the night's keys.

    def send(self, end: socket.socket) -> None:
        packed = pickle.dumps(self)
        end.sendall(len(packed).to_bytes(4) + packed)

    @staticmethod
    def receive(end: socket.socket) -> "FetchOrder":
        length = int.from_bytes(end.recv(4, socket.MSG_WAITALL))
        order: FetchOrder = pickle.loads(end.recv(length, socket.MSG_WAITALL))
        return order

"""The messages between a process that fetches and its parsers: a kind, a length, then MessagePack."""

import struct
from enum import IntEnum

HEAD = struct.Struct("!BI")
READ_CPU_SECONDS = 5.0
ANALYSE_CPU_SECONDS = 20.0
MEMORY_BYTES = 320 << 20  # On top of the shared models.
FORK_WORKER, FORK_FETCHER = b"W", b"F"  # To the process that holds the models, with the new process's sockets.


class MessageKind(IntEnum):
    READ = 1  # A Response, answered by a Page.
    ANALYSE = 2  # A Site, answered by a PackedRecord.
    REANALYSE = 3  # A stored Site, answered by a PackedRecord.
    DONE = 4
    FAILED = 5  # With the error's text.
    EXHAUSTED = 6  # Out of memory. The worker leaves after saying so.
    READY = 7  # A worker's first message.


def frame(kind: MessageKind, payload: bytes) -> bytes:
    return HEAD.pack(kind, len(payload)) + payload

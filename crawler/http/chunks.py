"""Undo chunked framing by a browser's rules, which allow bare line feeds and any trailer."""

import re
from enum import Enum, auto

_MAX_LINE_BYTES = 16 << 10
_SIZE = re.compile(rb"[ \t]*+([0-9a-fA-F]{1,12}+)[ \t]*+(?:;.*+|\r?)")
_SIZE_SO_FAR = re.compile(rb"[ \t]*+[0-9a-fA-F]{0,12}+[ \t]*+(?:;.*+|\r?)")


class ChunkState(Enum):
    FIRST = auto()
    CHUNKS = auto()
    TRAILER = auto()
    ENDED = auto()
    UNFRAMED = auto()  # A script wrote the header, and nothing made the chunks.
    BROKEN = auto()  # The connection is of no further use.


class Unchunker:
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

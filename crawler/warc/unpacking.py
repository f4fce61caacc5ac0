"""A plain or gzipped file as a byte stream that tracks its offset and can resume after damage."""

import zlib
from io import BufferedReader

GZIP_MARK = b"\x1f\x8b\x08"
_BLOCK = 1 << 16
_MAX_UNPACKED = 1 << 18


class DamageError(Exception):
    """What is wrong with the bytes that were being read."""


class Unpacker:
    """A reader that exposes where each gzip member starts, which `gzip` hides and random access to a WARC needs."""

    def __init__(self, file: BufferedReader, gzipped: bool, offset: int = 0) -> None:
        self._file, self.gzipped = file, gzipped
        self.restart(offset)

    def restart(self, offset: int) -> None:
        if self._file.seekable():
            self._file.seek(offset)
        self.member_offset = self._taken = offset
        self._input, self._buffer, self._at, self._in_member = b"", b"", 0, 0
        self._inflater = zlib.decompressobj(31)

    @property
    def file_offset(self) -> int:
        """How far the file has been unpacked."""
        return self._taken - len(self._input)

    def position(self) -> int | None:
        """The offset from which the next byte can be read again. None inside a gzip member."""
        unread = len(self._buffer) - self._at
        if not self.gzipped:
            return self._taken - unread
        return self.member_offset if self._in_member == unread else None

    def _take(self) -> bytes:
        data = self._file.read(_BLOCK)
        self._taken += len(data)
        return data

    def _inflate(self, cross: bool) -> bytes:
        while True:
            if self._inflater.eof:
                if not cross:
                    return b""
                while not (rest := self._input.lstrip(b"\0")):  # Tapes and crashes pad with zeros.
                    if not (more := self._take()):
                        self._input = b""
                        return b""
                    self._input = more
                self._input, self._inflater, self._in_member = rest, zlib.decompressobj(31), 0
                self.member_offset = self.file_offset
            self._input = given = self._input or self._take()
            try:
                # Small steps, since zlib gives nothing of a step that meets damage.
                data = self._inflater.decompress(given[:8192], _MAX_UNPACKED)
            except zlib.error as error:
                late = f"a wrong checksum: the gzip member that starts at {self.member_offset} is garbled"
                raise DamageError(late if "data check" in str(error) else "damaged gzip data") from error
            left = self._inflater.unused_data if self._inflater.eof else self._inflater.unconsumed_tail
            self._input = left + given[8192:]
            self._in_member += len(data)
            if data:
                return data
            if not given and not self._inflater.eof:
                raise DamageError("the file is cut short")

    def _fill(self, cross: bool = True) -> bool:
        if self._at == len(self._buffer):
            self._buffer, self._at = self._inflate(cross) if self.gzipped else self._take(), 0
        return bool(self._buffer)

    def read1(self, size: int = _MAX_UNPACKED) -> bytes:
        """Some bytes, or none at the end."""
        self._fill()
        data = self._buffer[self._at : self._at + size]
        self._at += len(data)
        return data

    def read(self, size: int) -> bytes:
        parts = []
        while size and (data := self.read1(size)):
            parts.append(data)
            size -= len(data)
        return b"".join(parts)

    def readline(self, limit: int) -> bytes:
        line = b""
        while len(line) < limit and not line.endswith(b"\n") and self._fill():
            end = self._buffer.find(b"\n", self._at) + 1 or len(self._buffer)
            line += self.read1(min(end - self._at, limit - len(line)))
        return line

    def skip_blank_lines(self, *, cross: bool) -> bool:
        """Return whether anything follows. Without `cross`, stop at the member's end, where its checksum is tested."""
        while self._fill(cross):
            if self._buffer[self._at] not in b"\r\n":
                return True
            self._at += 1
        return False

    def recover(self, after: int, start: bytes) -> int | None:
        """Go to the first place past an offset where the content begins with `start`, and return that offset."""
        mark, offset = GZIP_MARK if self.gzipped else start, after + 1
        while self._file.seekable():
            self._file.seek(offset)
            block = self._file.read(_BLOCK)
            at = block.find(mark)
            while at >= 0:
                if not self.gzipped or self._unpacks_to(offset + at, start):
                    self.restart(offset + at)
                    return offset + at
                at = block.find(mark, at + 1)
            if len(block) < _BLOCK:
                break
            offset += _BLOCK - len(mark)
        return None

    def _unpacks_to(self, offset: int, start: bytes) -> bool:
        self._file.seek(offset)
        try:
            data = zlib.decompressobj(31).decompress(self._file.read(2048), 256)
        except zlib.error:
            return False
        return bool(data) and data.startswith(start)

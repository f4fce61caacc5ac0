"""Write to a pipe without ever waiting for its reader.

A command that waited would keep its read transaction open, and SQLite's write-ahead log would grow for as long.
"""

import io
import os
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

CHUNK_BYTES = 1 << 16


@contextmanager
def spooled(stream: BinaryIO) -> Iterator[BinaryIO]:
    """What the reader has not yet taken waits in a temporary file. Leaving the context waits for the reader."""
    if not _can_block(stream):
        yield stream
        return
    stream.flush()
    spool = _Spool(stream.fileno())
    with io.BufferedWriter(spool, CHUNK_BYTES) as buffered:
        yield cast("BinaryIO", buffered)
    spool.wait()


def _can_block(stream: BinaryIO) -> bool:
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except io.UnsupportedOperation:
        return False


class _Spool(io.RawIOBase):
    def __init__(self, target: int) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  The thread closes it.
        self._changed = threading.Condition()
        self._start = self._end = 0  # Of the bytes that wait in the file.
        self._failure: OSError | None = None
        self._thread = threading.Thread(target=self._drain, args=(os.dup(target),), daemon=True)
        self._thread.start()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with self._changed:
            if self._failure:
                raise self._failure
            if self._start == self._end:  # The reader has caught up, so the file's space serves again.
                self._start = self._end = 0
            try:
                written = os.pwrite(self._file.fileno(), data, self._end)
            except OSError as error:
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
            self._end += written
            self._changed.notify()
        return written

    def close(self) -> None:
        with self._changed:
            super().close()
            self._changed.notify()

    def wait(self) -> None:
        self._thread.join()
        if self._failure:
            raise self._failure

    def _drain(self, target: int) -> None:
        try:
            while chunk := self._next_chunk():
                while chunk:
                    chunk = chunk[os.write(target, chunk) :]
        except OSError as error:
            with self._changed:
                self._failure = error
        finally:
            os.close(target)
            self._file.close()

    def _next_chunk(self) -> bytes:
        """Empty once the spool is closed and drained."""
        with self._changed:
            self._changed.wait_for(lambda: self._start < self._end or self.closed)
            chunk = os.pread(self._file.fileno(), min(CHUNK_BYTES, self._end - self._start), self._start)
            self._start += len(chunk)
            return chunk

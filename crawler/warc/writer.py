"""Write what a night fetched as WARC 1.1, with warcio, so that it can be replayed and audited."""

import gzip
import io
import os
import queue
import threading
import time
import uuid
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, Self

from warcio.recordbuilder import RecordBuilder
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler.core.clock import Clock, stamp
from crawler.core.errors import CensusError, InputError
from crawler.core.urls import target_of
from crawler.core.web import CODING_HEADERS, Request, Response

MAX_FILE_BYTES = 1_000_000_000
MAX_WAITING = 64


class _HttpHead(StatusAndHeaders):  # type: ignore[misc]
    """Headers written as the bytes that they were. warcio would percent-encode any that are not ASCII."""

    def to_ascii_bytes(self, filter_func: object = None) -> bytes:
        head: bytes = self.to_bytes(encoding="latin-1")
        return head


def _records(builder: RecordBuilder, request: Request, response: Response, when: str) -> tuple[Any, Any]:
    """The response record and the request record of one exchange."""
    # A body is stored decoded, so these headers would be false of it. They are kept under Common Crawl's names.
    received = [(f"x-crawler-{name}" if name in CODING_HEADERS else name, value) for name, value in response.headers]
    received.append(("content-length", str(len(response.body))))
    about = {"WARC-Date": when}
    if response.address:
        about["WARC-IP-Address"] = response.address
    if response.truncated:
        about["WARC-Truncated"] = "length"
    answer = builder.create_warc_record(
        request.url,
        "response",
        io.BytesIO(response.body),
        len(response.body),
        warc_headers_dict=about,
        http_headers=_HttpHead(f"{response.status} ", received, "HTTP/1.1"),
    )
    question = builder.create_warc_record(
        request.url,
        "request",
        warc_headers_dict={"WARC-Date": when, "WARC-Concurrent-To": answer.rec_headers["WARC-Record-ID"]},
        http_headers=_HttpHead(f"{target_of(request.url)} HTTP/1.1", request.headers, "GET"),
    )
    return answer, question


def _gzip_member(record: Any) -> bytes:
    """warcio's own compression is fixed at level 9, which is too slow for a night."""
    plain = io.BytesIO()
    WARCWriter(plain, gzip=False).write_record(record)
    return gzip.compress(plain.getvalue(), 3, mtime=0)


class WarcWriter:
    """A context manager. A thread compresses and writes, each record whole, to files that no other writer shares."""

    def __init__(self, folder: Path, clock: Clock = time.time, max_file_bytes: int = MAX_FILE_BYTES) -> None:
        self._folder, self._clock, self._max_file_bytes = folder, clock, max_file_bytes
        self._waiting: queue.Queue[tuple[Request, Response, float] | None] = queue.Queue(MAX_WAITING)
        self._thread = threading.Thread(target=self._drain, name="warc-writer", daemon=True)
        self._builder = RecordBuilder("1.1")
        self._file: BinaryIO | None = None
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self._folder}: cannot be made ({error.strerror})") from error
        if not os.access(self._folder, os.W_OK | os.X_OK):
            raise InputError(f"{self._folder}: cannot be written")
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()
        if kind is None:
            self._raise_failure()

    def write(self, request: Request, response: Response) -> None:
        """Queue an exchange. It blocks only while the disk is `MAX_WAITING` responses behind."""
        self._raise_failure()
        self._waiting.put((request, response, self._clock()))

    def _raise_failure(self) -> None:
        if self._failure:
            raise CensusError(f"{self._folder}: a WARC file cannot be written ({self._failure})") from self._failure

    def _drain(self) -> None:
        while True:
            fetched = self._waiting.get()
            try:
                if fetched is None:
                    self._close()
                elif self._failure is None:
                    self._append(fetched[0], fetched[1], stamp(fetched[2]))
            except Exception as error:  # Whatever it is, go on emptying the queue, or the night would hang.
                self._failure = self._failure or error
            if fetched is None:
                return

    def _append(self, request: Request, response: Response, when: str) -> None:
        if self._file is None:
            name = f"tld-census-{''.join(filter(str.isdecimal, when))}-{uuid.uuid4().hex[:12]}.warc.gz"
            self._file = (self._folder / name).open("xb")
            fields = {"software": f"tld-census/{version('tld-census')}", "format": "WARC File Format 1.1"}
            self._file.write(_gzip_member(self._builder.create_warcinfo_record(name, fields)))
        self._file.write(b"".join(map(_gzip_member, _records(self._builder, request, response, when))))
        self._file.flush()
        if self._file.tell() >= self._max_file_bytes:
            self._close()

    def _close(self) -> None:
        if self._file:
            with self._file as file:
                self._file = None
                os.fsync(file.fileno())

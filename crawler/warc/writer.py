"""Write what a night fetched as WARC 1.1, so that it can be replayed and audited."""

import base64
import gzip
import hashlib
import os
import queue
import threading
import time
import uuid
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO, Self

from crawler.core.clock import Clock, stamp
from crawler.core.errors import CensusError, InputError
from crawler.core.urls import target_of
from crawler.core.web import CODING_HEADERS, Request, Response

MAX_FILE_BYTES = 1_000_000_000
MAX_WAITING = 64


def _head(first_line: str, headers: Iterable[tuple[str, str]]) -> bytes:
    lines = [first_line, *(f"{name}: {value}" for name, value in headers), "", ""]
    return "\r\n".join(line.replace("\r", " ").replace("\n", " ") for line in lines).encode("latin-1", "replace")


def _digest(data: bytes) -> str:
    return f"sha1:{base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()}"


def _record_id() -> str:
    return f"<{uuid.uuid4().urn}>"


def _record(headers: dict[str, str], block: bytes) -> bytes:
    headers = {**headers, "WARC-Block-Digest": _digest(block), "Content-Length": str(len(block))}
    return gzip.compress(b"".join((_head("WARC/1.1", headers.items()), block, b"\r\n\r\n")), 3, mtime=0)


def _exchange(request: Request, response: Response, when: str) -> bytes:
    # A body is stored decoded, so these headers would be false of it. They are kept under Common Crawl's names.
    received = [(f"x-crawler-{name}" if name in CODING_HEADERS else name, value) for name, value in response.headers]
    answer = _head(f"HTTP/1.1 {response.status} ", [*received, ("content-length", str(len(response.body)))])
    host = [] if any(name.lower() == "host" for name, _ in request.headers) else [("Host", request.url.split("/")[2])]
    question = _head(f"GET {target_of(request.url)} HTTP/1.1", [*host, *request.headers])
    about = {"WARC-Record-ID": _record_id(), "WARC-Date": when, "WARC-Target-URI": request.url}
    of_request = about | {"WARC-Record-ID": _record_id(), "WARC-Concurrent-To": about["WARC-Record-ID"]}
    about["WARC-Payload-Digest"] = _digest(response.body)
    if response.address:
        about["WARC-IP-Address"] = response.address
    if response.truncated:
        about["WARC-Truncated"] = "length"
    return _record(
        {"WARC-Type": "response", **about, "Content-Type": "application/http; msgtype=response"}, answer + response.body
    ) + _record({"WARC-Type": "request", **of_request, "Content-Type": "application/http; msgtype=request"}, question)


class WarcWriter:
    """A context manager. A thread compresses and writes, each record whole, to files that no other writer shares."""

    def __init__(self, folder: Path, clock: Clock = time.time, max_file_bytes: int = MAX_FILE_BYTES) -> None:
        self._folder, self._clock, self._max_file_bytes = folder, clock, max_file_bytes
        self._waiting: queue.Queue[tuple[Request, Response, float] | None] = queue.Queue(MAX_WAITING)
        self._thread = threading.Thread(target=self._drain, name="warc-writer", daemon=True)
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
        """Waits only while the disk is `MAX_WAITING` responses behind."""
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
            about = {"WARC-Type": "warcinfo", "WARC-Record-ID": _record_id(), "WARC-Date": when, "WARC-Filename": name}
            fields = f"software: tld-census/{version('tld-census')}\r\nformat: WARC File Format 1.1\r\n"
            self._file.write(_record(about | {"Content-Type": "application/warc-fields"}, fields.encode()))
        self._file.write(_exchange(request, response, when))
        self._file.flush()
        if self._file.tell() >= self._max_file_bytes:
            self._close()

    def _close(self) -> None:
        if self._file:
            with self._file as file:
                self._file = None
                os.fsync(file.fileno())

"""The request log: one file of JSON lines for each day (UTC), which several processes may append to."""

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec

from crawler.core.errors import CensusError, InputError
from crawler.core.urls import host_of, is_within

_NAME = "requests-{}.jsonl"


class LoggedRequest(msgspec.Struct, frozen=True, gc=False):
    time: datetime  # When it started.
    address: str
    domain: str  # The name being visited.
    url: str
    outcome: str  # The HTTP status, or the reason that there was none.
    size: int  # Of the body, inflated.
    seconds: float

    def concerns(self, domain: str) -> bool:
        return is_within(self.domain, domain) or is_within(host_of(self.url), domain)


_decode = msgspec.json.Decoder(LoggedRequest).decode


class RequestLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._day: date | None = None
        self._file = -1
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot hold the request log ({error.strerror})") from error

    def write(self, entry: LoggedRequest) -> None:
        """One unbuffered append, so that a kill loses nothing and two writers never mix their lines."""
        line = msgspec.json.encode(entry) + b"\n"
        try:
            if (day := entry.time.date()) != self._day:
                self.close()
                self._file = os.open(self._folder / _NAME.format(day), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o640)
                self._day = day
            while line:
                line = line[os.write(self._file, line) :]
        except OSError as error:
            raise CensusError(f"{self._folder}: the request log cannot be written ({error.strerror})") from error

    def close(self) -> None:
        if self._day:
            self._day = None
            os.close(self._file)


def _days(folder: Path) -> Iterator[tuple[date, Path]]:
    for path in sorted(folder.glob(_NAME.format("*"))):
        try:
            yield date.fromisoformat(path.stem.partition("-")[2]), path
        except ValueError:
            continue


def logged_days(folder: Path) -> list[date]:
    return [day for day, _ in _days(folder)]


def _entry(line: bytes) -> LoggedRequest | None:
    """None for a line that was erased. A full disk can leave half a line in front of a whole one."""
    try:
        return _decode(line[max(0, line.rfind(b'{"time":')) :])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def read_log(
    folder: Path, since: datetime | None = None, until: datetime | None = None, domain: str | None = None
) -> Iterator[LoggedRequest]:
    """The requests that started in a window, in the order in which they ended."""
    needle = (domain or "").encode()
    for day, path in _days(folder):
        if (since and day < since.astimezone(UTC).date()) or (until and day > until.astimezone(UTC).date()):
            continue
        with path.open("rb") as lines:
            for entry in filter(None, (_entry(line) for line in lines if needle in line)):
                in_window = not (since and entry.time < since) and not (until and entry.time >= until)
                if in_window and (domain is None or entry.concerns(domain)):
                    yield entry


def expire(folder: Path, before: date) -> int:
    """Delete the days before this one, and return how many there were."""
    old = [path for day, path in _days(folder) if day < before]
    for path in old:
        path.unlink(missing_ok=True)
    return len(old)


def erase(folder: Path, *domains: str) -> int:
    """Blank these domains' lines in place, which is safe while a night appends, and return how many there were."""
    wanted, erased = set(domains), 0
    needle = domains[0].encode() if len(wanted) == 1 else b""
    for _, path in _days(folder):
        with path.open("r+b") as file:
            at = 0
            for line in file:
                entry = _entry(line) if needle in line else None
                if entry and not wanted.isdisjoint((*_parents(entry.domain), *_parents(host_of(entry.url)))):
                    os.pwrite(file.fileno(), b" " * len(line.rstrip(b"\n")), at)
                    erased += 1
                at += len(line)
    return erased


def _parents(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]

"""Gather captures by URL, on disk, so that a file of any size and order takes the same memory."""

import hashlib
import itertools
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from crawler.urls import page_key, resolve
from registry.archive.captures import Capture, domain_of, is_html, pack_times, unpack_times

BATCH_CAPTURES = 100_000
BATCH_CHARACTERS = 10_000_000
_WITHOUT_SCHEME = re.compile(r"[\w-]+\.[\w.-]+(?::\d+)?(?:/|$)")  # As in some old indexes.
_SCHEMA = """
CREATE TABLE urls (domain TEXT, id INTEGER, url TEXT, succeeded INTEGER, times BLOB);
CREATE TABLE domains (domain TEXT PRIMARY KEY, first INTEGER, last INTEGER) WITHOUT ROWID;
"""
_ADD_DOMAIN = """
INSERT INTO domains VALUES (?, ?, ?)
ON CONFLICT DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)
"""


class Url(NamedTuple):
    domain: str
    id: int
    url: str
    succeeded: bool  # Some capture of it is HTML with a 2xx status.
    times: bytes


def merge(same: Sequence[Url]) -> Url:
    """What is known of one URL from several sources, whatever their order and however often each comes."""
    if len(same) == 1:
        return same[0]
    best = min(same, key=lambda url: (not url.succeeded, len(url.url), url.url))
    return best._replace(times=pack_times({time for url in same for time in unpack_times(url.times)}))


class _Seen:
    __slots__ = ("other_times", "succeeded", "times")

    def __init__(self) -> None:
        self.times: set[int] = set()  # Of the captures that are HTML, or may be.
        self.other_times: list[int] = []
        self.succeeded = False


class Staging:
    def __init__(self, scratch: sqlite3.Connection, wanted: Callable[[str], bool]) -> None:
        self._db, self._wanted = scratch, wanted
        self.counts: Counter[str] = Counter()
        scratch.executescript(_SCHEMA)

    def add(self, captures: Iterable[Capture]) -> None:
        batch: dict[str, _Seen] = {}
        count = characters = 0
        for url, time, media_type, status in captures:
            if (seen := batch.get(url)) is None:
                seen = batch[url] = _Seen()
                characters += len(url)
            html = media_type == "text/html" or is_html(url, media_type)
            if html is False:
                seen.other_times.append(time)
            else:
                seen.times.add(time)
                if html and status[0] == "2":
                    seen.succeeded = True
            count += 1
            if count % BATCH_CAPTURES == 0 or characters > BATCH_CHARACTERS:
                self._write(batch)
                batch, characters = {}, 0
        self._write(batch)
        self.counts["captures"] += count

    def _write(self, batch: dict[str, _Seen]) -> None:
        rows, spans = [], dict[str, tuple[int, int]]()
        for text, seen in batch.items():
            url = resolve("about:blank", f"http://{text}" if _WITHOUT_SCHEME.match(text) else text)
            domain = domain_of(url) if url else None
            if not (url and domain and self._wanted(domain)):
                self.counts["left out"] += len(seen.times) + len(seen.other_times)
                continue
            times = (*seen.times, *seen.other_times, *spans.get(domain, ()))
            spans[domain] = min(times), max(times)
            if seen.times:
                digest = hashlib.blake2b(page_key(url).encode(), digest_size=8).digest()
                rows.append((domain, int.from_bytes(digest, signed=True), url, seen.succeeded, pack_times(seen.times)))
        self._db.executemany("INSERT INTO urls VALUES (?, ?, ?, ?, ?)", rows)
        self._db.executemany(_ADD_DOMAIN, ((domain, *span) for domain, span in spans.items()))

    def domains(self) -> Iterator[tuple[str, int, int]]:
        """Each with the times of its first and last capture of any kind."""
        yield from self._db.execute("SELECT * FROM domains ORDER BY domain")

    def urls(self) -> Iterator[Url]:
        """Each once, by domain."""
        rows = self._db.execute("SELECT * FROM urls ORDER BY domain, id")
        for _, same in itertools.groupby(rows, itemgetter(0, 1)):
            yield merge(list(itertools.starmap(Url, same)))

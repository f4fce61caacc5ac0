"""Gather captures by URL, on disk, so that a file of any size and order takes the same memory."""

import hashlib
import itertools
import re
import sqlite3
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeVar

from crawler.core.urls import page_key, resolve
from crawler.warc.captures import Capture, domain_of, is_html, pack_times, unpack_times

T = TypeVar("T")
BATCH_CAPTURES = 100_000
BATCH_CHARACTERS = 10_000_000
_URLS_AT_ONCE = 2_000
_MARK = struct.Struct("<I??")  # A capture: its time, whether it may be HTML, and whether it is HTML that succeeded.
_WITHOUT_SCHEME = re.compile(r"[\w-]+\.[\w.-]+(?::\d+)?(?:/|$)")  # As in some old indexes.
_SCHEMA = """
CREATE TABLE captures (text TEXT, marks BLOB);
CREATE TABLE urls (domain TEXT, id INTEGER, url TEXT, succeeded INTEGER, times BLOB);
CREATE TABLE domains (domain TEXT PRIMARY KEY, first INTEGER, last INTEGER) WITHOUT ROWID;
"""
_ADD_CAPTURES = "INSERT INTO captures VALUES (?, ?)"
_ADD_DOMAIN = """
INSERT INTO domains VALUES (?, ?, ?)
ON CONFLICT DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)
"""


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(itertools.islice(iterator, size)):
        yield batch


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


class Staging:
    """Call `add` for each file, then `finish`. A URL is parsed once, however far apart its captures are."""

    def __init__(self, scratch: sqlite3.Connection, wanted: Callable[[str], bool]) -> None:
        self._db, self._wanted = scratch, wanted
        self.counts: Counter[str] = Counter()
        scratch.executescript(_SCHEMA)

    def add(self, captures: Iterable[Capture]) -> None:
        batch: defaultdict[str, bytearray] = defaultdict(bytearray)
        count = characters = 0
        for url, time, media_type, status in captures:
            html = media_type == "text/html" or is_html(url, media_type)
            batch[url] += _MARK.pack(time, html is not False, html and status[0] == "2")
            count += 1
            characters += len(url)
            if count % BATCH_CAPTURES == 0 or characters > BATCH_CHARACTERS:
                self._db.executemany(_ADD_CAPTURES, batch.items())
                batch, characters = defaultdict(bytearray), 0
        self._db.executemany(_ADD_CAPTURES, batch.items())
        self.counts["captures"] += count

    def finish(self) -> None:
        rows = self._db.execute("SELECT * FROM captures ORDER BY text")
        gathered = ((text, b"".join([row[1] for row in same])) for text, same in itertools.groupby(rows, itemgetter(0)))
        for some in batches(gathered, _URLS_AT_ONCE):
            self._add_urls(some)

    def _add_urls(self, gathered: list[tuple[str, bytes]]) -> None:
        rows, spans = [], dict[str, tuple[int, int]]()
        for text, marks in gathered:
            times, may_be_html, succeeded = zip(*_MARK.iter_unpack(marks), strict=True)
            url = resolve("about:blank", f"http://{text}" if _WITHOUT_SCHEME.match(text) else text)
            domain = domain_of(url) if url else None
            if not (url and domain and self._wanted(domain)):
                self.counts["left out"] += len(times)
                continue
            span = times + spans.get(domain, ())
            spans[domain] = min(span), max(span)
            if kept := set(itertools.compress(times, may_be_html)):
                digest = hashlib.blake2b(page_key(url).encode(), digest_size=8).digest()
                rows.append((domain, int.from_bytes(digest, signed=True), url, any(succeeded), pack_times(kept)))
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

"""Group captures by URL in a scratch database, then merge them into the store. Any file takes the same memory."""

import hashlib
import itertools
import re
import sqlite3
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

from crawler.core.clock import stamp
from crawler.core.urls import resolve, url_key
from crawler.warc.captures import Capture, domain_of, is_html, pack_times, unpack_times
from registry.store import Store, archive
from registry.store.archive import ArchivedUrl, CaptureSpan

T = TypeVar("T")
BATCH_CAPTURES = 100_000
BATCH_CHARACTERS = 10_000_000
_URLS_AT_ONCE = 2_000
_ROWS_A_TRANSACTION = 5_000
_CAPTURE = struct.Struct("<I??")  # A capture: its time, whether it may be HTML, and whether it is HTML that succeeded.
_WITHOUT_SCHEME = re.compile(r"[\w-]+\.[\w.-]+(?::\d+)?(?:/|$)")  # As in some old indexes.
_SCHEMA = """
CREATE TABLE captures (text TEXT, packed BLOB);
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


def merge(same: Sequence[ArchivedUrl]) -> ArchivedUrl:
    """Join the entries of one URL. Their order and repetition make no difference."""
    if len(same) == 1:
        return same[0]
    best = min(same, key=lambda url: (not url.succeeded, len(url.url), url.url))
    return best._replace(times=pack_times({time for url in same for time in unpack_times(url.times)}))


class CaptureStaging:
    """Call `add` for each file, then `finish`, then `merge_into`. Each URL is parsed only once."""

    def __init__(self, scratch: sqlite3.Connection, wanted: Callable[[str], bool]) -> None:
        self._db, self._wanted = scratch, wanted
        self.counts: Counter[str] = Counter()
        scratch.executescript(_SCHEMA)

    def add(self, captures: Iterable[Capture]) -> None:
        batch: defaultdict[str, bytearray] = defaultdict(bytearray)
        count = characters = 0
        for url, time, media_type, status in captures:
            html = media_type == "text/html" or is_html(url, media_type)
            batch[url] += _CAPTURE.pack(time, html is not False, html and status[0] == "2")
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
        for text, packed in gathered:
            times, may_be_html, succeeded = zip(*_CAPTURE.iter_unpack(packed), strict=True)
            url = resolve("about:blank", f"http://{text}" if _WITHOUT_SCHEME.match(text) else text)
            domain = domain_of(url) if url else None
            if not (url and domain and self._wanted(domain)):
                self.counts["left out"] += len(times)
                continue
            span = times + spans.get(domain, ())
            spans[domain] = min(span), max(span)
            if kept := set(itertools.compress(times, may_be_html)):
                digest = hashlib.blake2b(str(url_key(url)).encode(), digest_size=8).digest()
                rows.append((domain, int.from_bytes(digest, signed=True), url, any(succeeded), pack_times(kept)))
        self._db.executemany("INSERT INTO urls VALUES (?, ?, ?, ?, ?)", rows)
        self._db.executemany(_ADD_DOMAIN, ((domain, *span) for domain, span in spans.items()))

    def merge_into(self, store: Store) -> None:
        """Capture times are sets, so reading a file twice adds nothing."""
        for spans in batches(self.domains(), _ROWS_A_TRANSACTION):
            with archive.write_alone(store) as connection:
                archive.widen_spans(connection, [CaptureSpan(name, stamp(a), stamp(z)) for name, a, z in spans])
            self.counts["domains"] += len(spans)
        for urls in batches(self.urls(), _ROWS_A_TRANSACTION):
            with archive.write_alone(store) as connection:
                known = archive.stored_urls(connection, urls)
                merged = (merge([known[url[:2]], url]) if url[:2] in known else url for url in urls)
                archive.save_urls(connection, [url for url in merged if url != known.get(url[:2])])
            kept = [url for url in urls if url.succeeded]
            self.counts.update({"kept urls": len(kept), "kept captures": sum(len(url.times) // 4 for url in kept)})

    def domains(self) -> Iterator[tuple[str, int, int]]:
        """Each staged domain, with the times of its first and last capture of any kind."""
        yield from self._db.execute("SELECT * FROM domains ORDER BY domain")

    def urls(self) -> Iterator[ArchivedUrl]:
        """Each staged URL once, by domain."""
        rows = self._db.execute("SELECT * FROM urls ORDER BY domain, id")
        for _, same in itertools.groupby(rows, itemgetter(0, 1)):
            yield merge(list(itertools.starmap(ArchivedUrl, same)))

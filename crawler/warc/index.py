"""An index of the responses in a set of WARC files, in a scratch SQLite file that lasts for one run."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from crawler.core.errors import CensusError
from crawler.core.urls import resolve, url_key
from crawler.core.web import CODING_HEADERS, Response
from crawler.warc.captures import Capture, domain_of, is_html, parse_time
from crawler.warc.files import Damage, open_archive
from crawler.warc.messages import ArchivedMessage, parse_message, to_response
from crawler.warc.records import WarcRecord, read_record_at, read_records
from crawler.warc.unpacking import DamageError

# `status` is null for a revisit that stands for an earlier response, head and all. `block` holds a record that has no
# offset to be read from.
_SCHEMA = """
CREATE TABLE responses (
    id INTEGER PRIMARY KEY, url TEXT, page TEXT, domain TEXT, time INTEGER, status INTEGER, media_type TEXT,
    record_id TEXT, concurrent_to TEXT, digest TEXT, revisit INTEGER, refers_to TEXT, refers_to_url TEXT,
    refers_to_time INTEGER, file INTEGER, offset INTEGER, address TEXT, truncated INTEGER, block BLOB
);
CREATE TABLE not_get (record_id TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_FINISH = """
DELETE FROM responses WHERE record_id IN not_get OR concurrent_to IN not_get;
CREATE INDEX by_page ON responses (page, time);
CREATE INDEX by_digest ON responses (digest) WHERE NOT revisit;
CREATE INDEX by_record ON responses (record_id) WHERE NOT revisit;
CREATE INDEX by_domain ON responses (domain, time);
"""
_NOT_MODIFIED, _PARTIAL = 304, 206
_SAME_FETCH_SECONDS = 60
_EMPTY_DIGEST = "SHA1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"


class IndexEntry(NamedTuple):
    """A response whose body is available: in its own record, or in the one that it revisits."""

    url: str
    time: int
    status: int
    head: int  # Rows of the index.
    body: int


class WarcIndex:
    """Finds archived responses by URL and time. `add` each file, then `finish`, then query it."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db, self._paths = scratch, list[Path]()
        scratch.executescript(_SCHEMA)

    def add(self, damage: Damage) -> int:
        """Index the file at `damage.path`, and return its number of responses."""
        self._paths.append(damage.path)
        with open_archive(damage.path) as stream:
            return sum(self._add_record(record, damage) for record in read_records(stream, damage))

    def _add_record(self, record: WarcRecord, damage: Damage) -> bool:
        kind = record.get("type").lower()
        if kind == "request" and record.block.startswith((b"HEAD ", b"POST ", b"PUT ", b"OPTIONS ")):
            ids = [(value,) for value in (record.get("record-id"), record.get("concurrent-to")) if value]
            self._db.executemany("INSERT OR IGNORE INTO not_get VALUES (?)", ids)
        if kind not in ("response", "revisit"):
            return False
        url = resolve("about:blank", record.get("target-uri"))
        if url is None or (domain := domain_of(url)) is None:
            return False
        message = parse_message(record.block)
        if (time := _time_or_none(record.get("date"))) is None:
            damage.at(record.offset or 0, "the record has no valid date, and was skipped")
            return False
        if kind == "response" and (message is None or _lacks_its_body(message)):
            return False
        if message and message.head.status == _NOT_MODIFIED:
            message = None
        media_type = message.head.header("content-type").partition(";")[0].strip() if message else ""
        block = None
        if record.offset is None:
            is_page = is_html(url, media_type) is not False
            block = record.block if is_page or not message else record.block.removesuffix(message.payload)
        self._db.execute(
            f"INSERT INTO responses VALUES (NULL{', ?' * 18})",
            (
                *(url, str(url_key(url)), domain, time, message.head.status if message else None, media_type),
                *(record.get("record-id"), record.get("concurrent-to"), record.get("payload-digest").upper()),
                *(kind == "revisit" or not message, record.get("refers-to")),
                resolve("about:blank", record.get("refers-to-target-uri")) or url,
                _time_or_none(record.get("refers-to-date")),
                *(len(self._paths) - 1, record.offset, record.get("ip-address") or None, record.truncated, block),
            ),
        )
        return True

    def finish(self) -> None:
        self._db.executescript(_FINISH)

    def captures(self) -> Iterator[Capture]:
        query = "SELECT url, time, media_type, coalesce(status, '-') || '' FROM responses"
        yield from self._db.execute(query)

    def domains(self) -> Iterator[tuple[str, int]]:
        """Each domain, with the time of its latest capture."""
        yield from self._db.execute("SELECT domain, max(time) FROM responses GROUP BY domain ORDER BY domain")

    def latest(self, page: str, before: int) -> IndexEntry | None:
        query = "SELECT * FROM responses WHERE page = ? AND time < ? ORDER BY time DESC, url"
        return self._first(query, page, before)

    def spellings(self, page: str, since: int, until: int) -> list[str]:
        query = "SELECT DISTINCT url FROM responses WHERE page = ? AND time BETWEEN ? AND ? LIMIT 20"
        return [url for (url,) in self._db.execute(query, (page, since, until))]

    def nearest(self, url: str, time: int, within: int, *, any_spelling: bool = False) -> IndexEntry | None:
        """The capture closest to `time`. Within a minute a success wins, since crawlers retry."""
        query = f"""
            SELECT * FROM responses WHERE page = ?1 AND time BETWEEN ?2 - ?3 AND ?2 + ?3
            AND {"(url = ?4 OR coalesce(status, 200) < 300)" if any_spelling else "url = ?4"}
            ORDER BY abs(time - ?2) / {_SAME_FETCH_SECONDS}, coalesce(status, 200) >= 300, abs(time - ?2), url, digest
        """
        return self._first(query, str(url_key(url)), time, within, url)

    def _rows(self, query: str, *values: object) -> sqlite3.Cursor:
        cursor = self._db.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(query, values)

    def _first(self, query: str, *values: object) -> IndexEntry | None:
        for row in self._rows(query, *values):
            # A redirect or an error needs no body.
            original = self._original(row) if row["revisit"] and (row["status"] or 200) < 300 else row
            if original:
                head = row if row["status"] else original
                return IndexEntry(row["url"], row["time"], head["status"], head["id"], original["id"])
        return None

    def _original(self, revisit: sqlite3.Row) -> sqlite3.Row | None:
        select = "SELECT * FROM responses WHERE NOT revisit AND"
        url, digest, page = revisit["refers_to_url"], revisit["digest"], str(url_key(revisit["refers_to_url"]))
        ways: list[tuple[Any, ...]] = [
            ("record_id = ?", revisit["refers_to"] or None),
            ("page = ? AND url = ? AND time = ? ORDER BY status", page, url, revisit["refers_to_time"]),
        ]
        if revisit["status"] or digest not in ("", _EMPTY_DIGEST):
            ways.append(("digest = ?", digest or None))
        else:  # "Not modified" names no body: it is the last that the URL gave.
            last = "page = ? AND url = ? AND time <= ? AND status < 300 ORDER BY time DESC"
            ways.append((last, page, url, revisit["time"]))
        found = (self._rows(f"{select} {condition} LIMIT 1", *values).fetchone() for condition, *values in ways)
        return next(filter(None, found), None)

    def _load(self, row_id: int) -> tuple[sqlite3.Row, ArchivedMessage]:
        row = self._rows("SELECT * FROM responses WHERE id = ?", row_id).fetchone()
        path = self._paths[row["file"]]
        try:
            message = parse_message(row["block"] or read_record_at(path, row["offset"]).block)
        except DamageError:
            message = None
        if message is None:
            raise CensusError(f"{path}: changed while it was being read")
        return row, message

    def response(self, entry: IndexEntry) -> Response:
        row, message = self._load(entry.body)
        address = row["address"]
        if entry.head != entry.body:
            # The revisit has its own status and headers, but the body is coded as the original's say.
            head_row, (head, _) = self._load(entry.head)
            headers = [header for header in head.headers if header[0] not in CODING_HEADERS]
            headers += [header for header in message.head.headers if header[0] in CODING_HEADERS]
            message = message._replace(head=replace(message.head, status=head.status, headers=tuple(headers)))
            address = head_row["address"]
        return to_response(entry.url, message, bool(row["truncated"]), address)


def _time_or_none(text: str) -> int | None:
    try:
        return parse_time(text)
    except ValueError:
        return None


def _lacks_its_body(message: ArchivedMessage) -> bool:
    """Whether it is a range, or a head stored alone. Either would read as a blank page."""
    head = message.head
    return head.status == _PARTIAL or (head.status < 300 and bool(head.length or head.chunked) and not message.payload)

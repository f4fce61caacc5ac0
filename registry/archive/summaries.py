"""From all the stored URLs of a domain: its years, its mentions of entities, and what the URLs suggest of its site."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import zstandard
from sqlalchemy import Connection, Row, delete, insert, select

from crawler.core.status import Reason
from crawler.warc.captures import unpack_times, year_of
from registry.archive.annotation import Annotator
from registry.archive.figures import UNKNOWN
from registry.archive.merging import write_alone
from registry.core.record import Record
from registry.store import Store
from registry.store.database import upsert
from registry.store.packing import pack
from registry.store.saving import save_archived
from registry.store.tables.archive import archive_domains, archive_mentions, archive_urls, archive_years
from structure.urls import describe_urls

SAMPLE_URLS = 1_000
SHORTEST_URLS = 100  # Beside the sample, since they are the top of the hierarchy.
_DOMAINS_AT_ONCE, _URLS_AT_ONCE = 200, 5_000

Guesser = Callable[[str, Iterable[str]], tuple[str, float]]


@dataclass
class _Summary:
    urls: Counter[tuple[int, str]] = field(default_factory=Counter)  # By year and language, as are the captures.
    captures: Counter[tuple[int, str]] = field(default_factory=Counter)
    total: int = 0
    sample: list[str] = field(default_factory=list)  # The first by id, which is a hash, so the sample is a fair one.
    words: list[str] = field(default_factory=list)
    shortest: list[tuple[int, str]] = field(default_factory=list)


class Summariser:
    """Works in short transactions, so that a night can write between them."""

    def __init__(self, store: Store, annotator: Annotator, guess: Guesser, at: str) -> None:
        self._store, self._annotator, self._guess, self._at = store, annotator, guess, at

    def run(self) -> None:
        """Summarise every domain that waits for it, those of an interrupted run too."""
        column, after = archive_domains.c, ""
        waiting = select(archive_domains).where(~column.summarised).order_by(column.domain).limit(_DOMAINS_AT_ONCE)
        while True:
            with self._store.read() as connection:
                domains = connection.execute(waiting.where(column.domain > after)).all()
            if not domains:
                return
            self._summarise(domains)
            after = domains[-1].domain

    def _summarise(self, domains: Iterable[Row[Any]]) -> None:
        summaries = {row.domain: _Summary() for row in domains}
        with write_alone(self._store) as connection:
            connection.execute(delete(archive_mentions).where(archive_mentions.c.domain.in_(summaries)))
        url = archive_urls.c
        query = select(url.domain, url.id, url.url, url.times).where(url.domain.in_(summaries), url.succeeded)
        for urls in self._pages(query):
            mentions = [mention for row in urls for mention in self._add(summaries[row.domain], row)]
            with write_alone(self._store) as connection:
                upsert(connection, archive_mentions, mentions)
        rows = [self._describe(row, summaries[row.domain]) for row in domains]
        with write_alone(self._store) as connection:
            self._save(connection, rows, summaries)

    def _pages(self, query: Any) -> Iterator[list[Row[Any]]]:
        with self._store.read() as connection:
            ordered = query.order_by(archive_urls.c.domain, archive_urls.c.id)
            with connection.execute(ordered.execution_options(yield_per=_URLS_AT_ONCE)) as result:
                yield from map(list, result.partitions())

    def _add(self, summary: _Summary, row: Row[Any]) -> list[dict[str, Any]]:
        """Count a URL, and return its rows of mentions."""
        domain, url_id, url, times = row.domain, row.id, row.url, row.times
        words, language, entities = self._annotator.annotate(url)
        years = Counter(map(year_of, unpack_times(times)))
        for year, captures in years.items():
            summary.urls[year, language or UNKNOWN] += 1
            summary.captures[year, language or UNKNOWN] += captures
        summary.total += 1
        if summary.total <= SAMPLE_URLS:
            summary.sample.append(url)
            summary.words += words
        add = heapq.heappush if len(summary.shortest) < SHORTEST_URLS else heapq.heappushpop
        add(summary.shortest, (-len(url), url))
        return [
            {"domain": domain, "url_id": url_id, "year": year, "name": name, "kind": kind.value, "captures": captures}
            for name, kind in entities
            for year, captures in years.items()
        ]

    def _describe(self, row: Row[Any], summary: _Summary) -> dict[str, Any]:
        category, confidence = self._guess(row.domain, summary.words)
        sample = sorted({*summary.sample, *(url for _, url in summary.shortest)})
        from_urls = {
            "category": category,
            "confidence": confidence,
            "first_capture": row.first_capture,
            "last_capture": row.last_capture,
            "captures": summary.captures.total(),
            **describe_urls(sample),
            "urls": summary.total,
            "urls_sampled": len(sample),
        }
        packed = zstandard.compress(msgspec.json.encode(from_urls), 3)
        return row._asdict() | {"summarised": True, "guess": category, "confidence": confidence, "from_urls": packed}

    def _save(self, connection: Connection, rows: list[dict[str, Any]], summaries: dict[str, _Summary]) -> None:
        connection.execute(delete(archive_years).where(archive_years.c.domain.in_(summaries)))
        years = [
            {"domain": domain, "year": key[0], "language": key[1], "urls": urls, "captures": summary.captures[key]}
            for domain, summary in summaries.items()
            for key, urls in sorted(summary.urls.items())
        ]
        if years:
            connection.execute(insert(archive_years), years)
        upsert(connection, archive_domains, rows)
        reason = Reason.URLS_ONLY
        bare = [(pack(Record(row["domain"], reason.status.value, reason.value)), row["last_capture"]) for row in rows]
        save_archived(connection, bare, at=self._at)

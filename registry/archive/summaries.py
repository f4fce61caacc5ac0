"""Summarise each domain's archived URLs: counts by year, mentions of entities, and a guess at its category."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import msgspec
import zstandard

from crawler.core.status import Reason
from crawler.warc.captures import unpack_times, year_of
from registry.archive.annotation import Annotator
from registry.core.packing import pack
from registry.core.record import Record
from registry.store import Store, archive
from registry.store.archive import ArchivedUrl, CaptureSpan, Mention, UrlSummary, YearCount
from registry.store.archive_figures import UNKNOWN
from registry.store.saving import save_archived
from structure.urls import describe_urls

SAMPLE_URLS = 1_000
SHORTEST_URLS = 100  # Beside the sample, since they are the top of the hierarchy.
_DOMAINS_AT_ONCE, _URLS_AT_ONCE = 200, 5_000

Guesser = Callable[[str, Iterable[str]], tuple[str, float]]


@dataclass
class _Tally:
    urls: Counter[tuple[int, str]] = field(default_factory=Counter)  # By year and language, as are the captures.
    captures: Counter[tuple[int, str]] = field(default_factory=Counter)
    total: int = 0
    sample: list[str] = field(default_factory=list)  # The first by id, which is a hash, so the sample is a fair one.
    words: list[str] = field(default_factory=list)
    shortest: list[tuple[int, str]] = field(default_factory=list)


class Summariser:
    """Makes the summaries that are due, in short transactions, so that a night can write between them."""

    def __init__(self, store: Store, annotator: Annotator, guess: Guesser, at: str) -> None:
        self._store, self._annotator, self._guess, self._at = store, annotator, guess, at

    def run(self) -> None:
        """Summarise every domain that waits for it, those of an interrupted run too."""
        after = ""
        while True:
            with self._store.read() as connection:
                spans = archive.unsummarised(connection, after, _DOMAINS_AT_ONCE)
            if not spans:
                return
            self._summarise(spans)
            after = spans[-1].domain

    def _summarise(self, spans: list[CaptureSpan]) -> None:
        tallies = {span.domain: _Tally() for span in spans}
        with archive.write_alone(self._store) as connection:
            archive.delete_mentions(connection, tallies)
        with self._store.read() as reading:
            for urls in archive.succeeded_urls(reading, tallies, _URLS_AT_ONCE):
                mentions = [mention for url in urls for mention in self._add(tallies[url.domain], url)]
                with archive.write_alone(self._store) as connection:
                    archive.save_mentions(connection, mentions)
        summaries = [self._describe(span, tallies[span.domain]) for span in spans]
        reason = Reason.URLS_ONLY
        bare = [(pack(Record(span.domain, reason.status.value, reason.value)), span.last_capture) for span in spans]
        with archive.write_alone(self._store) as connection:
            archive.save_summaries(connection, summaries)
            save_archived(connection, bare, at=self._at)

    def _add(self, tally: _Tally, archived: ArchivedUrl) -> list[Mention]:
        """Count a URL, and return its mentions."""
        domain, url_id, url, _, times = archived
        words, language, entities = self._annotator.annotate(url)
        years = Counter(map(year_of, unpack_times(times)))
        for year, captures in years.items():
            tally.urls[year, language or UNKNOWN] += 1
            tally.captures[year, language or UNKNOWN] += captures
        tally.total += 1
        if tally.total <= SAMPLE_URLS:
            tally.sample.append(url)
            tally.words += words
        add = heapq.heappush if len(tally.shortest) < SHORTEST_URLS else heapq.heappushpop
        add(tally.shortest, (-len(url), url))
        return [
            Mention(domain, url_id, year, name, kind.value, captures)
            for name, kind in entities
            for year, captures in years.items()
        ]

    def _describe(self, span: CaptureSpan, tally: _Tally) -> UrlSummary:
        category, confidence = self._guess(span.domain, tally.words)
        sample = sorted({*tally.sample, *(url for _, url in tally.shortest)})
        from_urls = {
            "category": category,
            "confidence": confidence,
            "first_capture": span.first_capture,
            "last_capture": span.last_capture,
            "captures": tally.captures.total(),
            **describe_urls(sample),
            "urls": tally.total,
            "urls_sampled": len(sample),
        }
        packed = zstandard.compress(msgspec.json.encode(from_urls), 3)
        years = [YearCount(span.domain, *key, urls, tally.captures[key]) for key, urls in sorted(tally.urls.items())]
        return UrlSummary(span, category, confidence, packed, years)

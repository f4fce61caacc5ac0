"""Sampling that mixes breadth and depth, skips no kind of page, and gets out of endless URL spaces."""

import re
from collections.abc import Iterable
from enum import Enum, StrEnum

from crawler.core.site import Page
from crawler.core.urls import UrlKey, is_file, url_key
from structure.addresses import stem
from structure.crawling.queue import PatternQueue
from structure.fields.dates import month_numbers

MAX_KNOWN = 50_000  # URLs.
MAX_GUESSES = 30  # Folders that are asked for with no link to them.
MAX_FOLDERS = 12
MAX_PARAMETERS = 10
MAX_REPEATS = 3  # Of one folder's name in a path.
BARREN_RUN = 20  # Pages of one pattern in a row that say nothing new, after which it is taken for a trap.
DEEP = 12  # Links followed, from which pages that differ only in their numbers are taken for an endless chain.

_DATED = re.compile(
    r"(?<!\d)(?:19|20|21)\d\d[/_.-]?[01]?\d(?:[0-3]\d)?(?!\d)|(?:year|anno|jahr|date|month|mese)=|calend"
)
_WORD = re.compile(r"[^\W\d_]{2,}")


class Skipped(StrEnum):
    TRAP = "trap"
    DUPLICATE = "duplicate"
    WORTHLESS = "worthless"


class _News(Enum):
    NONE = 0
    NUMBERS = 1  # And months' names.
    WORDS = 2


class Sampler:
    def __init__(self) -> None:
        self.asked: list[str] = []
        self.skipped: dict[str, Skipped] = {}
        self.frontier = PatternQueue()
        self._host: str | None = None
        self._depths: dict[UrlKey, int] = {}  # Every URL known, by the links followed to it.
        self._read: set[UrlKey] = set()
        self._seen_urls: set[str] = set()
        self._folders: dict[UrlKey, str] = {}  # Those not yet guessed, with their URLs.
        self._stems: set[str] = set()
        self._guessed: set[str] = set()
        self._texts: set[int] = set()
        self._news: list[tuple[str, _News]] = []
        # By pattern and by path: pages in a row with no new text, and with no new words.
        self._runs: dict[str, tuple[int, int]] = {}

    def add(self, page: Page) -> None:
        key = url_key(page.url)
        self._host = self._host or key.host
        if key.host != self._host or (self._read and page.url in self._guessed and page.not_a_site):
            return
        self._read.add(key)
        depth = self._depths.setdefault(key, self._depths[url_key(self.asked[-1])] if self.asked else 0)
        urls = [*page.frames, *(link.url for link in page.links), *page.alternates.values()]
        self._note_folders(page.url, key)
        known = len(self._depths)
        self.offer(urls, depth + 1)
        news = self._novelty(page)
        # Pages that lead nowhere new run out by themselves, but a calendar has thirty such for every month.
        if news is _News.WORDS or len(self._depths) > known or _DATED.search(page.url):
            self._news.append((page.url, news))
            self._count_run(page.url, news)

    def offer(self, urls: Iterable[str], depth: int = 1) -> None:
        """Make URLs known, such as those of sitemap.xml."""
        fresh = []
        for url in urls:
            if url in self._seen_urls or len(self._depths) >= MAX_KNOWN:
                continue
            if len(self._seen_urls) < 2 * MAX_KNOWN:
                self._seen_urls.add(url)
            key = url_key(url)
            if key.host == self._host and key not in self._depths and not is_file(key.path):
                self._depths[key] = depth
                fresh.append(url)
        if self.frontier.add(fresh, depth):
            self._runs = {}
            for url, news in self._news:
                self._count_run(url, news)

    def next_url(self) -> str | None:
        while url := self._take() or self._guess():
            if url_key(url) in self._read:
                continue
            if reason := self._reason_to_skip(url):
                self.skipped[url] = reason
                continue
            self.asked.append(url)
            return url
        return None

    def _take(self) -> str | None:
        return self.frontier.take_deepest() if len(self.asked) % 2 else self.frontier.take_oldest()

    def _note_folders(self, url: str, key: UrlKey) -> None:
        self._stems.add(stem(key.path))
        origin, folder = "/".join(url.split("/")[:3]), key.path
        for _ in range(MAX_FOLDERS):
            if (folder := folder.rpartition("/")[0]) and not folder[-1].isdecimal():
                self._folders.setdefault(UrlKey(key.host, folder, ""), f"{origin}{folder}/")

    def _guess(self) -> str | None:
        """When no link is left: a folder often has a page of its own, even if nothing links to it."""
        while self._folders and len(self._guessed) < MAX_GUESSES:
            url = self._folders.pop(key := next(iter(self._folders)))
            if key.path not in self._stems and url not in self._seen_urls:
                self._seen_urls.add(url)
                self._guessed.add(url)
                self._depths.setdefault(key, 1)
                return url
        return None

    def _reason_to_skip(self, url: str) -> Skipped | None:
        key = url_key(url)
        folders = key.path.split("/")[1:]
        if len(folders) > MAX_FOLDERS or key.query.count("&") >= MAX_PARAMETERS:
            return Skipped.TRAP
        if any(folders.count(name) > MAX_REPEATS for name in folders if not name.isdecimal()):
            return Skipped.TRAP
        # Filters combine into more patterns than could ever be sampled, but they share a path.
        if "&" in key.query and self._runs.get(key.path, (0, 0))[1] >= 3 * BARREN_RUN:
            return Skipped.TRAP
        without_text, without_words = self._runs.get(self.frontier.patterns.match(url), (0, 0))
        may_be_endless = self._depths[key] > DEEP or _DATED.search(f"{key.path}?{key.query}")
        return Skipped.TRAP if (without_words if may_be_endless else without_text) >= BARREN_RUN else None

    def _novelty(self, page: Page) -> _News:
        months, news = month_numbers(), _News.NONE
        for text in (page.title, *(block.text for block in page.blocks), *page.images):
            if hash(text) not in self._texts:
                self._texts.add(hash(text))
                wording = hash(tuple([word for word in _WORD.findall(text[:300].lower()) if word not in months]))
                news = _News.WORDS if news is _News.WORDS or wording not in self._texts else _News.NUMBERS
                self._texts.add(wording)
        return news

    def _count_run(self, url: str, news: _News) -> None:
        for key in (self.frontier.patterns.match(url), url_key(url).path):
            without_text, without_words = self._runs.get(key, (0, 0))
            self._runs[key] = (
                without_text + 1 if news is _News.NONE else 0,
                0 if news is _News.WORDS else without_words + 1,
            )

"""Focused crawling: learn the site while reading it, and skip its duplicates and its worthless templates."""

from collections import Counter

from crawler.core.site import Page
from crawler.core.urls import UrlKey, url_key
from structure.crawling.priority import judge_patterns
from structure.crawling.sampler import Sampler, Skipped
from structure.duplicates import find_duplicates
from structure.rewriting import RewriteRule, learn_rules, rewrite

FIRST_LESSON = 20  # Pages.
LESSON_GROWTH = 1.25
RECHECK = 25  # One in so many skipped URLs of a pattern is read anyway, in case the judgement was wrong.


class FocusedSampler(Sampler):
    def __init__(self) -> None:
        super().__init__()
        self._pages: list[Page] = []
        self._next_lesson: float = FIRST_LESSON
        self._rules: dict[RewriteRule, int] = {}
        self._rewritten: set[UrlKey] = set()
        self._verdicts: dict[str, Skipped] = {}  # By pattern.
        self._put_off: dict[str, None] = {}
        self._passes: Counter[str] = Counter()
        self._reprieved: list[str] = []
        self._learnt_patterns = self.frontier.patterns

    def add(self, page: Page) -> None:
        super().add(page)
        self._pages.append(page)
        self._rewritten.add(url_key(rewrite(page.url, self._rules)))
        if len(self._pages) >= self._next_lesson:
            self._learn()

    def _take(self) -> str | None:
        url = self._reprieved.pop() if self._reprieved else super()._take()
        if url is None and self._put_off:
            self._learn()
            url = self._reprieved.pop() if self._reprieved else None
        return url

    def _reason_to_skip(self, url: str) -> Skipped | None:
        plain = rewrite(url, self._rules)
        if url_key(plain) in self._rewritten:
            return Skipped.DUPLICATE
        pattern = self._learnt_patterns.match(url)
        if verdict := self._verdicts.get(pattern):
            self._passes[pattern] += 1
            if self._passes[pattern] % RECHECK:
                self._put_off[url] = None
                return verdict
        return super()._reason_to_skip(url)

    def _learn(self) -> None:
        pages = self._pages
        self._next_lesson = len(pages) * LESSON_GROWTH
        self._rules = learn_rules([page.url for page in pages], find_duplicates(pages))
        self._rewritten = {url_key(rewrite(page.url, self._rules)) for page in pages}
        self._learnt_patterns = self.frontier.patterns
        self._verdicts = judge_patterns(pages, self._learnt_patterns, self._rules)
        for url in list(self._put_off):
            if self._learnt_patterns.match(url) not in self._verdicts:
                del self._put_off[url], self.skipped[url]
                self._reprieved.append(url)

"""Focused crawling: learn the site while reading it, and skip its duplicates and its worthless templates."""

from collections import Counter

from crawler.site import Page, Zone
from structure.addresses import Address, address_of
from structure.crawling.sampler import Sampler, Skipped
from structure.duplicates import find_duplicates, prose
from structure.rewriting import Rule, learn_rules, rewrite
from structure.templates import find_templates

FIRST_LESSON = 20  # Pages.
LESSON_GROWTH = 1.25
SAMPLES = 5  # Pages of a pattern that are read before it may be skipped.
MIN_CONTENT = 80  # Characters of prose that no other page had.
MIN_YIELD = 0.25  # Share of its pages that must be useful for a pattern or a template to be read on.
RECHECK = 25  # One in so many skipped URLs of a pattern is read anyway, in case the judgement was wrong.


class FocusedSampler(Sampler):
    def __init__(self) -> None:
        super().__init__()
        self._pages: list[Page] = []
        self._next_lesson: float = FIRST_LESSON
        self._rules: dict[Rule, int] = {}
        self._rewritten: set[Address] = set()
        self._verdicts: dict[str, Skipped] = {}  # By pattern.
        self._put_off: dict[str, Skipped] = {}  # By URL.
        self._passes: Counter[str] = Counter()
        self._reprieved: list[str] = []
        self._learnt_patterns = self.frontier.patterns

    def add(self, page: Page) -> None:
        super().add(page)
        self._pages.append(page)
        self._rewritten.add(address_of(rewrite(page.url, self._rules)))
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
        if address_of(plain) in self._rewritten:
            return Skipped.DUPLICATE
        pattern = self._learnt_patterns.match(url)
        if verdict := self._verdicts.get(pattern):
            self._passes[pattern] += 1
            if self._passes[pattern] % RECHECK:
                self._put_off[url] = verdict
                return verdict
        return super()._reason_to_skip(url)

    def _learn(self) -> None:
        pages = self._pages
        self._next_lesson = len(pages) * LESSON_GROWTH
        self._rules = learn_rules([page.url for page in pages], find_duplicates(pages))
        self._rewritten = {address_of(rewrite(page.url, self._rules)) for page in pages}
        self._learnt_patterns = self.frontier.patterns
        self._verdicts = self._judge([self._learnt_patterns.match(page.url) for page in pages])
        for url, verdict in list(self._put_off.items()):
            if self._learnt_patterns.match(url) not in self._verdicts:
                del self._put_off[url]
                self.skipped[verdict] -= 1
                self._reprieved.append(url)

    def _judge(self, patterns: list[str]) -> dict[str, Skipped]:
        """A page is useful if it has prose of its own, or is the first to list pages of a pattern that has."""
        pages = self._pages
        by_pattern: dict[str, list[int]] = {}
        for index, pattern in enumerate(patterns):
            by_pattern.setdefault(pattern, []).append(index)
        # Plain URLs get the credit for a text, and not whichever view of it happened to be read first.
        order = sorted(range(len(pages)), key=lambda index: (pages[index].url.count("&"), len(patterns[index])))
        useful, seen = [False] * len(pages), set[str]()
        for index in order:
            texts = prose(pages[index]) - seen
            seen |= texts
            useful[index] = sum(map(len, texts)) >= MIN_CONTENT

        def pays(indexes: list[int]) -> bool:
            return sum([useful[index] for index in indexes]) >= MIN_YIELD * len(indexes)

        finds: list[set[str]] = [set() for _ in pages]
        linked: set[str] = set()
        for index in order:
            urls = {rewrite(link.url, self._rules) for link in pages[index].links if link.zone is not Zone.FOOTER}
            finds[index] = {self._learnt_patterns.match(url) for url in urls - linked} - {patterns[index]}
            linked |= urls
        for _ in range(3):  # Forums list threads, and categories list forums.
            paying = {pattern for pattern, indexes in by_pattern.items() if pays(indexes)}
            useful = [was or not found.isdisjoint(paying) for was, found in zip(useful, finds, strict=True)]

        template_of = {index: template for template in find_templates(pages) for index in template}
        verdicts = {}
        for pattern, indexes in by_pattern.items():
            template = template_of[indexes[-1]]
            if not pays(indexes):
                # A few pages are enough to condemn a pattern whose whole template is known to hold nothing.
                if not pays(template) and min(len(template) / 2, 2 * len(indexes)) >= SAMPLES - 1:
                    verdicts[pattern] = Skipped.WORTHLESS
                elif len(indexes) >= SAMPLES:
                    verdicts[pattern] = Skipped.DUPLICATE if pays(template) else Skipped.WORTHLESS
        return verdicts

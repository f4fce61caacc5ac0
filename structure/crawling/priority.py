"""Which URL patterns are not worth reading on, judged by the pages read so far."""

from collections import Counter

from crawler.core.site import Page, Zone
from crawler.core.urls import url_key
from structure.addresses import is_cross_listing
from structure.crawling.sampler import Skipped
from structure.duplicates import MAX_VIEWS, prose
from structure.patterns import PatternTree
from structure.rewriting import RewriteRule, rewrite
from structure.templates import find_templates

SAMPLES = 5  # Pages of a pattern that are read before it may be skipped.
MIN_CONTENT = 80  # Characters of prose that no other page had.
MIN_PROFILE = 1000  # The same for a profile or a tag, whose few lines about itself are no content.
MIN_YIELD = 0.25  # Share of its pages that must be useful for a pattern or a template to be read on.
LEVELS = 3  # Of listings above the content: threads, forums, categories.


def judge_patterns(pages: list[Page], tree: PatternTree, rules: dict[RewriteRule, int]) -> dict[str, Skipped]:
    """A page is useful if it has prose of its own, or is the first to list pages of a pattern that is useful."""
    by_pattern = _plainest_first(pages, tree)
    texts = [prose(page) for page in pages]
    counts = Counter([text for found in texts for text in found])
    seen = {text for text, count in counts.items() if count > min(MAX_VIEWS, len(pages) / 2)}
    useful = [False] * len(pages)

    def pays(indexes: list[int]) -> bool:
        return sum([useful[index] for index in indexes]) >= MIN_YIELD * len(indexes)

    for indexes in by_pattern.values():
        own: set[str] = set()
        for index in indexes:
            least = MIN_PROFILE if is_cross_listing(url_key(pages[index].url)) else MIN_CONTENT
            useful[index] = sum(map(len, texts[index] - seen - own)) >= least
            own |= texts[index]
        if pays(indexes):  # Only a pattern that will be read on can make another redundant.
            seen |= own

    finds: dict[int, set[str]] = {}
    linked: set[str] = set()
    for pattern, indexes in by_pattern.items():
        for index in indexes:
            urls = {link.url for link in pages[index].links if link.zone is not Zone.FOOTER} - linked
            finds[index] = {tree.match(rewrite(url, rules)) for url in urls} - {pattern}
            linked |= urls
    for _ in range(LEVELS):
        paying = {pattern for pattern, indexes in by_pattern.items() if pays(indexes)}
        for index, found in finds.items():
            useful[index] |= not found.isdisjoint(paying)

    template_of = {index: template for template in find_templates(pages) for index in template}
    verdicts = {}
    for pattern, indexes in by_pattern.items():
        template = template_of[indexes[-1]]
        # Fewer pages condemn a pattern whose whole template is known to hold nothing.
        is_empty = not pays(template)
        if not pays(indexes) and len(indexes) >= (2 if is_empty and len(template) >= 2 * SAMPLES else SAMPLES):
            verdicts[pattern] = Skipped.WORTHLESS if is_empty else Skipped.DUPLICATE
    return verdicts


def _plainest_first(pages: list[Page], tree: PatternTree) -> dict[str, list[int]]:
    """A text is credited to the page itself, and not to a permalink or a view that happened to be read first."""
    by_pattern: dict[str, list[int]] = {}
    for index, page in enumerate(pages):
        by_pattern.setdefault(tree.match(page.url), []).append(index)
    whole = {pages[0].url} | {link.url for page in pages for link in page.links if not link.fragment}

    def rank(pattern: str) -> tuple[bool, int]:
        indexes = by_pattern[pattern]
        are_permalinks = 2 * sum([pages[index].url in whole for index in indexes]) < len(indexes)
        return are_permalinks, pattern.count("&") + pattern.removesuffix("/$").count("/")

    return {pattern: by_pattern[pattern] for pattern in sorted(by_pattern, key=rank)}

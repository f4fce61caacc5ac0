"""How a visit in depth ends and grows, on made-up sites: PYTHONPATH=tests python -m benchmarks.structure_scale

Times are CPU seconds for choosing, reading and analysing pages, with no network.
"""

import re
import time
from collections.abc import Callable
from typing import Any

from crawler.core.site import Site
from structure.analysis import analyse
from structure.crawling.focused import FocusedSampler
from structure.crawling.sampler import Sampler
from structure.patterns import PatternTree
from support.layouts import endless, forum
from support.layouts.scoring import crawl

Web = Callable[[str], str | None]


def explored(web: Web, sampler: Sampler, pages: int) -> tuple[Site, dict[str, Any], float]:
    start = time.process_time()
    site = crawl(web, sampler, pages)
    analysis = analyse(site, asked=sampler.asked, skipped=sampler.skipped)
    return site, analysis, time.process_time() - start


def growth() -> None:
    for name, web, sampler in (
        ("catalogue", endless.catalogue, Sampler),
        ("forum", forum.forum(topics=25).pages.get, Sampler),
        ("forum, focused", forum.forum(topics=200).pages.get, FocusedSampler),
    ):
        runs = [explored(web, sampler(), pages) for pages in (100, 300, 1000)]
        print(f"{name}: " + ", ".join(f"{len(site.pages)} pages {cost:.2f} s" for site, _, cost in runs))


def endings() -> None:
    for name, web in {**endless.ENDLESS, "50,000 links": endless.many_links, "one page": endless.one_page}.items():
        site, analysis, cost = explored(web, Sampler(), 1000)
        print(f"{name}: {len(site.pages)} pages read, depth {analysis['depth']}, {cost:.2f} s")


def focus() -> None:
    for style, urls in forum.STYLES.items():
        made = forum.forum(urls, topics=25)
        whole = sum(page.size for page in crawl(made.pages.get, Sampler()).pages)
        for name, web in ((style, made.pages.get), (f"{style}, with sessions", forum.with_sessions(made))):
            site = crawl(web, FocusedSampler())
            saved = 1 - sum(page.size for page in site.pages) / whole
            print(f"{name}: {saved:.0%} of bytes saved, {forum.posts_read(made, site):.1%} of posts read")


def matching() -> None:
    """Learnt patterns, against long URLs that all but match."""
    shapes = ["/{0}" * 20, "/{0}.html", "/1{0}1{0}1/{0}", "/?" + "a={0}&" * 20, "/{0}/{0}?{0}&{0}"]
    patterns = set(
        PatternTree(f"http://a.it{s.format(c * 3)}" for s in shapes for c in "abcdefghij1").pattern_of.values()
    )
    for size in (10_000, 100_000):
        urls = [f"http://a.it{shape.format(c * size)}?/&\n!" for shape in shapes for c in "a1"]
        start = time.process_time()
        for pattern in patterns:
            for url in urls:
                re.match(pattern, url)
        print(f"{len(patterns)} patterns on URL parts of {size:,} characters: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    explored(endless.one_page, Sampler(), 1)  # Loads the dictionaries.
    for part in (growth, endings, focus, matching):
        part()

"""What URLs alone tell of a site, as in an archive's index."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any
from urllib.parse import unquote

from crawler.core.urls import UrlKey, is_file, split_url, url_key
from structure.patterns import PatternTree
from structure.sitemap.tree import MAX_DEPTH

MAX_URLS = 5000
MAX_URL = 300
MAX_ENTRIES = 40
MAX_PATTERNS = 10
MAX_TITLE = 60


def describe_urls(urls: Iterable[str]) -> dict[str, Any]:
    """The folder tree and the URL patterns. Every entry is marked as not read."""
    pages: dict[UrlKey, str] = {}
    for url in islice(urls, MAX_URLS):
        if len(url) <= MAX_URL and not is_file((key := url_key(url)).path):
            pages.setdefault(key, url)
    if not pages:
        return {"sitemap": None, "depth": 0, "breadth": 0, "url_patterns": [], "urls": 0}
    home_host = Counter(key.host for key in pages).most_common(1)[0][0]
    # A place is a host and its folders. A place that no URL names is only a folder, and is left out.
    places: dict[tuple[str, ...], str] = {}
    for (host, path, query), url in sorted(pages.items()):
        place = (*([] if host == home_host else [host]), *path.split("/")[1:], *(["?" + query] if query else []))
        places.setdefault(place, url)
    example = next(url for key, url in pages.items() if key.host == home_host)
    places.setdefault((), f"{'https' if example.startswith('https') else 'http'}://{split_url(example)[0]}/")

    parents = {}
    depths: dict[tuple[str, ...], int] = {(): 0}
    sizes: Counter[tuple[str, ...]] = Counter()
    for place in sorted(places, key=len)[1:]:
        above = [place[:end] for end in range(min(len(place), MAX_DEPTH) - 1, -1, -1) if place[:end] in places]
        parents[place], depths[place] = above[0], depths[above[0]] + 1
        sizes.update(above)
    entries: dict[tuple[str, ...], dict[str, Any]] = {}
    for place in sorted(depths, key=lambda place: (depths[place], -sizes[place])):
        if len(entries) < MAX_ENTRIES:
            title = unquote(place[-1] if place else home_host)[:MAX_TITLE]
            entries[place] = {"url": places[place], "title": title, "read": False, "children": []}
            if place:
                entries[parents[place]]["children"].append(entries[place])
        elif entry := entries.get(parents[place]):
            entry["more"] = entry.get("more", 0) + 1
    return {
        "sitemap": entries[()],
        "depth": max(depths.values()),
        "breadth": max(Counter(depths[place] for place in parents).values(), default=0),
        "url_patterns": commonest_patterns(PatternTree(pages.values()), MAX_PATTERNS),
        "urls": len(pages),
    }


def commonest_patterns(tree: PatternTree, limit: int | None = None) -> list[dict[str, Any]]:
    counts = Counter(tree.pattern_of.values()).most_common(limit)
    return [{"pattern": pattern, "urls": count} for pattern, count in counts]

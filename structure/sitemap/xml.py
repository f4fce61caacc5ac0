"""A sitemap in the format of sitemaps.org."""

from collections.abc import Iterator
from html import escape
from typing import Any

from crawler.core.urls import split_url

MAX_URLS = 50_000  # The format's limit.


def sitemap_xml(sitemap: dict[str, Any] | None) -> str:
    """Only pages that were read, since only they are known to exist, and only of one host, as the format demands."""
    host = split_url(sitemap["url"])[0] if sitemap else ""
    entries = [
        f"  <url><loc>{escape(url)}</loc><priority>{max(0.1, 1 - 0.2 * depth):.1f}</priority></url>\n"
        for url, depth in (_pages(sitemap, 0) if sitemap else ())
        if split_url(url)[0] == host
    ]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        f"{''.join(entries[:MAX_URLS])}</urlset>\n"
    )


def _pages(node: dict[str, Any], depth: int) -> Iterator[tuple[str, int]]:
    if node.get("read", True):
        yield node["url"], depth
    for child in node["children"]:
        yield from _pages(child, depth + 1)

"""A sitemap as lines of text."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from crawler.core.urls import split_url


def tree_lines(sitemap: dict[str, Any]) -> list[str]:
    """One line a page. The text is the site's own: pass it through `plain` before a terminal sees it."""
    host = split_url(sitemap["url"])[0]
    return [f"{sitemap['title']}  {sitemap['url']}", *_branches(sitemap, "", host)]


def _branches(node: dict[str, Any], indent: str, home_host: str) -> Iterator[str]:
    children, more = node["children"], node.get("more", 0)
    for index, child in enumerate(children, 1):
        is_last = index == len(children) and not more
        host, path, query = split_url(child["url"])
        place = ("" if host == home_host else host) + unquote(path) + (f"?{query}" if query else "")
        note = "  (not read)" if child.get("read") is False else ""
        yield f"{indent}{'└──' if is_last else '├──'} {child['title']}  {place}{note}"
        yield from _branches(child, indent + ("    " if is_last else "│   "), home_host)
    if more:
        yield f"{indent}└── and {more} more"

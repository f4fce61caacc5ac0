"""The later pages of a listing or a thread, which stand under its first page and speak for it."""

import re

from crawler.core.urls import UrlKey
from structure.addresses import stem
from structure.graph import NOWHERE, SiteGraph
from structure.words import words

_NUMBERED = re.compile(r"(?:[/_-]([a-z]{1,10}))?[/_-]?(\d{1,4})$")
_DIGIT = re.compile(r"\d")
# What generators and mirroring tools add to a file's name: a number, a short hash, or the query itself.
_SUFFIX = re.compile(r"(?:[_-]?\d{1,3}|[0-9a-f]{4}|(?:%3[Ff]|@)[^/]{1,40})$")
_WORD = re.compile(r"[^\W\d_]+")
_PAGE_LABEL = re.compile(r"([^\W\d]{0,7})\.? ?(\d{1,3})")


def first_pages(graph: SiteGraph) -> dict[int, int]:
    """Each later page, to its first."""
    firsts = {}
    namesakes: dict[int, list[int]] = {}
    for number, node in enumerate(graph.nodes):
        if number and (node.key.query or _DIGIT.search(node.key.path[-10:])):
            if node.key.query and _is_name(node.menu_label):
                continue  # Some sites number all their pages: "Contatti" leads to `?page=7`.
            label = _PAGE_LABEL.fullmatch(node.menu_label or node.anchor)
            shown = label[2] if label and (not label[1] or label[1].lower() in words().paging) else None
            first = _first_page(graph, node.key, shown)
            if first not in (NOWHERE, number):
                firsts[number] = first
            elif (first := _without_suffix(graph, node.key)) not in (NOWHERE, number):
                namesakes.setdefault(first, []).append(number)
    for first, others in namesakes.items():
        # "news2.html" may be any page, until "news.html" turns to it.
        node, later = graph.nodes[first], set(others)
        if any(to in later and _turns(link.anchor) for link, to in zip(node.links, node.targets, strict=True)):
            firsts.update(dict.fromkeys(others, first))
    return {later: first for later, first in firsts.items() if first not in firsts}


def _without_suffix(graph: SiteGraph, key: UrlKey) -> int:
    name = stem(key.path)
    if not (match := _SUFFIX.search(name, max(0, len(name) - 43))):
        return NOWHERE
    start = stem(name[: match.start()]).removesuffix("/index")
    if start[-1:].isdecimal() or start.endswith("/"):
        return NOWHERE
    return max(graph.at(UrlKey(key.host, start + end, "")) for end in ("", key.path[len(name) :]))


def _turns(anchor: str) -> bool:
    """A number, an arrow, or a few words such as "Older posts"."""
    found = _WORD.findall(anchor.lower())
    if not found:
        return 0 < len(anchor) <= 3
    return len(found) <= 3 and any(word in words().onward or word in words().paging for word in found)


def _is_name(label: str) -> bool:
    return label.replace(" ", "").isalpha() and not _turns(label)


def _first_page(graph: SiteGraph, key: UrlKey, label: str | None) -> int:
    """A URL either says that it is a page number, or holds the number that its link shows."""
    host, path, query = key
    paging = words().paging
    if query:
        pairs = query.split("&")
        for pair in pairs:
            name, _, value = pair.partition("=")
            if value.isdecimal() and (name.lower() in paging or value == label):
                return graph.at(UrlKey(host, path, "&".join([other for other in pairs if other != pair])))
        return NOWHERE
    name = stem(path)
    if not name[-1:].isdecimal() or not (match := _NUMBERED.search(name, max(0, len(name) - 17))):
        return NOWHERE
    if match[1] in paging:
        start = name[: match.start()]
    elif match[2] == label:
        start = name[: match.start(2)].rstrip("/_-").removesuffix("/index")
    else:
        return NOWHERE
    return max(graph.at(UrlKey(host, start, "")), graph.at(UrlKey(host, start + path[len(name) :], "")))

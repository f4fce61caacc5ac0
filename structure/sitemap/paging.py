"""The later pages of a listing or a thread, which stand under its first page and speak for it."""

import re

from structure.addresses import Address, stem
from structure.graph import NOWHERE, SiteGraph
from structure.words import words

_NUMBERED = re.compile(r"(?:[/_-]([a-z]{1,10}))?[/_-]?(\d{1,4})$")
_DIGIT = re.compile(r"\d")
_PAGE_LABEL = re.compile(r"([^\W\d]{0,7})\.? ?(\d{1,3})")


def first_pages(graph: SiteGraph) -> dict[int, int]:
    """Each later page, to its first."""
    firsts = {}
    for number, node in enumerate(graph.nodes):
        if number and (node.address.query or _DIGIT.search(node.address.path[-10:])):
            label = _PAGE_LABEL.fullmatch(node.menu_label or node.anchor)
            shown = label[2] if label and (not label[1] or label[1].lower() in words().paging) else None
            first = _first_page(graph, node.address, shown)
            if first not in (NOWHERE, number):
                firsts[number] = first
    return {later: first for later, first in firsts.items() if first not in firsts}


def _first_page(graph: SiteGraph, address: Address, label: str | None) -> int:
    """A URL either says that it is a page number, or holds the number that its link shows."""
    host, path, query = address
    paging = words().paging
    if query:
        pairs = query.split("&")
        for pair in pairs:
            name, _, value = pair.partition("=")
            if value.isdecimal() and (name.lower() in paging or value == label):
                return graph.at(Address(host, path, "&".join([other for other in pairs if other != pair])))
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
    return max(graph.at(Address(host, start, "")), graph.at(Address(host, start + path[len(name) :], "")))

"""Evidence that a page gives of its own place: breadcrumbs, links up, its title and its section number."""

import re
from itertools import pairwise

from crawler.core.site import Link, Zone
from structure.graph import HOME, Node, SiteGraph
from structure.sitemap.evidence import ParentEvidence
from structure.titles import title_parts
from structure.words import opens

_SECTION_NUMBER = re.compile(r"(?:[^\W\d]{4,10} )?((?:\d{1,2}|[A-Z])(?:\.\d{1,2}){0,5})\.? ")


def add_declared(graph: SiteGraph, evidence: ParentEvidence) -> None:
    for number, node in enumerate(graph.read[1:], 1):
        _add_trail(graph, number, node, evidence)
    if len(graph.read) < 3:
        return
    _add_titles(graph, evidence)
    _add_numbering(graph, evidence)


def _add_trail(graph: SiteGraph, number: int, node: Node, evidence: ParentEvidence) -> None:
    assert node.page
    trail, back, main, breadcrumb = [], opens().back, Zone.MAIN, Zone.BREADCRUMB
    for link, target in zip(node.links, node.targets, strict=True):
        if target < 0 or target == number or not (link.zone is main or link.zone is breadcrumb or link.rel):
            continue
        if link.zone is breadcrumb:
            if not link.rel.startswith(("next", "prev")):
                trail.append(target)
        elif link.rel == "up":
            evidence.add(target, number, "up-link")
        elif link.rel and link.rel.startswith("category"):
            evidence.add(target, number, "back-link.category")
        elif target and link.zone is main and back(link.anchor) and not _turns_page(node, link):
            evidence.add(target, number, "back-link")
    trail = trail or [
        found for url in node.page.meta.get("ld:breadcrumb", "").split() if (found := graph.find(url)) >= 0
    ]
    trail = [step for step in dict.fromkeys(trail) if step != number]
    if trail:
        evidence.add(trail[-1], number, "breadcrumb")
        # What a page says of its ancestors yields to what they say of themselves.
        for parent, child in pairwise([HOME, *trail]):
            evidence.add(parent, child, "breadcrumb.above")


def _turns_page(node: Node, back: Link) -> bool:
    """Beside "Avanti", "Indietro" leads to the page before, and not to the one above."""
    if opens().either_way(back.anchor):
        return any(opens().onward(link.anchor) for link in node.links)
    return False


def _add_titles(graph: SiteGraph, evidence: ParentEvidence) -> None:
    """ "Chianti | Wines | Villa Rosa" stands under "Wines | Villa Rosa"."""
    titles = [tuple(title_parts(node.title)) for node in graph.read]
    pages: dict[tuple[str, ...], int] = {}
    for number, title in enumerate(titles):
        pages[title] = -1 if title in pages else number
    for number, title in enumerate(titles):
        if len(title) > 1:
            for rest, strength in ((title[1:], 1.0), (title[1:2], 1.0), (title[:-1], 0.7)):
                if pages.get(rest, HOME) != HOME:
                    evidence.add(pages[rest], number, "title", strength)


def _add_numbering(graph: SiteGraph, evidence: ParentEvidence) -> None:
    """ "3.2.1 Codes" stands under "3.2 Errors"."""
    pages: dict[str, list[int]] = {}
    for number, node in enumerate(graph.read):
        assert node.page
        heading = next((block.text for block in node.page.blocks if block.heading and block.zone is Zone.MAIN), "")
        if match := _SECTION_NUMBER.match(heading) or _SECTION_NUMBER.match(node.page.title):
            pages.setdefault(match[1], []).append(number)
    for section, numbers in pages.items():
        above = pages.get(section.rpartition(".")[0], [])
        if len(above) == len(numbers) == 1:
            evidence.add(above[0], numbers[0], "numbering")

"""The `structure` of a night's record: a few kilobytes, from the few pages that a night reads."""

from collections import Counter
from typing import Any

from crawler.core.site import Site, Zone
from crawler.core.urls import UrlKey
from structure.graph import HOME, Node, SiteGraph
from structure.kinds import site_kind
from structure.linktypes import LinkTyper
from structure.patterns import PatternTree
from structure.sitemap.combined import Sitemap, combined_sitemap
from structure.sitemap.layout import SiteLayout
from structure.sitemap.tree import Parents, ancestors, children_of, level_sizes, nested, top_down
from structure.templates import find_templates
from structure.urls import commonest_patterns

MIN_CONFIDENCE = 0.8
MAX_UNREAD = 50  # Linked pages that are placed: about as many as the sitemap has room for.
MAX_LINKS = 400  # Of each page.
SITEMAP_BYTES = 4500
MAX_TITLE = 60
MAX_TEMPLATES = 10
MAX_PATTERNS = 5
MAX_PATTERN = 150
_ENTRY_BYTES = 70  # An entry's keys and a usual title.


def summarise(site: Site) -> dict[str, Any]:
    """Depth and breadth are of the pages placed, so they are lower bounds unless `coverage.complete`."""
    graph = night_graph(site)
    if not graph.read:
        return {}
    pages = [node.page for node in graph.read if node.page]
    templates = find_templates(pages)
    layout = SiteLayout(graph)
    sitemap = combined_sitemap(layout, templates)
    parents = supported(graph, sitemap)
    levels = level_sizes(parents)
    shown = _fitting(graph, parents)
    left_out = Counter([parent for child, parent in parents.items() if child not in shown])
    patterns = PatternTree([node.url for node in graph.nodes])
    link_types = LinkTyper(graph, parents).types(range(len(pages)))
    kind = site_kind(layout, sells=site.facts.shop)
    return {
        "kind": kind.value if kind else None,
        "sitemap": nested(graph, shown, MAX_TITLE, lambda node: {"more": left_out[node]} if node in left_out else {}),
        "depth": len(levels),
        "breadth": max(levels, default=0),
        "templates": [
            {"pages": len(group), "url_patterns": _few([patterns.pattern_of[pages[index].url] for index in group])}
            for group in templates[:MAX_TEMPLATES]
            if len(group) > 1
        ],
        "url_patterns": [
            row for row in commonest_patterns(patterns, MAX_PATTERNS) if len(row["pattern"]) <= MAX_PATTERN
        ],
        "link_types": {str(kind): count for kind, count in link_types.items()},
        "coverage": {
            "pages_read": len(pages),
            "pages_seen": len(graph.nodes),
            "pages_unplaced": len(graph.nodes) - 1 - len(parents),
            "more_seen": graph.unread_left_out,
            "complete": len(pages) == len(graph.nodes) == len(parents) + 1 and not graph.unread_left_out,
        },
    }


def night_graph(site: Site) -> SiteGraph:
    return SiteGraph(site, max_unread=MAX_UNREAD, max_links=MAX_LINKS)


def supported(graph: SiteGraph, sitemap: Sitemap) -> Parents:
    """The edges that are likely enough, as far as they reach down from the home page."""
    parents: Parents = {}
    strays = _strays(graph, sitemap)
    for child in top_down(children_of(sitemap.parents))[1:]:
        parent = sitemap.parents[child]
        is_likely = sitemap.confidence[child] >= MIN_CONFIDENCE and child not in strays
        if is_likely and (parent == HOME or parent in parents) and not _is_view(graph, graph.nodes[child]):
            parents[child] = parent
    return parents


def _strays(graph: SiteGraph, sitemap: Sitemap) -> set[int]:
    """Pages that only inner pages and side boxes link to, and that are at the top level for want of a section.

    That section may be among the pages not read.
    """
    if len(graph.read) == len(graph.nodes):
        return set()
    home, boxes = graph.nodes[HOME], (Zone.ASIDE, Zone.NAV)
    linked = set[int]().union(*[node.targets for node in graph.read])
    linked -= {target for link, target in zip(home.links, home.targets, strict=True) if link.zone not in boxes}
    evidence = sitemap.evidence
    at_top = [n for n in linked if sitemap.parents.get(n) == HOME and not evidence.value(HOME, n, "main-menu")]
    return {page for page in at_top if {"default", "siblings"}.issuperset(evidence.kinds(HOME, page))}


def _is_view(graph: SiteGraph, node: Node) -> bool:
    """An unread URL outside the menus that only adds a query to a known page's: a filter, an order or a language."""
    host, path, query = node.key
    return bool(query) and not (node.page or node.menu_label) and graph.at(UrlKey(host, path, "")) >= 0


def _few(patterns: list[str]) -> list[str]:
    return [pattern for pattern in dict.fromkeys(patterns) if len(pattern) <= MAX_PATTERN][:2]


def _fitting(graph: SiteGraph, parents: Parents) -> Parents:
    """As much of the tree as fits: the pages read, then those in menus, then the others level by level."""
    shown: Parents = {}
    room = SITEMAP_BYTES - len(graph.nodes[HOME].url)
    if sum([len(node.url) + _ENTRY_BYTES for node in graph.nodes[1:]]) <= room:
        return parents
    others = top_down(children_of(parents))[1:]
    for number in (*range(1, len(graph.read)), *[other for other in others if graph.nodes[other].menu_label], *others):
        if room < _ENTRY_BYTES:
            break
        if number in parents and number not in shown:
            needed = [node for node in (number, *ancestors(number, parents)) if node != HOME and node not in shown]
            cost = sum([len(graph.nodes[node].url) + _ENTRY_BYTES for node in needed])
            if cost <= room:
                room -= cost
                shown.update({node: parents[node] for node in needed})
    return shown

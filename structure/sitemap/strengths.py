"""How much a group of links looks like a page's list of its children."""

import re

from crawler.core.site import Zone
from structure.addresses import is_cross_listing
from structure.graph import Node
from structure.sitemap.folders import DATE_FOLDER
from structure.sitemap.layout import Group, SiteLayout

TEXT_PER_ENTRY = 400  # Up to this many characters for each page that it links to, a page is a pure listing.
_ZONE_STRENGTHS = {Zone.MAIN: 1.0, Zone.ASIDE: 0.9, Zone.NAV: 0.6}
_ENTRY = re.compile(r"/(?:li|h[2-5]|article|dt)\b")


def rate_groups(layout: SiteLayout, groups: list[Group], linked: dict[int, set[int]]) -> list[float]:
    """From 0 to 1. `linked` holds the members of all of a page's groups."""
    shown_by = {group.host: group.node for group in reversed(groups)}  # A listing's first page may be unread.
    hubs = {host: _hub_strength(shown_by[host], len(targets)) for host, targets in linked.items()}
    layout.pure_listings = {host for host, strength in hubs.items() if strength >= 0.9}
    # Where pages are read in order, a page's children start with its next page. Its other lists are references.
    contents = {
        (host, link.path)
        for host, following in layout.following.items()
        for link in layout.graph.nodes[host].links
        if link.url == following
    }
    return [
        hubs[group.host]
        * _list_strength(group)
        * (0.5 if group.host in layout.following and (group.host, group.first.path) not in contents else 1.0)
        for group in groups
    ]


def _hub_strength(node: Node, entries: int) -> float:
    """How much of a page is the listing of others."""
    assert node.page
    key = node.key
    if is_cross_listing(key) or DATE_FOLDER.search(key.path):
        return 0.12
    main = Zone.MAIN
    length = sum([len(block.text) for block in node.page.blocks if block.zone is main])
    return max(0.6, min(1.0, (TEXT_PER_ENTRY * entries / max(length, 1)) ** 0.5))


def _list_strength(group: Group) -> float:
    first, size = group.first, len(group.members)
    assert group.node.page
    path = group.node.page.paths[first.path] if first.path < len(group.node.page.paths) else ""
    is_list = 2 * sum([link.web_list >= 0 for link in group.members.values()]) >= size or _ENTRY.search(path[-60:])
    strength = 0.6 + 0.1 * min(size - 1, 4) if is_list else 0.3
    return float(strength * _ZONE_STRENGTHS.get(first.zone, 0.2) / len(group.hosts) ** 0.4)

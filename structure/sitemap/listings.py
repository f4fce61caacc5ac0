"""Evidence from a page's own content: the pages that it lists, and those that link back to it."""

import re

from crawler.site import Zone
from structure.graph import HOME, Node
from structure.sitemap.folders import DATE_FOLDER
from structure.sitemap.layout import Group, Layout
from structure.sitemap.votes import Evidence, Votes
from structure.words import words

WORDS_PER_ENTRY = 60  # Up to this many words for each page that it links to, a page is a pure listing.
_ZONE_STRENGTHS = {Zone.MAIN: 1.0, Zone.ASIDE: 0.9, Zone.NAV: 0.6}
_ENTRY = re.compile(r"/(?:li|h[2-5]|article|dt)\b")
_NAMES = re.compile(r"[^/.&=]+")


def vote_listings(layout: Layout, groups: list[Group], votes: Votes) -> None:
    nodes, clicks, homes = layout.graph.nodes, layout.clicks, layout.language_home
    linked: dict[int, set[int]] = {}
    for group in groups:
        linked.setdefault(group.host, set()).update(group.members)
    hubs = {host: _hub_strength(nodes[host], len(targets)) for host, targets in linked.items()}
    layout.pure_listings = {host for host, strength in hubs.items() if strength >= 0.9}
    rated = [(group, hubs[group.host] * _list_strength(group)) for group in groups]

    # Pages that one good list shows side by side are peers, and a link between peers is a "see also".
    lists_of: dict[int, set[int]] = {}
    for index, (group, strength) in enumerate(rated):
        if strength >= 0.6:
            layout.siblings.append([*group.members])
            for member in group.members:
                lists_of.setdefault(member, set()).add(index)

    # A home page shows a little of everything, unless there is no menu and it is the table of contents.
    teaser = 0.5 if layout.has_main_menu else 1.0
    listers: dict[int, dict[int, float]] = {}
    for index, (group, strength) in enumerate(rated):
        host = group.host
        path, beside = nodes[host].address.path, lists_of.get(host, set()) - {index}
        for member, link in group.members.items():
            address = nodes[member].address
            is_above = not address.query and path.startswith(address.path + "/")
            if member == host or homes[member] != homes[host] or is_above:
                continue
            own = strength * (0.3 if link.fragment else 1.0)
            if host == homes[host]:
                own *= teaser
            elif clicks[host] >= clicks[member]:
                own *= 0.8 if clicks[host] == clicks[member] else 0.5
            if beside and not beside.isdisjoint(lists_of.get(member, ())):
                own *= 0.4
            of_member = listers.setdefault(member, {})
            of_member[host] = max(own, of_member.get(host, 0.0))

    for member, hosts in listers.items():
        total = sum([strength * strength for strength in hosts.values()])
        for host, strength in hosts.items():
            votes.add(host, member, Evidence.LISTING, strength * (strength * strength / total) ** 0.25)
            # A post names its category, and the category lists the post.
            back = listers.get(host, {}).get(member, 0.0)
            if host != HOME and host in linked.get(member, ()) and back < strength / 2:
                votes.add(host, member, Evidence.BACK_LINK, 0.5 * strength)


def _hub_strength(node: Node, entries: int) -> float:
    """How much of a page is the listing of others."""
    assert node.page
    address = node.address
    names = _NAMES.findall(f"{address.path}&{address.query}".lower())
    if not words().cross_listings.isdisjoint(names[:2] + names[-2:]) or DATE_FOLDER.search(address.path):
        return 0.25
    own_words = sum([block.text.count(" ") + 1 for block in node.page.blocks if block.zone is Zone.MAIN])
    return max(0.6, min(1.0, (WORDS_PER_ENTRY * entries / max(own_words, 1)) ** 0.5))


def _list_strength(group: Group) -> float:
    first, size = group.first, len(group.members)
    assert group.node.page
    path = group.node.page.paths[first.path] if first.path < len(group.node.page.paths) else ""
    is_list = 2 * sum([link.web_list >= 0 for link in group.members.values()]) >= size or _ENTRY.search(path[-60:])
    strength = 0.6 + 0.1 * min(size - 1, 4) if is_list else 0.3
    return float(strength * _ZONE_STRENGTHS.get(first.zone, 0.2) / len(group.hosts) ** 0.4)

"""Evidence from a page's own content: the pages that it lists, and those that link back to it."""

import re

from crawler.site import Zone
from structure.addresses import is_cross_listing
from structure.graph import HOME, NOWHERE, Node
from structure.sitemap.folders import DATE_FOLDER
from structure.sitemap.layout import Group, Layout
from structure.sitemap.votes import Evidence, Votes

TEXT_PER_ENTRY = 400  # Up to this many characters for each page that it links to, a page is a pure listing.
PLACED = 2.5  # The score from which other evidence has placed a page.
_ZONE_STRENGTHS = {Zone.MAIN: 1.0, Zone.ASIDE: 0.9, Zone.NAV: 0.6}
_MONTH = re.compile(r"(?<!\d)(?:19|20)\d\d[/_-][01]?\d(?!\d)|(?:month|mese|monat|mois)=")
_NUMBERS = re.compile(r"\d+")
_ENTRY = re.compile(r"/(?:li|h[2-5]|article|dt)\b")


def vote_listings(layout: Layout, groups: list[Group], votes: Votes) -> None:
    nodes, clicks, homes = layout.graph.nodes, layout.clicks, layout.language_home
    linked: dict[int, set[int]] = {}
    for group in groups:
        linked.setdefault(group.host, set()).update(group.members)
    hubs = {host: _hub_strength(nodes[host], len(targets)) for host, targets in linked.items()}
    layout.pure_listings = {host for host, strength in hubs.items() if strength >= 0.9}
    contents = {
        (group.host, group.first.path)
        for group in groups
        if group.host in layout.following and _opens_with_next(group, layout.following[group.host])
    }
    rated = []
    for group in groups:
        # Where pages are read in order, a page's children start with its next page. Its other lists are references.
        is_aside = group.host in layout.following and (group.host, group.first.path) not in contents
        rated.append((group, hubs[group.host] * _list_strength(group) * (0.5 if is_aside else 1.0)))
    placed = {
        child: max(scores, key=scores.__getitem__)
        for child, scores in enumerate(votes.scores)
        if scores and max(scores.values()) >= PLACED
    }

    # Pages that one good list shows side by side are peers, and a link between peers is a "see also".
    lists_of: dict[int, set[int]] = {}
    for index, (group, strength) in enumerate(rated):
        if strength >= 0.6:
            layout.siblings.append([*group.members])
            for member in group.members:
                lists_of.setdefault(member, set()).add(index)

    # A home page shows a little of everything, unless there is no menu and it is the table of contents.
    teaser = 0.5 if len(layout.main_menu) >= 4 else 1.0
    listers: dict[int, dict[int, float]] = {}
    for index, (group, strength) in enumerate(rated):
        host = group.host
        path, beside = nodes[host].address.path, lists_of.get(host, set()) - {index}
        place = f"{path}?{nodes[host].address.query}"
        period = _NUMBERS.sub("0", place) if _MONTH.search(place) else ""
        # A list of pages that mostly stand elsewhere is an index, and no home for the rest.
        elsewhere = sum([placed.get(member, host) != host for member in group.members]) / len(group.members)
        for member, link in group.members.items():
            address = nodes[member].address
            is_above = not address.query and path.startswith(address.path + "/")
            if member == host or homes[member] != homes[host] or is_above:
                continue
            if period and period == _NUMBERS.sub("0", f"{address.path}?{address.query}"):
                layout.steps.append((host, member))  # A calendar's months link to each other.
                continue
            own = strength * (0.3 if link.fragment else 1.0)
            if host == homes[host]:
                own *= teaser
            else:
                own *= 1.0 if clicks[host] < clicks[member] else 0.8 if clicks[host] == clicks[member] else 0.5
                own *= 1.0 if member in placed else 1 - 0.7 * elsewhere
            if beside and not beside.isdisjoint(lists_of.get(member, ())):
                own *= 0.4
            of_member = listers.setdefault(member, {})
            of_member[host] = max(own, of_member.get(host, 0.0))

    for group in groups:
        _vote_heading(layout, group, votes)
    for member, hosts in listers.items():
        total = sum([strength * strength for strength in hosts.values()])
        for host, strength in hosts.items():
            votes.add(host, member, Evidence.LISTING, strength * (strength * strength / total) ** 0.25)
            # A post names its category, and the category lists the post.
            back = listers.get(host, {}).get(member, 0.0)
            if host != HOME and host in linked.get(member, ()) and back < strength / 2:
                votes.add(host, member, Evidence.BACK_LINK, 0.3 * strength)


def _opens_with_next(group: Group, following: str) -> bool:
    path = group.first.path
    return any(link.url == following and link.path == path for link in group.node.links)


def _vote_heading(layout: Layout, group: Group, votes: Votes) -> None:
    """A listing in parts, each under a heading that links to the page of that part."""
    page = group.node.page
    if not page or len(group.members) < 2 or group.host not in layout.pure_listings or group.host == HOME:
        return
    headed = {link.block: target for target, link in group.members.items() if 0 <= link.block < len(page.blocks)}
    level = page.blocks[min(headed)].heading if headed else 0
    if not level:
        return
    entries: dict[int, list[int]] = {}
    part, at = NOWHERE, 0
    for link, target in zip(group.node.links, group.node.targets, strict=True):
        if link.zone is not group.first.zone or not at <= link.block < len(page.blocks):
            continue
        for index in range(at, link.block + 1):
            if 0 < page.blocks[index].heading <= level:
                part = headed.get(index, NOWHERE)
        at = link.block
        if part != NOWHERE and target > 0 and page.blocks[at].heading > level:
            entries.setdefault(part, []).append(target)
    for part, targets in entries.items():
        for target in targets:
            votes.add(part, target, Evidence.SUBMENU, 0.7)


def _hub_strength(node: Node, entries: int) -> float:
    """How much of a page is the listing of others."""
    assert node.page
    address = node.address
    if is_cross_listing(address) or DATE_FOLDER.search(address.path):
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

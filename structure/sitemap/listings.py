"""Evidence from a page's own content: the pages that it lists, and those that link back to it."""

import re

from crawler.core.urls import UrlKey
from structure.addresses import is_category
from structure.graph import HOME, NOWHERE
from structure.sitemap.layout import Group, SiteLayout
from structure.sitemap.strengths import rate_groups
from structure.sitemap.votes import ParentEvidence, Votes

PLACED = 2.5  # The score from which other evidence has placed a page.
_MONTH = re.compile(r"(?<!\d)(?:19|20)\d\d[/_-][01]?\d(?!\d)|(?:month|mese|monat|mois)=")
_NUMBERS = re.compile(r"\d+")


def vote_listings(layout: SiteLayout, groups: list[Group], votes: Votes) -> None:
    if not groups:
        return
    linked: dict[int, set[int]] = {}
    for group in groups:
        linked.setdefault(group.host, set()).update(group.members)
    rated = list(zip(groups, rate_groups(layout, groups, linked), strict=True))
    listers = _find_listers(layout, rated, votes)
    for group in groups:
        _vote_heading(layout, group, votes)
    for member, hosts in listers.items():
        total = sum([strength * strength for strength in hosts.values()])
        for host, strength in hosts.items():
            votes.add(host, member, ParentEvidence.LISTING, strength * (strength * strength / total) ** 0.25)
            # A post names its category, and the category lists the post.
            back = listers.get(host, {}).get(member, 0.0)
            if host != HOME and host in linked.get(member, ()) and back < strength / 2:
                votes.add(host, member, ParentEvidence.BACK_LINK, 0.3 * strength)


def _find_listers(layout: SiteLayout, rated: list[tuple[Group, float]], votes: Votes) -> dict[int, dict[int, float]]:
    """For each page, those that list it and how strongly."""
    clicks, homes = layout.clicks, layout.language_home
    placed = {
        child: parent
        for child, scores in enumerate(votes.scores)
        if scores[parent := max(scores, key=scores.__getitem__) if len(scores) > 1 else HOME] >= PLACED
    }
    # Pages that one good list shows side by side are peers, and a link between peers is a "see also".
    lists_of: dict[int, set[int]] = {}
    for index, (group, strength) in enumerate(rated):
        if strength >= 0.6:
            layout.siblings.append([*group.members])
            for member in group.members:
                lists_of.setdefault(member, set()).add(index)
    # A home page shows a little of everything, unless there is no menu and it is the table of contents.
    teaser = 0.5 if len(layout.main_menu - {HOME}) >= 3 else 1.0

    listers: dict[int, dict[int, float]] = {}
    for index, (group, strength) in enumerate(rated):
        host = group.host
        beside = lists_of.get(host, set()) - {index}
        # A list of pages that mostly stand elsewhere is an index, and no home for the rest.
        elsewhere = sum([placed.get(member, host) != host for member in group.members]) / len(group.members)
        for member in _possible_children(layout, group, votes):
            own = strength * (0.3 if group.members[member].fragment else 1.0)
            if host == homes[host]:
                own *= teaser
            else:
                own *= 1.0 if clicks[host] < clicks[member] else 0.8 if clicks[host] == clicks[member] else 0.5
                own *= 1.0 if member in placed else 1 - 0.7 * elsewhere
            if beside and not beside.isdisjoint(lists_of.get(member, ())):
                own *= 0.4
            of_member = listers.setdefault(member, {})
            of_member[host] = max(own, of_member.get(host, 0.0))
    return listers


def _possible_children(layout: SiteLayout, group: Group, votes: Votes) -> list[int]:
    """A group's members, less those that its page stands under or beside."""
    nodes, homes, host = layout.graph.nodes, layout.language_home, group.host
    own = nodes[host].key
    period = _period(own) if _MONTH.search(f"{own.path}?{own.query}") else ""
    is_entry = len(group.members) <= 3 and host != homes[host] and host not in layout.main_menu and not is_category(own)
    children = []
    for member in group.members:
        key = nodes[member].key
        is_above = not key.query and own.path.startswith(key.path + "/")
        if member == host or homes[member] != homes[host] or is_above:
            continue
        if period and period == _period(key):
            layout.steps.append((host, member))
        elif is_entry and is_category(key):
            votes.add(member, host, ParentEvidence.BACK_LINK, 0.3)
        else:
            children.append(member)
    return children


def _period(key: UrlKey) -> str:
    """What the months of one calendar have in common."""
    return _NUMBERS.sub("0", f"{key.path}?{key.query}")


def _vote_heading(layout: SiteLayout, group: Group, votes: Votes) -> None:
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
            votes.add(part, target, ParentEvidence.SUBMENU, 0.7)

"""Evidence from a page's content: the pages that it lists, and those that link back to it."""

from collections import Counter
from math import log

from crawler.core.site import Zone
from structure import roles
from structure.graph import HOME
from structure.sitemap.evidence import COLUMNS, NAMES, ParentEvidence
from structure.sitemap.layout import Group, SiteLayout

TEXT_PER_ENTRY = 400  # Characters for each page listed, up to which a page is nothing but a listing.
MAX_LISTERS = 12  # Candidate parents of one page that are kept: those with the best lists.
SMALL_SITE = 20  # Pages added to a site's size, since one section may well list most of a small site.
GOOD = 0.5  # The quality from which a list is taken for a section's own.


class _Listing:
    """A group of links in a page's content, and what all its members have in common."""

    def __init__(self, layout: SiteLayout, group: Group, density: float, reach: float) -> None:
        page, first, nodes = group.node.page, group.first, layout.graph.nodes
        assert page
        self.host, self.members = group.host, group.members
        size = len(group.members)
        is_list = size > 1 and 2 * sum([link.web_list >= 0 for link in group.members.values()]) >= size
        is_heading = 0 <= first.block < len(page.blocks) and page.blocks[first.block].heading > 0
        in_folder = sum([layout.folder_page[member] == group.host for member in group.members]) if group.host else 0
        hosts = len(group.hosts)
        if hosts > 1 and group.plain and group.host not in group.members:
            hosts = sum([host not in group.members for host in group.hosts])
        values = {
            "listing": 1.0,
            "listing.list": float(is_list),
            "listing.heading": float(is_heading),
            "listing.shared": min(log(hosts), 3.0),
            "listing.in-folder": in_folder / size,
            "listing.reach": reach,
        }
        self.values = [(COLUMNS[name], value) for name, value in values.items() if value]
        self.quality = density * (1.0 if is_list else 0.4) / hosts
        if layout.roles[group.host] in (roles.INDEX, roles.PRODUCT, roles.POST) or nodes[group.host].key.query:
            self.quality /= 4


def add_listings(layout: SiteLayout, groups: list[Group], evidence: ParentEvidence) -> None:
    """`groups` are the groups of links that are not menus."""
    listed: dict[int, set[int]] = {}
    for group in groups:
        listed.setdefault(group.host, set()).update(group.members)
    density: dict[int, float] = {}
    for group in groups:
        if group.host not in density:
            density[group.host] = _density(group, len(listed[group.host]))
    pages = len(layout.graph.nodes) + SMALL_SITE
    listings = [_Listing(layout, group, density[group.host], len(listed[group.host]) / pages) for group in groups]
    listings.sort(key=lambda listing: -listing.quality)

    listers: dict[int, dict[int, _Listing]] = {}  # By member, then by host, the best first.
    for listing in listings:
        for member in listing.members:
            found = listers.setdefault(member, {})
            if len(found) < MAX_LISTERS and member != listing.host:
                found.setdefault(listing.host, listing)
    for member, found in listers.items():
        if found and member != HOME:
            _add_listers(layout, member, found, listers, listed, evidence)
    for host, members in listed.items():
        if layout.roles[host] == roles.CATEGORY:
            _add_members_folder(layout, host, members, evidence)
    _add_named_categories(layout, groups, evidence)


def _add_members_folder(layout: SiteLayout, category: int, members: set[int], evidence: ParentEvidence) -> None:
    """A category may stand under the page of the folder that holds what it lists."""
    (folder, count), *_ = Counter([layout.folder_page[member] for member in members]).most_common(1)
    if folder != layout.language_home[category] and layout.roles[folder] != roles.CATEGORY:
        evidence.add(folder, category, "folder.members", count / len(members))


def _add_named_categories(layout: SiteLayout, groups: list[Group], evidence: ParentEvidence) -> None:
    """The categories that a post or a product says it is in, and the narrowest of them."""
    named: dict[int, list[int]] = {}
    for group in groups:
        if layout.roles[group.host] not in (roles.CATEGORY, roles.SHOP, roles.BLOG):
            categories = [member for member in group.members if layout.roles[member] == roles.CATEGORY]
            if categories and (len(group.members) <= 3 or "tag" in group.first.rel):
                named.setdefault(group.host, []).extend(categories)
    nodes = layout.graph.nodes
    for page, categories in named.items():
        for category in categories:
            evidence.add(category, page, "back-link.category")
        evidence.add(max(categories, key=lambda n: nodes[n].key.path.count("/")), page, "back-link.narrowest")


def _add_listers(
    layout: SiteLayout,
    member: int,
    found: dict[int, _Listing],
    listers: dict[int, dict[int, _Listing]],
    listed: dict[int, set[int]],
    evidence: ParentEvidence,
) -> None:
    cells, links_to = evidence.cells, listed.get(member, ())
    best = next(iter(found.values()))
    if len(best.members) > 1:
        layout.list_of.setdefault(member, id(best))
    peers = [host for host in found if host and _are_peers(host, member, listers)]
    good = [host for host, listing in found.items() if host and listing.quality >= GOOD and host not in peers]
    narrowest = min(good, key=lambda host: len(listed[host])) if len(good) > 1 else -1
    for host, listing in found.items():
        row = evidence.row(host, member)
        if row < 0:
            continue
        for column, value in listing.values:
            cells[row * len(NAMES) + column] = value
        if host == narrowest:
            evidence.add(host, member, "listing.narrowest")
        if host in peers:
            evidence.add(host, member, "listing.peers")
        if host and host in links_to:
            evidence.add(host, member, "back-link.mutual")


def _are_peers(host: int, member: int, listers: dict[int, dict[int, _Listing]]) -> bool:
    """Whether a good list shows the two pages side by side, so that a link between them is a "see also"."""
    return any(other.quality >= GOOD and member in other.members for other in listers.get(host, {}).values())


def _density(group: Group, entries: int) -> float:
    """How much of a page is a listing of others, from 0 to 1."""
    assert group.node.page
    main = Zone.MAIN
    length = sum([len(block.text) for block in group.node.page.blocks if block.zone is main])
    return float(min(1.0, TEXT_PER_ENTRY * entries / max(length, 1)) ** 0.5)

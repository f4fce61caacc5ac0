"""What every kind of evidence needs to know first: groups of links, how often they repeat, and each page's place."""

from dataclasses import dataclass
from functools import cached_property

from crawler.site import UNDER_LABEL, Link, Zone
from structure.graph import HOME, MENU_ZONES, NOWHERE, Node, SiteGraph
from structure.sitemap.paging import first_pages
from structure.words import words

UNREACHED = 99
_STEPS = ("next", "prev", "up")


@dataclass(slots=True)
class Group:
    """Links that stand at one DOM path of a page, under one menu entry: a menu's level, a listing's titles."""

    node: Node
    host: int  # The page that shows it, or that page's first page.
    members: dict[int, Link]  # By target, in order.
    first: Link
    hosts: list[int]  # Every page that shows the same group. The list is shared between them.
    plain: bool = True  # False where it is a shared menu that lacks the link to its own page.


class Layout:
    def __init__(self, graph: SiteGraph) -> None:
        self.graph = graph
        self.first_page = first_pages(graph)
        self.language_home = _language_homes(graph)
        self.groups: list[Group] = []
        self.siblings: list[list[int]] = []  # Pages that a list shows side by side.
        self.has_main_menu = False
        self.pure_listings: set[int] = set()  # Pages that are little but links.
        self._find_groups()
        self.clicks = self._count_clicks()

    def _find_groups(self) -> None:
        hosts_by_members: dict[tuple[bool, frozenset[int]], list[int]] = {}
        with_host: list[list[int]] = []
        for number, node in enumerate(self.graph.read):
            host = self.first_page.get(number, number)
            for members in _members(number, node):
                first = next(iter(members.values()))
                # A menu often does not link to the page that shows it, so it is also counted as if it did.
                targets, in_content = frozenset(members), first.zone is Zone.MAIN
                plain = hosts_by_members.setdefault((in_content, targets), [])
                whole = hosts_by_members.setdefault((in_content, targets | {number}), []) if len(targets) > 1 else plain
                for hosts in (plain, whole):
                    if not hosts or hosts[-1] != host:
                        hosts.append(host)
                self.groups.append(Group(node, host, members, first, plain))
                with_host.append(whole)
        for group, whole in zip(self.groups, with_host, strict=True):
            if len(whole) > len(group.hosts):
                group.hosts, group.plain = whole, False

    def _count_clicks(self) -> list[int]:
        """From the home page. Turning a listing's pages is free."""
        linked: dict[int, set[int]] = {}
        for number, node in enumerate(self.graph.read):
            linked.setdefault(self.first_page.get(number, number), set()).update(node.targets)
        clicks = [UNREACHED] * len(self.graph.nodes)
        clicks[HOME] = 0
        order = [HOME]
        for number in order:
            for target in linked.get(number, ()):
                if target > 0 and clicks[target] == UNREACHED:
                    clicks[target] = min(clicks[number] + 1, UNREACHED - 1)
                    order.append(target)
        return clicks

    @cached_property
    def _by_title(self) -> dict[str, int]:
        pages: dict[str, int] = {}
        for number, node in enumerate(self.graph.read):
            title = self.graph.own_title(node).casefold()
            pages[title] = NOWHERE if title in pages or not title else number
        return pages

    def page_named(self, label: str) -> int:
        return self._by_title.get(label, NOWHERE)

    def is_site_wide(self, group: Group) -> bool:
        home = self.language_home[group.host]
        if home in group.hosts[:1] or (home and home in group.hosts):
            return group.first.zone in (*MENU_ZONES, Zone.FOOTER) or len(group.hosts) > max(2, len(self.graph.read) / 3)
        return len(group.hosts) > max(3, 0.7 * len(self.graph.read))


def _members(number: int, node: Node) -> list[dict[int, Link]]:
    groups: dict[tuple[Zone, int, int], dict[int, Link]] = {}
    breadcrumb = Zone.BREADCRUMB
    for link, target in zip(node.links, node.targets, strict=True):
        if target < 0 or (target == number and link.fragment) or link.rel in _STEPS or link.zone is breadcrumb:
            continue
        under = link.under
        key = (link.zone, under, link.path if under == -1 else link.web_list if under == UNDER_LABEL else 0)
        if key not in groups:
            groups[key] = {target: link}
        elif target not in groups[key]:
            groups[key][target] = link
    return list(groups.values())


def _language_homes(graph: SiteGraph) -> list[int]:
    """For each page, the home page of its language version."""
    home = graph.nodes[HOME]
    folders = {}
    for number, node in enumerate(graph.nodes):
        address = node.address
        if 2 < len(address.path) < 7 and not address.query and address.path[1:].partition("-")[0] in words().languages:
            folders[address.host, address.path] = number
    for url in home.page.alternates.values() if home.page else ():
        if (number := graph.find(url)) > 0 and not (address := graph.nodes[number].address).query:
            folders[address.host, "/".join(address.path.split("/")[:2])] = number
    folders.pop((home.address.host, "/".join(home.address.path.split("/")[:2])), None)
    if not folders:
        return [HOME] * len(graph.nodes)
    return [
        folders.get((host, "/".join(path.split("/")[:2])), folders.get((host, ""), HOME))
        for host, path, _ in (node.address for node in graph.nodes)
    ]

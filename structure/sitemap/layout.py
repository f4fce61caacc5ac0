"""What every kind of evidence needs to know first: groups of links, how often they repeat, and each page's place."""

from dataclasses import dataclass
from functools import cached_property

from crawler.core.site import UNDER_LABEL, Link, Zone
from structure.graph import HOME, NOWHERE, Node, SiteGraph
from structure.sitemap.paging import first_pages
from structure.words import opens, words

UNREACHED = 99
_FRAME_ZONES = (Zone.NAV, Zone.HEADER, Zone.FOOTER)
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


class SiteLayout:
    def __init__(self, graph: SiteGraph) -> None:
        self.graph = graph
        self.first_page = first_pages(graph)
        self.language_home = _language_homes(graph)
        self.groups: list[Group] = []
        self.siblings: list[list[int]] = []  # Pages that a list shows side by side.
        self.steps: list[tuple[int, int]] = []  # Pages that a next or previous link joins.
        self.following: dict[int, str] = {}  # The URL that a page declares as its next, if that is no later page of it.
        self.main_menu: set[int] = set()
        self.pure_listings: set[int] = set()  # Pages that are little but links.
        self._find_groups()
        self.clicks = self._count_clicks()

    def _find_groups(self) -> None:
        hosts_by_members: dict[tuple[bool, frozenset[int]], list[int]] = {}
        with_host: list[list[int]] = []
        main = Zone.MAIN
        for number, node in enumerate(self.graph.read):
            host = self.first_page.get(number, number)
            previous = self._declared_steps(number, node)
            current = {target for link, target in zip(node.links, node.targets, strict=True) if link.current}
            for members in _members(number, node):
                first = next(iter(members.values()))
                targets, in_content = frozenset(members), first.zone is main
                plain = hosts_by_members.get((in_content, targets))
                if plain is None:
                    if len(members) <= 4 and self._is_pager(number, members, previous):
                        continue
                    plain = hosts_by_members[in_content, targets] = []
                elif plain[0] == HOME != host and first.zone in _FRAME_ZONES and current.isdisjoint(targets):
                    if plain[-1] != host:
                        plain.append(host)
                    continue  # One of the home page's menus again, which says nothing new.
                # A menu often does not link to the page that shows it, so it is also counted as if it did.
                whole = plain
                if not plain or plain[-1] != host:
                    plain.append(host)
                if len(targets) > 1 and number not in targets:
                    whole = hosts_by_members.setdefault((in_content, targets | {number}), [])
                    if not whole or whole[-1] != host:
                        whole.append(host)
                self.groups.append(Group(node, host, members, first, plain))
                with_host.append(whole)
        for group, whole in zip(self.groups, with_host, strict=True):
            if len(whole) > len(group.hosts):
                group.hosts, group.plain = whole, False

    def _declared_steps(self, number: int, node: Node) -> int:
        """Returns the previous page."""
        previous = NOWHERE
        for link in [link for link in node.links if link.rel and link.rel in ("next", "prev")]:
            target = self.graph.find(link.url)
            if target > 0:
                self.steps.append((number, target))
            if link.rel == "prev":
                previous = target
            elif target not in self.first_page and number != HOME:
                self.following[number] = link.url
        return previous

    def _is_pager(self, number: int, members: dict[int, Link], previous: int) -> bool:
        """A few links that lead along a sequence, and not down."""
        onward = opens().onward
        worded = [to for to, link in members.items() if onward(link.anchor) and link.anchor.count(" ") < 3]
        if worded and len(members) - len(worded) <= 2:
            self.steps.extend([(number, target) for target in worded if target > 0])
            return True
        if previous in members and number in self.following:
            return members.keys() <= {previous, HOME, self.graph.find(self.following[number])}
        return False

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
            title = node.title.casefold()
            pages[title] = NOWHERE if title in pages or not title else number
        for number, node in enumerate(self.graph.nodes):
            if node.menu_label:
                pages.setdefault(node.menu_label.casefold(), number)
        return pages

    def page_named(self, label: str) -> int:
        return self._by_title.get(label, NOWHERE)

    def is_site_wide(self, group: Group) -> bool:
        home = self.language_home[group.host]
        if home in group.hosts[:1] or (home and home in group.hosts):
            return group.first.zone in _FRAME_ZONES or len(group.hosts) > max(2, len(self.graph.read) / 3)
        return len(group.hosts) > max(3, 0.7 * len(self.graph.read))


def _members(number: int, node: Node) -> list[dict[int, Link]]:
    """In content, rows of cards at one path are one listing. Elsewhere each list is a menu of its own."""
    groups: dict[tuple[Zone, int, int, int], dict[int, Link]] = {}
    breadcrumb, main = Zone.BREADCRUMB, Zone.MAIN
    own_lists = [node.links[at].web_list for at, target in enumerate(node.targets) if target == number]
    for link, target in zip(node.links, node.targets, strict=True):
        if target < 0 or (target == number and link.fragment) or (link.rel and link.rel in _STEPS):
            continue
        zone, under, web_list = link.zone, link.under, link.web_list
        if under == -1:
            key = (zone, under, link.path, web_list if zone is not main or web_list in own_lists else -1)
        else:
            key = (zone, under, 0, web_list if under == UNDER_LABEL else -1)
        if (members := groups.get(key)) is None:
            groups[key] = {target: link}
        elif target not in members:
            members[target] = link
    return [members for key, members in groups.items() if key[0] is not breadcrumb]


def _language_homes(graph: SiteGraph) -> list[int]:
    """For each page, the home page of its language version."""
    home = graph.nodes[HOME]
    folders = {}
    for number, node in enumerate(graph.nodes):
        key = node.key
        if 2 < len(key.path) < 7 and not key.query and key.path[1:].partition("-")[0] in words().languages:
            folders[key.host, key.path] = number
    for url in home.page.alternates.values() if home.page else ():
        if (number := graph.find(url)) > 0 and not (key := graph.nodes[number].key).query:
            folders[key.host, "/".join(key.path.split("/")[:2])] = number
    folders.pop((home.key.host, "/".join(home.key.path.split("/")[:2])), None)
    if not folders:
        return [HOME] * len(graph.nodes)
    return [
        folders.get((host, "/".join(path.split("/")[:2])), folders.get((host, ""), HOME))
        for host, path, _ in (node.key for node in graph.nodes)
    ]

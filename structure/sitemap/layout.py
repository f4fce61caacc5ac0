"""What all the evidence builds on: groups of links and how often they repeat, URL folders, languages and roles."""

from dataclasses import dataclass
from functools import cached_property

from crawler.core.site import UNDER_LABEL, Link, Zone
from structure.addresses import stem
from structure.graph import HOME, NOWHERE, Node, SiteGraph
from structure.roles import DATE_FOLDER, find_roles
from structure.sitemap.paging import first_pages
from structure.words import opens, words

UNREACHED = 99
MAX_FOLDERS = 12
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
        self.roles = find_roles(graph)
        self.following: dict[int, str] = {}  # The URL that a page declares as its next, unless that is its own page 2.
        self.listed: dict[int, set[int]] = {}  # The pages in each page's web lists.
        self.main_menu: set[int] = set()
        self.in_submenu: dict[int, int] = {}  # Each entry of a submenu, to the entry above it.
        self.list_of: dict[int, int] = {}  # For each page, a number that it shares with its neighbours in a list.
        self.by_stem: dict[tuple[str, str], int] = {}  # By host, and path without its ending.
        self.folders: dict[tuple[str, str], list[int]] = {}  # The pages directly in each folder but the root.
        self._find_folders()
        self.folder_page = [self._folder_page(node) for node in graph.nodes]
        self._find_groups()

    def _find_folders(self) -> None:
        for number, node in enumerate(self.graph.nodes):
            host, path, query = node.key
            if not query:
                self.by_stem.setdefault((host, stem(path)), number)
            folder = path.rpartition("/")[0].rstrip("0123456789/")
            root = self.graph.nodes[self.language_home[number]].key.path
            if folder and folder != root and number not in self.first_page:
                self.folders.setdefault((host, folder), []).append(number)

    def _folder_page(self, node: Node) -> int:
        """The page of the nearest folder that has one, or the home page. A month's archive does not count."""
        host, path, query = node.key
        found = self.by_stem.get((host, stem(path))) if query else None
        for _ in range(MAX_FOLDERS):
            if found is not None or not (path := path.rpartition("/")[0]):
                break
            if not (path[-1].isdecimal() and DATE_FOLDER.search(path)):
                found = self.by_stem.get((host, path))
        return self.first_page.get(found, found) if found else HOME

    def _find_groups(self) -> None:
        hosts_by_members: dict[tuple[bool, frozenset[int]], list[int]] = {}
        with_host: list[list[int]] = []
        main = Zone.MAIN
        for number, node in enumerate(self.graph.read):
            host = self.first_page.get(number, number)
            previous = self._declared_steps(number, node)
            current = {target for link, target in zip(node.links, node.targets, strict=True) if link.current}
            listed = self.listed.setdefault(host, set())
            for members in _members(number, node):
                first = next(iter(members.values()))
                if first.web_list >= 0:
                    listed.update(members)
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
            return True
        if previous in members and number in self.following:
            return members.keys() <= {previous, HOME, self.graph.find(self.following[number])}
        return False

    @cached_property
    def clicks(self) -> list[int]:
        """Each page's distance from the home page. The later pages of a listing add nothing."""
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
        number = graph.find(url)
        key = graph.nodes[number].key
        if number > 0 and not key.query and (key.path or key.host != home.key.host):
            folders[key.host, "/".join(key.path.split("/")[:2])] = number
    folders.pop((home.key.host, "/".join(home.key.path.split("/")[:2])), None)
    if not folders:
        return [HOME] * len(graph.nodes)
    return [
        folders.get((host, "/".join(path.split("/")[:2])), folders.get((host, ""), HOME))
        for host, path, _ in (node.key for node in graph.nodes)
    ]

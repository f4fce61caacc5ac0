"""Evidence from URLs: folders, names that extend another's, page numbers and language versions."""

import re

from crawler.core.urls import UrlKey
from structure.addresses import stem
from structure.graph import HOME, NOWHERE
from structure.sitemap.layout import SiteLayout
from structure.sitemap.votes import ParentEvidence, Votes

MAX_FOLDERS = 12
DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")


def vote_addresses(layout: SiteLayout, votes: Votes) -> None:
    nodes = layout.graph.nodes
    pages: dict[tuple[str, str], int] = {}
    for number, node in enumerate(nodes):
        if not node.key.query:
            pages.setdefault((node.key.host, stem(node.key.path)), number)
    linked: dict[int, set[int]] = {}
    for number, node in enumerate(nodes):
        home = layout.language_home[number]
        if number in layout.first_page:
            votes.add(layout.first_page[number], number, ParentEvidence.PAGINATION)
            continue
        is_nested = node.key.query or node.key.path.rfind("/") > 0
        parent, strength = _folder_page(node.key, pages) if is_nested else (NOWHERE, 0.0)
        if parent not in (HOME, home, NOWHERE):
            if parent not in linked:
                linked[parent] = set(nodes[parent].targets)
            # A folder's page that does not show its contents may be no more than a system's default.
            strength *= 0.85 if nodes[parent].page and number not in linked[parent] else 1.0
            votes.add(layout.first_page.get(parent, parent), number, ParentEvidence.FOLDER, strength)
            if nodes[parent].key.path.count("/") == nodes[home].key.path.count("/") + 1 and not node.key.query:
                votes.add(home, parent, ParentEvidence.FOLDER, 0.3)
        name = stem(node.key.path)
        while (cut := max(name.rfind("-"), name.rfind("_"))) > name.rfind("/") + 3:
            name = name[:cut]
            if (parent := pages.get((node.key.host, name), HOME)) != HOME:
                votes.add(parent, number, ParentEvidence.NAME)
                break


def vote_folder_heads(layout: SiteLayout, votes: Votes) -> None:
    """A folder with no page of its own is led by its namesake, or by its one page in the main menu."""
    graph = layout.graph
    folders: dict[tuple[str, str], list[int]] = {}
    for number, node in enumerate(graph.nodes):
        if folder := node.key.path.rpartition("/")[0]:
            folders.setdefault((node.key.host, folder), []).append(number)
    for (host, folder), members in folders.items():
        if len(members) < 2 or members[0] == HOME or graph.at(UrlKey(host, folder, "")) != NOWHERE:
            continue
        names = (folder[folder.rfind("/") :], "/home", "/main", "/start", "/overview")
        heads = [member for member in members if stem(graph.nodes[member].key.path).endswith(names)]
        if not heads and len(members) < 0.7 * len(graph.nodes):
            home = layout.language_home[members[0]]
            heads = [member for member in members if votes.strength(home, member, ParentEvidence.MAIN_MENU) == 1]
            if heads and len(set(graph.nodes[heads[0]].targets).intersection(members)) < 2:
                continue
        if len(heads) == 1:
            for member in members:
                votes.add(heads[0], member, ParentEvidence.FOLDER, 0.45)


def _folder_page(key: UrlKey, pages: dict[tuple[str, str], int]) -> tuple[int, float]:
    """The page of the nearest folder that has one."""
    host, path, query = key
    if query and (host, stem(path)) in pages:
        return pages[host, stem(path)], 0.5
    strength = 1.0
    for _ in range(MAX_FOLDERS):
        path = path.rpartition("/")[0]
        if (host, path) in pages and not DATE_FOLDER.search(path):
            return pages[host, path], strength
        if not path:
            break
        strength = 0.7
    return NOWHERE, 0.0

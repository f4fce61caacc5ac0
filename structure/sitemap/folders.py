"""Evidence from URLs: folders, names that extend another's, page numbers and language versions."""

import re

from structure.addresses import Address, stem
from structure.graph import HOME, NOWHERE
from structure.sitemap.layout import Layout
from structure.sitemap.votes import Evidence, Votes

MAX_FOLDERS = 12
DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")


def vote_addresses(layout: Layout, votes: Votes) -> None:
    nodes = layout.graph.nodes
    pages: dict[tuple[str, str], int] = {}
    for number, node in enumerate(nodes):
        if not node.address.query:
            pages.setdefault((node.address.host, stem(node.address.path)), number)
    for number, node in enumerate(nodes):
        home = layout.language_home[number]
        if home == number:
            votes.add(HOME, number, Evidence.LANGUAGE)
        else:
            votes.add(home, number, Evidence.DEFAULT)
        votes.add(HOME, number, Evidence.DEFAULT, 0.1)
        if number in layout.first_page:
            votes.add(layout.first_page[number], number, Evidence.PAGINATION)
            continue
        parent, strength = _folder_page(node.address, pages)
        if parent not in (HOME, home):
            votes.add(layout.first_page.get(parent, parent), number, Evidence.FOLDER, strength)
        name = stem(node.address.path)
        while (cut := max(name.rfind("-"), name.rfind("_"))) > name.rfind("/") + 3:
            name = name[:cut]
            if (parent := pages.get((node.address.host, name), HOME)) != HOME:
                votes.add(parent, number, Evidence.NAME)
                break


def _folder_page(address: Address, pages: dict[tuple[str, str], int]) -> tuple[int, float]:
    """The page of the nearest folder that has one."""
    host, path, query = address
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

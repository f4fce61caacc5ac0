"""Links by where they lead in the site's folders, and by what they mean."""

from collections import Counter
from enum import StrEnum

from crawler.site import Link
from structure.addresses import split_url
from structure.graph import SiteGraph
from structure.sitemap.tree import Parents
from structure.words import begins_with, words


class LinkType(StrEnum):
    INTERNAL = "internal"  # Within the page.
    UP = "up"
    DOWN = "down"
    HORIZONTAL = "horizontal"
    TRANSVERSAL = "transversal"  # To another branch of the folders.
    CROSS_SITE = "cross-site"  # To another host of the domain.
    OUT = "out"


class Relation(StrEnum):
    COMPOSITION = "composition"
    SEQUENCE = "sequence"
    REFERENCE = "reference"


class LinkTyper:
    def __init__(self, graph: SiteGraph, parents: Parents) -> None:
        self._graph, self._parents = graph, parents
        self._places: dict[str, tuple[str, str]] = {}
        self._types: dict[tuple[str, str], dict[str, LinkType]] = {}  # By the folder linked from, then by URL.

    def types(self, number: int) -> Counter[LinkType]:
        """Of the links on one page that was read."""
        node = self._graph.nodes[number]
        source = self._place(node.url)
        known = self._types.setdefault(source, {})
        for url in {link.url for link in node.links}.difference(known):
            known[url] = self._type(source, self._place(url))
        pairs, internal = zip(node.links, node.targets, strict=True), LinkType.INTERNAL
        return Counter([internal if target == number else known[link.url] for link, target in pairs])

    def relations(self, number: int) -> Counter[Relation]:
        """Of the links that leave the page. The sitemap says which are composition, since folders often do not."""
        node = self._graph.nodes[number]
        pairs = zip(node.links, node.targets, strict=True)
        return Counter([self._relation(number, link, target) for link, target in pairs if target != number])

    def _relation(self, source: int, link: Link, target: int) -> Relation:
        if target < 0:
            return Relation.REFERENCE
        above, above_target = self._parents.get(source), self._parents.get(target)
        is_family = above == target or above_target in (source, above)
        if link.rel.startswith(("next", "prev")) or (
            is_family and (link.anchor.isdecimal() or begins_with(link.anchor, words().onward))
        ):
            return Relation.SEQUENCE
        return Relation.COMPOSITION if above == target or above_target == source else Relation.REFERENCE

    def _place(self, url: str) -> tuple[str, str]:
        if url not in self._places:
            host, path, _ = split_url(url)
            self._places[url] = host.removeprefix("www."), path[: path.rfind("/") + 1]
        return self._places[url]

    def _type(self, source: tuple[str, str], target: tuple[str, str]) -> LinkType:
        if source[0] != target[0]:
            domain = self._graph.domain
            return LinkType.CROSS_SITE if f".{target[0].partition(':')[0]}".endswith(f".{domain}") else LinkType.OUT
        if source[1] == target[1]:
            return LinkType.HORIZONTAL
        if target[1].startswith(source[1]):
            return LinkType.DOWN
        return LinkType.UP if source[1].startswith(target[1]) else LinkType.TRANSVERSAL

"""Links by where they lead in the site's folders, and by what they mean."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from crawler.core.site import Link
from crawler.core.urls import split_url
from structure.graph import SiteGraph
from structure.sitemap.tree import Parents
from structure.words import opens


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


class _Places(dict[str, tuple[str, str]]):
    """Each URL's host and folder."""

    def __missing__(self, url: str) -> tuple[str, str]:
        host, path, _ = split_url(url)
        place = self[url] = host.removeprefix("www."), path[: path.rfind("/") + 1]
        return place


class LinkTyper:
    def __init__(self, graph: SiteGraph, parents: Parents) -> None:
        self._graph, self._parents = graph, parents
        self._place = _Places().__getitem__

    def types(self, numbers: Iterable[int]) -> dict[LinkType, int]:
        """Of the links on some pages that were read. Each pair of folders is typed once."""
        counts = dict.fromkeys(LinkType, 0)
        by_folder: dict[tuple[str, str], list[str]] = {}
        for number in numbers:
            node = self._graph.nodes[number]
            leaving = [link.url for link, target in zip(node.links, node.targets, strict=True) if target != number]
            counts[LinkType.INTERNAL] += len(node.links) - len(leaving)
            by_folder.setdefault(self._place(node.url), []).extend(leaving)
        for source, urls in by_folder.items():
            for target, count in Counter(map(self._place, urls)).items():
                counts[self._type(source, target)] += count
        return counts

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
            is_family and (link.anchor.isdecimal() or opens().onward(link.anchor))
        ):
            return Relation.SEQUENCE
        return Relation.COMPOSITION if above == target or above_target == source else Relation.REFERENCE

    def _type(self, source: tuple[str, str], target: tuple[str, str]) -> LinkType:
        if source[0] != target[0]:
            domain = self._graph.domain
            return LinkType.CROSS_SITE if f".{target[0].partition(':')[0]}".endswith(f".{domain}") else LinkType.OUT
        if source[1] == target[1]:
            return LinkType.HORIZONTAL
        if target[1].startswith(source[1]):
            return LinkType.DOWN
        return LinkType.UP if source[1].startswith(target[1]) else LinkType.TRANSVERSAL

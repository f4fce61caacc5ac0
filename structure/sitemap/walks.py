"""The paper's method: random walks over web lists, their closed sequences, and the best path to each page."""

from dataclasses import dataclass
from heapq import heappop, heappush
from math import ceil
from random import Random

from structure.graph import HOME, SiteGraph
from structure.sitemap.sequences import Walk, closed_sequences, frequent_sequences
from structure.sitemap.tree import Parents


@dataclass(frozen=True)
class WalkSettings:
    length: int = 5
    count: int = 100_000
    min_support: float = 0.0005
    contiguous: bool = True
    seed: int = 0


def walked_sitemap(graph: SiteGraph, settings: WalkSettings) -> tuple[Parents, dict[int, float]]:
    """The tree, and each page's support: the share of walks that hold its path."""
    walks = random_walks(web_list_graph(graph), settings.length, settings.count, Random(settings.seed))
    least = max(1, ceil(settings.min_support * settings.count - 1e-9))
    frequent = frequent_sequences(walks, least, contiguous=settings.contiguous)
    paths = prune(frequent, closed_sequences(frequent, contiguous=settings.contiguous))
    parents = {page: path[-2] for page, path in paths.items() if page != HOME}
    return parents, {page: frequent[path] / settings.count for page, path in paths.items()}


def web_list_graph(graph: SiteGraph) -> list[list[int]]:
    """For each page, the other pages that its web lists link to."""
    edges = []
    for number, node in enumerate(graph.nodes):
        listed = (target for link, target in zip(node.links, node.targets, strict=True) if link.web_list >= 0)
        edges.append([target for target in dict.fromkeys(listed) if target >= 0 and target != number])
    return edges


def random_walks(edges: list[list[int]], length: int, count: int, dice: Random) -> list[Walk]:
    """Each walk restarts at the home page, after `length` pages or at a dead end."""
    walks = []
    for _ in range(count):
        walk = [HOME]
        while len(walk) < length and (ways := edges[walk[-1]]):
            walk.append(ways[int(dice.random() * len(ways))])
        walks.append(tuple(walk))
    return walks


def prune(frequent: dict[Walk, int], closed: dict[Walk, int]) -> dict[int, Walk]:
    """Keep, for each page, its path of highest support in the tree of closed sequences."""
    branches: dict[Walk, set[Walk]] = {}
    for sequence in closed:
        for end in range(1, len(sequence) + 1):
            branches.setdefault(sequence[: end - 1], set()).add(sequence[:end])
    paths: dict[int, Walk] = {}
    queue = sorted((-frequent[root], -1, root) for root in branches.get((), ()))
    while queue:
        *_, path = heappop(queue)
        if path[-1] not in paths:
            paths[path[-1]] = path
            for longer in branches.get(path, ()):
                heappush(queue, (-frequent[longer], -len(longer), longer))
    return paths

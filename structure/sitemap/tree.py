"""A sitemap as each page's parent, and the tree that best fits the scores."""

from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from typing import Any

from structure.graph import HOME, SiteGraph

MAX_DEPTH = 12

Parents = dict[int, int]  # Child to parent. The home page has no entry, and nor has a page left out.


def best_tree(scores: list[dict[int, float]]) -> Parents:
    """The tree of highest total score. `scores[child][parent]` must offer some way to the home page."""
    parents = {child: max(options, key=options.__getitem__) for child, options in enumerate(scores) if child}
    levels = level_sizes(parents)
    if sum(levels) < len(parents):  # The best parents form a cycle.
        return _within_depth(_best_arborescence(scores))
    return _within_depth(parents) if len(levels) > MAX_DEPTH else parents


def _best_arborescence(scores: list[dict[int, float]]) -> Parents:
    """Chu and Liu's, or Edmonds's, algorithm in Tarjan's form: each cycle is contracted to a new node."""
    count = len(scores)
    # The edges into each node as (cost, parent, child). A node's offset is still to be added to its costs.
    heaps = [[(-score, parent, child) for parent, score in options.items()] for child, options in enumerate(scores)]
    for heap in heaps:
        heapify(heap)
    offsets, leader = [0.0] * count, list(range(count))
    inside: dict[int, int] = {}  # Each contracted node, to the node that took its place.
    chosen: dict[int, tuple[int, int]] = {}
    rooted = {HOME}

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    for start in range(1, count):
        node, path = find(start), dict[int, None]()
        while node not in rooted:
            if node in path:
                cycle = [path.popitem()[0]]
                while cycle[-1] != node:
                    cycle.append(path.popitem()[0])
                largest, node = max(cycle, key=lambda member: len(heaps[member])), len(heaps)
                heaps.append(heaps[largest])
                offsets.append(offsets[largest])
                leader.append(node)
                for member in cycle:
                    leader[member] = inside[member] = node
                    for cost, parent, child in heaps[member] if member != largest else ():
                        heappush(heaps[node], (cost + offsets[member] - offsets[node], parent, child))
            path[node] = None
            cost, parent, child = heappop(heaps[node])
            while find(parent) == node:
                cost, parent, child = heappop(heaps[node])
            chosen[node], offsets[node] = (parent, child), -cost
            node = find(parent)
        rooted.update(path)

    parents, replaced = {}, set()
    for node in sorted(chosen, reverse=True):  # The edge into a cycle replaces one of the cycle's own.
        if node not in replaced:
            parent, child = chosen[node]
            parents[child] = parent
            while child != node:
                replaced.add(child)
                child = inside[child]
    return dict(sorted(parents.items()))


def _within_depth(parents: Parents) -> Parents:
    """An endless chain becomes siblings at the deepest level."""
    depths = {HOME: 0}
    for node in top_down(children_of(parents))[1:]:
        if depths[parents[node]] == MAX_DEPTH:
            parents[node] = parents[parents[node]]
        depths[node] = depths[parents[node]] + 1
    return parents


def children_of(parents: Parents) -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for child, parent in parents.items():
        children.setdefault(parent, []).append(child)
    return children


def top_down(children: dict[int, list[int]]) -> list[int]:
    order = [HOME]
    for node in order:
        order.extend(children.get(node, ()))
    return order


def ancestors(node: int, parents: Parents) -> Iterator[int]:
    while node in parents:
        node = parents[node]
        yield node


def level_sizes(parents: Parents) -> list[int]:
    """How many pages stand at each level below the home page."""
    children, sizes = children_of(parents), []
    level = children.get(HOME, [])
    while level:
        sizes.append(len(level))
        level = [child for node in level for child in children.get(node, ())]
    return sizes


def nested(
    graph: SiteGraph, parents: Parents, max_title: int, extra: Callable[[int], dict[str, Any]] | None = None
) -> dict[str, Any]:
    """The tree as `{"url", "title", "children"}`, with children in the order in which their parent links to them."""
    children = children_of(parents)

    def entry(number: int) -> dict[str, Any]:
        node = graph.nodes[number]
        result: dict[str, Any] = {"url": node.url, "title": graph.label(number)[:max_title]}
        if node.page is None:
            result["read"] = False
        if extra:
            result.update(extra(number))
        below = children.get(number, [])
        if len(below) > 1 and node.targets:
            place = {target: index for index, target in enumerate(dict.fromkeys(node.targets))}
            below.sort(key=lambda child: place.get(child, len(place) + child))
        result["children"] = [entry(child) for child in below]
        return result

    return entry(HOME)

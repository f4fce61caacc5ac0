"""A sitemap as each page's parent, and the tree that best fits the scores."""

from collections.abc import Callable, Iterator
from typing import Any

from structure.graph import HOME, SiteGraph

MAX_DEPTH = 12

Parents = dict[int, int]  # Child to parent. The home page has no entry, and nor has a page left out.


def best_tree(scores: list[dict[int, float]]) -> Parents:
    """Give each page its best parent, then open each cycle where that loses least. The home page must be an option."""
    options = list(scores)
    parents = {child: _best(options[child]) for child in range(1, len(scores))}
    rooted = {HOME, *[child for child, parent in parents.items() if parent == HOME]}
    may_be_deep = len(scores) - len(rooted) >= MAX_DEPTH
    for start in range(1, len(scores)):
        while start not in rooted:
            trail: dict[int, int] = {}
            node = start
            while node not in rooted and node not in trail:
                trail[node] = len(trail)
                node = parents[node]
            if node in rooted:
                rooted.update(trail)
                continue
            cycle = set(list(trail)[trail[node] :])
            ways_out = {c: {p: score for p, score in options[c].items() if p not in cycle} for c in sorted(cycle)}
            child = min(ways_out, key=lambda c: options[c][parents[c]] - max(ways_out[c].values()))
            options[child] = ways_out[child]
            parents[child] = _best(options[child])
    return _within_depth(parents) if may_be_deep else parents


def _best(options: dict[int, float]) -> int:
    return max(options, key=options.__getitem__) if len(options) > 1 else HOME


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

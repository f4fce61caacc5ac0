"""Layout templates: pages grouped bottom-up by the DOM paths that they share."""

from collections.abc import Sequence
from functools import reduce
from heapq import heapify, heappop, heappush
from operator import or_

from crawler.core.site import Page
from crawler.core.urls import url_key

ALIKE = 0.67  # Mean similarity from which two groups are one template.
SAME_FOLDER = 0.1  # Added for pages whose URLs share a folder.
FRAME_WEIGHT = 2.0  # What all that the whole site shares counts for, in paths.
MAX_COMPARED = 300  # Distinct layouts that are compared in pairs. Each further one joins the group of its nearest.
FRAME_SAMPLE = 200  # Pages.
MAX_STEPS = 20_000  # Distinct steps of paths. Further ones share bits with the first.
_LAYOUT_TAGS = frozenset(["div", "section", "article", "aside", "main", "nav", "header", "footer", "form", "table"])

Layout = tuple[int, str]  # A bit for each telling path, and the URL's folder.


def find_templates(pages: Sequence[Page]) -> list[list[int]]:
    """Groups of indexes into `pages`, largest first."""
    if len(pages) == 1:
        return [[0]]
    layouts: dict[Layout, list[int]] = {}
    for index, (bits, page) in enumerate(zip(_telling_paths(pages), pages, strict=True)):
        key = url_key(page.url)
        folder = key.path if key.query else key.path.rpartition("/")[0].rstrip("0123456789/")
        layouts.setdefault((bits, folder), []).append(index)
    distinct = sorted(layouts, key=lambda layout: -len(layouts[layout]))
    compared = distinct[:MAX_COMPARED]
    groups = _merge(compared)
    group_of = {layout: group for group in groups for layout in group}
    for layout in distinct[MAX_COMPARED:]:
        nearest = max(compared, key=lambda other: _similarity(layout, other))
        if _similarity(layout, nearest) < ALIKE:
            groups.append([])
            group_of[layout] = groups[-1]
            if len(compared) < 2 * MAX_COMPARED:
                compared.append(layout)
        group_of.get(layout, group_of[nearest]).append(layout)
    templates = [sorted(index for layout in group for index in layouts[layout]) for group in groups]
    return sorted(templates, key=lambda indexes: (-len(indexes), indexes[0]))


class _PathBits(dict[str, int]):
    """Each DOM path's steps as bits. Unnamed steps such as `p` and `em` are an author's formatting, and have none."""

    def __init__(self) -> None:
        self[""] = 0
        self._steps: dict[str, int] = {}

    def __missing__(self, path: str) -> int:
        above, _, step = path.rpartition("/")
        bits, steps = self[above], self._steps
        if step in _LAYOUT_TAGS:
            bits |= 1 << steps.setdefault(above[above.rfind("/") :] + step, len(steps)) % MAX_STEPS
        elif "." in step:
            bits |= 1 << steps.setdefault(step, len(steps)) % MAX_STEPS
        self[path] = bits
        return bits


def _telling_paths(pages: Sequence[Page]) -> list[int]:
    """Each page's paths as bits, less the site's frame: what nine pages in ten have."""
    bits = _PathBits()
    found = [reduce(or_, map(bits.__getitem__, page.paths), 0) for page in pages]
    sample = found[:: 1 + len(found) // FRAME_SAMPLE]
    lacking = [0] * (1 + len(sample) // 10)  # At index n, the steps that more than n pages lack.
    for steps in sample:
        lacking = [more | (fewer & ~steps) for more, fewer in zip(lacking, [-1, *lacking], strict=False)]
    return [steps & lacking[-1] for steps in found]


def _similarity(one: Layout, other: Layout) -> float:
    shared = 2 * (one[0] & other[0]).bit_count() + 2 * FRAME_WEIGHT
    similarity = shared / (one[0].bit_count() + other[0].bit_count() + 2 * FRAME_WEIGHT)
    return similarity + (0 if not (one[1] or other[1]) else SAME_FOLDER if one[1] == other[1] else -SAME_FOLDER)


def _merge(layouts: list[Layout]) -> list[list[Layout]]:
    """Average linkage: join the two most similar groups until no two are alike."""
    groups = {index: [layout] for index, layout in enumerate(layouts)}
    similar = {a: {b: _similarity(layouts[a], layouts[b]) for b in range(a)} for a in groups}
    queue = [(-value, a, b) for a, row in similar.items() for b, value in row.items() if value >= ALIKE]
    heapify(queue)
    while queue:
        _, a, b = heappop(queue)
        if a not in groups or b not in groups:
            continue
        one, other, new = groups.pop(a), groups.pop(b), len(similar)
        similar[new] = {}
        for c in groups:
            total = len(one) * similar[max(a, c)][min(a, c)] + len(other) * similar[max(b, c)][min(b, c)]
            similar[new][c] = value = total / (len(one) + len(other))
            if value >= ALIKE:
                heappush(queue, (-value, new, c))
        groups[new] = one + other
    return list(groups.values())

"""Layout templates: pages grouped bottom-up by the DOM paths that they share."""

from collections import Counter
from collections.abc import Sequence
from heapq import heapify, heappop, heappush

from crawler.site import Page
from structure.addresses import address_of

ALIKE = 0.6  # Mean similarity from which two groups are one template.
SAME_FOLDER = 0.1  # Added for pages whose URLs share a folder.
FRAME_WEIGHT = 2.0  # What all that the whole site shares counts for, in paths.
MAX_COMPARED = 300  # Distinct layouts that are compared in pairs. Each further one joins the group of its nearest.

Layout = tuple[int, str]  # A bit for each telling path, and the URL's folder.


def find_templates(pages: Sequence[Page]) -> list[list[int]]:
    """Groups of indexes into `pages`, largest first."""
    layouts: dict[Layout, list[int]] = {}
    for index, (bits, page) in enumerate(zip(_telling_paths(pages), pages, strict=True)):
        address = address_of(page.url)
        folder = address.path if address.query else address.path.rpartition("/")[0].rstrip("0123456789/")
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


def _telling_paths(pages: Sequence[Page]) -> list[int]:
    """Each page's paths as bits, less the site's frame, which nearly every page has."""
    parts_of: dict[str, tuple[str, ...]] = {}
    features = []
    for page in pages:
        found: set[str] = set()
        for path in page.paths:
            found.update(parts_of[path] if path in parts_of else _parts(path, parts_of))
        features.append(found)
    counts: Counter[str] = Counter()
    for found in features:
        counts.update(found)
    frame = max(2, 0.9 * len(pages))
    bit = {part: 1 << index for index, part in enumerate([part for part, count in counts.items() if count < frame])}
    return [sum([bit[part] for part in found if part in bit]) for found in features]


def _parts(path: str, known: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """A path's named steps. The unnamed ones at its end are an author's formatting, and say nothing of the layout."""
    if path not in known:
        above, _, step = path.rpartition("/")
        parts = _parts(above, known) if above else ()
        if "." in step:
            parts = (*parts, step)
        elif step in _LAYOUT_TAGS:
            parts = (*parts, above[above.rfind("/") :] + "/" + step)
        known[path] = parts
    return known[path]


_LAYOUT_TAGS = frozenset(["div", "section", "article", "aside", "main", "nav", "header", "footer", "form", "table"])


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

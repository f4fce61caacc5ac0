"""Web lists: sibling elements of similar HTML structure and, on a rendered page, with aligned boxes."""

from typing import Final, final

from rapidfuzz.distance import Levenshtein

from crawler.parsing.tags import LIST_IDS

BOX_ATTRIBUTE: Final = "data-census-box"  # "x y width height", which the browser writes on elements that hold a link.

MAX_DISTANCE: Final = 0.5  # Normalised edit distance between two records of one list.
SMALL_RECORD: Final = (
    30  # Elements. Larger records are compared by their first so many, and keep the lists inside them.
)
MAX_RECORD: Final = 300  # Elements. Anything larger is a part of the layout.
MAX_SHAPES: Final = 8  # Kinds of sibling that are told apart under one parent.
ALIGNED: Final = 2  # Pixels.


@final
class Sibling:
    """An element that holds links, by its ranges in the page's elements and in its links."""

    def __init__(self, start: int, end: int, first_link: int, end_link: int, box: str | None) -> None:
        self.start, self.end, self.first_link, self.end_link, self.box = start, end, first_link, end_link, box


@final
class WebLists:
    """Numbers a page's lists. The walk appends to `tags`, `depths` and `of_link` in document order."""

    def __init__(self) -> None:
        self.tags = bytearray()
        self.depths = bytearray()
        self.of_link: list[int] = []
        self._count = 0

    def add_siblings(self, siblings: list[Sibling]) -> None:
        records = [record for record in siblings if record.end - record.start <= MAX_RECORD]
        if len(records) < 2:
            return
        sequences = [bytes(self.tags[record.start : record.end]) for record in records]
        groups: dict[bytes, list[Sibling]] = {}
        if sequences.count(sequences[0]) == len(records):
            groups[sequences[0]] = records
        elif len({tags[0] for tags in sequences}) < len(records):
            known: dict[bytes, list[Sibling]] = {}
            for record, tags in zip(records, sequences, strict=True):
                if tags not in known:
                    known[tags] = self._group_for(tags, record.start, groups)
                known[tags].append(record)
        for group in groups.values():
            if len(group) > 1:
                for run in _aligned_runs(group) if group[0].box else [group]:
                    self._number(run)

    def _group_for(self, tags: bytes, start: int, groups: dict[bytes, list[Sibling]]) -> list[Sibling]:
        shape = tags
        # A menu entry is the same kind of record with or without a submenu.
        for list_tag in LIST_IDS:
            if (cut := shape.find(list_tag, 2)) > 0:
                shape = shape[:cut]
        if len(shape) > 3:
            depths = self.depths[start : start + len(shape)]
            shape = _breadth_first(shape, bytes(depths))
        for other, group in groups.items():
            if other[0] == shape[0] and Levenshtein.normalized_distance(other, shape) <= MAX_DISTANCE:
                return group
        return groups.setdefault(shape, []) if len(groups) < MAX_SHAPES else []

    def _number(self, records: list[Sibling]) -> None:
        number, of_link = self._count, self.of_link
        self._count += 1
        for record in records:
            start, end, first, last = record.start, record.end, record.first_link, record.end_link
            if last - first == 1:
                of_link[first] = number
                continue
            whole = end - start <= SMALL_RECORD and all(self.tags.find(tag, start, end) < 0 for tag in LIST_IDS)
            for index in range(first, last):
                if whole or of_link[index] < 0:
                    of_link[index] = number


def _breadth_first(tags: bytes, depths: bytes) -> bytes:
    ordered: list[int] = []
    depth = depths[0]
    while len(ordered) < min(len(tags), SMALL_RECORD):
        for index in range(len(tags)):
            if depths[index] == depth:
                ordered.append(tags[index])
        depth += 1
    return bytes(ordered[:SMALL_RECORD])


def _aligned_runs(records: list[Sibling]) -> list[list[Sibling]]:
    """Split similar siblings into columns, rows and tiles. A closed submenu has no box, and stays one list."""
    runs: list[list[Sibling]] = []
    corners: list[tuple[float, float]] = []
    for record in records:
        try:
            x, y, _, _ = map(float, (record.box or "").split())
        except ValueError:
            return [records]
        # The record before, or the first of the run, under which a new row of tiles starts.
        if not any(abs(x - left) <= ALIGNED or abs(y - top) <= ALIGNED for left, top in corners[:1] + corners[-1:]):
            runs.append([])
            corners = []
        runs[-1].append(record)
        corners.append((x, y))
    return [run for run in runs if len(run) > 1]

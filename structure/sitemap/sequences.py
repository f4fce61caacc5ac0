"""Closed sequential patterns among walks that all start at the home page."""

from collections import Counter
from collections.abc import Iterable

Walk = tuple[int, ...]


def frequent_sequences(walks: Iterable[Walk], min_count: int, *, contiguous: bool) -> dict[Walk, int]:
    """Each frequent sequence that starts where the walks do, with the number of walks that hold it.

    A contiguous sequence must open its walk with no gap. Each sequence carries its vertical id-list (the walks that
    hold it, and where it first ends in each), so the walks are never scanned again.
    """
    counted = Counter(walks)
    found: dict[Walk, int] = {}
    pending = [
        (start, [(walk, n, 0) for walk, n in counted.items() if walk[:1] == start]) for start in _starts(counted)
    ]
    while pending:
        sequence, ends = pending.pop()
        support = sum([count for _, count, _ in ends])
        if support < min_count:
            continue
        found[sequence] = support
        longer: dict[int, list[tuple[Walk, int, int]]] = {}
        for walk, count, end in ends:
            rest = walk[end + 1 : end + 2 if contiguous else None]
            for page in dict.fromkeys(rest):
                longer.setdefault(page, []).append((walk, count, end + 1 + rest.index(page)))
        pending.extend(((*sequence, page), its_ends) for page, its_ends in longer.items())
    return found


def _starts(walks: Iterable[Walk]) -> list[Walk]:
    return sorted({walk[:1] for walk in walks if walk})


def closed_sequences(frequent: dict[Walk, int], *, contiguous: bool) -> dict[Walk, int]:
    """Those with no longer sequence of the same support. If there is one, there is one longer by a single page."""
    absorbed = set()
    for sequence, support in frequent.items():
        for gap in range(len(sequence) - 1 if contiguous else 1, len(sequence)):
            shorter = sequence[:gap] + sequence[gap + 1 :]
            if frequent.get(shorter) == support:
                absorbed.add(shorter)
    return {sequence: support for sequence, support in frequent.items() if sequence not in absorbed}

"""Hide small groups, so that no sum or difference of what is left gives them away."""

import heapq
from collections.abc import Container, Mapping, Sequence

POOL, POOL_NAME = "small-groups", "Small groups together"
Place = tuple[int, int]


def pooled(counts: Mapping[str, int], minimum: int, elsewhere: Container[str] = ()) -> frozenset[str]:
    """The groups to show as one: the small ones, and the next smallest until they pass the minimum together.

    Empty groups join them, or a pool of five in five groups would say that each has one. A group whose count is also
    printed `elsewhere` would hide nothing, so it joins only if it is small itself.
    """
    if not any(0 < count < minimum for count in counts.values()):
        return frozenset()
    pool = {key for key, count in counts.items() if count < minimum}
    total = sum(counts[key] for key in pool if key not in elsewhere)
    for count, key in sorted((count, key) for key, count in counts.items() if key not in pool and key not in elsewhere):
        if total <= minimum:
            pool.add(key)
            total += count
    return frozenset(pool)


def hidden_cells(cells: Sequence[Sequence[int]], minimum: int) -> set[Place]:
    """The cells to hide in a table whose row and column totals are published.

    Each small cell is hidden, with enough others that it could be as large as `minimum` for all that the rest says.
    """
    places = [(row, column) for row, line in enumerate(cells) for column in range(len(line))]
    small = [(row, column) for row, column in places if 0 < cells[row][column] < minimum]
    hidden = set(small)
    for place in small:
        if not _protect(cells, place, minimum, hidden):
            return set(places)
    return hidden


def _protect(cells: Sequence[Sequence[int]], place: Place, minimum: int, hidden: set[Place]) -> bool:
    """Build another table with the same totals and `minimum` in this place, and hide every cell that differs."""
    other = [list(line) for line in cells]
    row, column = place
    while (lacking := minimum - other[row][column]) > 0:
        if not (cycle := _cheapest_cycle(other, place, hidden)):
            return False
        amount = min(lacking, *(other[r][c] for r, c in cycle[::2]))
        for step, (r, c) in enumerate([place, *cycle]):
            other[r][c] += -amount if step % 2 else amount
        hidden.update(cycle)
    return True


def _cheapest_cycle(cells: Sequence[Sequence[int]], place: Place, hidden: set[Place]) -> list[Place]:
    """Cells that in turn lose and gain what `place` gains, from its row round to its column. By Dijkstra's method."""
    # At one cost rows come first, since a row is one step from the end.
    queue: list[tuple[int, bool, int, list[Place]]] = [(0, False, place[0], [])]
    done = set()
    while queue:
        cost, in_column, index, path = heapq.heappop(queue)
        if in_column and index == place[1]:
            return path
        if (in_column, index) in done:
            continue
        done.add((in_column, index))
        for to in range(len(cells) if in_column else len(cells[0])):
            row, column = step = (to, index) if in_column else (index, to)
            if step != place and (not in_column, to) not in done and (in_column or cells[row][column] > 0):
                price = 0 if step in hidden else 1 + cells[row][column]
                if not price and column == place[1]:
                    return [*path, step]
                heapq.heappush(queue, (cost + price, not in_column, to, [*path, step]))
    return []

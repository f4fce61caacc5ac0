"""The URLs that wait to be read, by age, and by URL pattern and depth."""

from collections import deque
from heapq import heappop, heappush

from structure.patterns import PatternTree

RELEARN_AFTER = 1.5  # The patterns are learnt again when the URLs have grown so much, which keeps the cost linear.


class PatternQueue:
    def __init__(self) -> None:
        self.patterns = PatternTree(())
        self._known: list[str] = []
        self._depths: list[int] = []
        self._learnt_from = 0
        self._taken: set[str] = set()
        self._oldest = 0
        self._by_pattern: dict[str, list[tuple[int, int]]] = {}  # Heaps of depth and index, both negated.
        self._turns: deque[str] = deque()

    def add(self, urls: list[str], depth: int) -> bool:
        """Returns whether the patterns were learnt again."""
        self._known.extend(urls)
        self._depths.extend([depth] * len(urls))
        relearn = len(self._known) > RELEARN_AFTER * self._learnt_from
        if relearn:
            self.patterns, self._learnt_from = PatternTree(self._known), len(self._known)
            self._by_pattern, self._turns = {}, deque()
        for index in range(self._oldest if relearn else len(self._known) - len(urls), len(self._known)):
            if (url := self._known[index]) not in self._taken:
                pattern = self.patterns.match(url)
                if pattern not in self._by_pattern:
                    self._turns.appendleft(pattern)
                heappush(self._by_pattern.setdefault(pattern, []), (-self._depths[index], -index))
        return relearn

    def take_oldest(self) -> str | None:
        """Breadth first."""
        while self._oldest < len(self._known):
            url = self._known[self._oldest]
            self._oldest += 1
            if url not in self._taken:
                self._taken.add(url)
                return url
        return None

    def take_deepest(self) -> str | None:
        """Depth first, with the patterns taking turns so that no kind of page crowds out another."""
        while self._turns:
            pattern = self._turns.popleft()
            waiting = self._by_pattern[pattern]
            while waiting:
                if (url := self._known[-heappop(waiting)[1]]) not in self._taken:
                    self._taken.add(url)
                    self._turns.append(pattern)
                    return url
            del self._by_pattern[pattern]
        return None

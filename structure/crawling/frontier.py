"""The URLs that wait to be read, by age and by URL pattern."""

from collections import deque

from structure.patterns import PatternTree

RELEARN_AFTER = 1.5  # The patterns are learnt again when the URLs have grown so much, which keeps the cost linear.


class Frontier:
    def __init__(self) -> None:
        self.patterns = PatternTree(())
        self._known: list[str] = []
        self._learnt_from = 0
        self._taken: set[str] = set()
        self._oldest = 0
        self._by_pattern: dict[str, list[str]] = {}
        self._turns: deque[str] = deque()

    def add(self, urls: list[str]) -> bool:
        """Returns whether the patterns were learnt again."""
        self._known.extend(urls)
        relearn = len(self._known) > RELEARN_AFTER * self._learnt_from
        if relearn:
            self.patterns, self._learnt_from = PatternTree(self._known), len(self._known)
            self._by_pattern, self._turns = {}, deque()
        for url in self._known[self._oldest :] if relearn else urls:
            if url not in self._taken:
                pattern = self.patterns.match(url)
                if pattern not in self._by_pattern:
                    self._turns.appendleft(pattern)
                self._by_pattern.setdefault(pattern, []).append(url)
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

    def take_newest(self) -> str | None:
        """Depth first, with the patterns taking turns so that no kind of page crowds out another."""
        while self._turns:
            pattern = self._turns.popleft()
            waiting = self._by_pattern[pattern]
            while waiting:
                if (url := waiting.pop()) not in self._taken:
                    self._taken.add(url)
                    self._turns.append(pattern)
                    return url
            del self._by_pattern[pattern]
        return None

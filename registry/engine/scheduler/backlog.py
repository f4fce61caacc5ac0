"""The addresses at which domains wait in the database."""

import heapq
from collections import OrderedDict


class Backlog:
    """How many domains wait at each address, and which address to open next.

    The busiest go first, as they set the length of the night. But a third of the places go round the rest in the order
    of their oldest records, a batch at a time, so that a machine too slow for its deadline starves no host.
    """

    def __init__(self) -> None:
        self.waiting: OrderedDict[str, int] = OrderedDict()
        self.total = 0
        self.in_turn: set[str] = set()  # Those in work that are to close after one batch.
        self._in_work: set[str] = set()
        self._heap: list[tuple[int, str]] = []

    def add(self, address: str, domains: int) -> None:
        before = self.waiting.get(address, 0)
        self.waiting[address] = before + domains
        self.total += domains
        # One entry for each doubling keeps the heap small, and the order close enough.
        if address not in self._in_work and before.bit_length() != (before + domains).bit_length():
            heapq.heappush(self._heap, (-(before + domains), address))

    def take(self, address: str, most: int) -> int:
        waiting = self.waiting.pop(address, 0)
        if waiting > most:
            self.waiting[address] = waiting - most
        self.total -= min(waiting, most)
        return min(waiting, most)

    def open_next(self) -> str | None:
        if len(self.in_turn) >= (len(self._in_work) + 1) // 3:
            return self.open_busiest()
        address = next((address for address in self.waiting if address not in self._in_work), None)
        if address is not None:
            self._in_work.add(address)
            self.in_turn.add(address)
        return address

    def open_busiest(self) -> str | None:
        while self._heap:
            address = heapq.heappop(self._heap)[1]
            if address in self.waiting and address not in self._in_work:
                self._in_work.add(address)
                return address
        return None

    def close(self, address: str) -> None:
        self._in_work.discard(address)
        self.in_turn.discard(address)
        if address in self.waiting:
            heapq.heappush(self._heap, (-self.waiting[address], address))

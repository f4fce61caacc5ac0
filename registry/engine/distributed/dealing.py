"""Who gets which domains: an address in work has one member, and a member gets more only while it keeps up."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from crawler.core.settings import HostAgreement
from registry.engine.distributed.roster import Taken
from registry.engine.distributed.tasks import Batch, Report
from registry.engine.night.lanes import JOBS_A_VISIT, Backlog, visits_at_once

NEW_LANES_A_REPORT = 16
MOST_AT_ONCE = 10_000  # Domains in one statement, whose parameters both databases limit.
BATCHES_A_LANE = 2  # The next is there before the last ends, so that a busy address never waits for us.
# A death falls on every domain that the worker had. Those that have seen two go in small groups, and after a third
# each has a machine to itself. So a fourth names the one to blame.
SUSPECT, ALONE, GUILTY = 2, 3, 4
MOST_SUSPECTS = 16


@dataclass
class _Lane:
    width: int = 1
    batches: int = 0
    has_had_its_turn: bool = False


@dataclass
class Hand:
    """What one member has."""

    report: Report
    may_open: int = 0
    lanes: dict[str, _Lane] = field(default_factory=dict)
    batches: dict[int, Batch] = field(default_factory=dict)
    suspects: set[int] = field(default_factory=set)  # Of those batches.
    isolates: bool = False  # It finishes what it has, and then gets one last suspect at a time.


class Dealer:
    def __init__(self, agreements: tuple[HostAgreement, ...]) -> None:
        self.backlog = Backlog()
        self.hands: dict[str, Hand] = {}
        self._agreements = agreements
        self._holders: dict[str, Hand] = {}
        self._suspects: deque[Taken] = deque()
        self._last_suspects: deque[Taken] = deque()
        self._numbers = itertools.count()

    def hear(self, report: Report) -> None:
        hand = self.hands.setdefault(report.member, Hand(report))
        hand.report, hand.may_open = report, NEW_LANES_A_REPORT
        for number in report.finished:
            if (batch := hand.batches.pop(number, None)) and number not in hand.suspects:
                hand.lanes[batch.address].batches -= 1
            hand.suspects.discard(number)

    def dismiss(self, member: str) -> dict[str, int]:
        """The domains that it had, with their tries."""
        hand = self.hands.pop(member)
        for address in list(hand.lanes):
            self._close(hand, address)
        return {domain: tries for batch in hand.batches.values() for domain, tries in batch.tries.items()}

    def wanted(self) -> dict[str, int]:
        """How many domains of each address to take from the database, and then to `deal`."""
        for hand in self.hands.values():
            for address in [address for address, lane in hand.lanes.items() if not lane.batches]:
                if hand.isolates or hand.lanes[address].has_had_its_turn or address not in self.backlog.waiting:
                    self._close(hand, address)
                    hand.may_open += 1
        self._open_lanes()
        wanted, room = {}, MOST_AT_ONCE
        for address, hand in self._holders.items():
            lane = hand.lanes[address]
            waiting = self.backlog.waiting.get(address)
            if waiting and room > 0 and lane.batches < BATCHES_A_LANE and not (hand.isolates or lane.has_had_its_turn):
                lane.has_had_its_turn = address in self.backlog.in_turn
                lane.width = max(lane.width, visits_at_once(address, waiting, self._agreements))
                wanted[address] = self.backlog.take(address, lane.width * JOBS_A_VISIT)
                room -= wanted[address]
        return wanted

    def deal(self, taken: Iterable[Taken]) -> list[Batch]:
        by_address: dict[str, list[Taken]] = defaultdict(list)
        for one in taken:
            if one.deaths < SUSPECT:
                by_address[one.address].append(one)
            else:
                (self._suspects if one.deaths < ALONE else self._last_suspects).append(one)
        batches = []
        for address, domains in by_address.items():
            hand = self._holders[address]
            hand.lanes[address].batches += 1
            batches.append(self._batch(hand, domains, hand.lanes[address].width))
        return [*batches, *self._deal_suspects()]

    def _open_lanes(self) -> None:
        """The next address goes to the member with the fewest."""
        while ready := [
            hand
            for hand in self.hands.values()
            if hand.may_open
            and not (hand.report.congested or hand.isolates)
            and len(hand.lanes) < hand.report.addresses
        ]:
            if (address := self.backlog.open_next()) is None:
                break
            hand = self._holders[address] = min(ready, key=lambda hand: len(hand.lanes))
            hand.lanes[address] = _Lane()
            hand.may_open -= 1
        for hand in self.hands.values():
            hand.may_open = 0

    def _deal_suspects(self) -> Iterator[Batch]:
        # The crawl's own death would hold up the whole night.
        hands = [hand for hand in self.hands.values() if not hand.report.leads] or list(self.hands.values())
        if self._last_suspects and hands and not any(hand.isolates for hand in self.hands.values()):
            min(hands, key=lambda hand: len(hand.batches)).isolates = True
        for hand in self.hands.values():
            if hand.isolates and not hand.batches:
                hand.isolates = bool(self._last_suspects)
                if self._last_suspects:
                    yield self._suspect_batch(hand, self._last_suspects.popleft())
        for hand in hands:
            while self._suspects and not hand.isolates and len(hand.suspects) < MOST_SUSPECTS:
                yield self._suspect_batch(hand, self._suspects.popleft())

    def _suspect_batch(self, hand: Hand, suspect: Taken) -> Batch:
        batch = self._batch(hand, [suspect], 1)
        hand.suspects.add(batch.id)
        return batch

    def _batch(self, hand: Hand, domains: list[Taken], width: int) -> Batch:
        tries = {one.domain: one.tries for one in domains}
        batch = Batch(next(self._numbers), hand.report.member, domains[0].address, width, tries)
        hand.batches[batch.id] = batch
        return batch

    def _close(self, hand: Hand, address: str) -> None:
        del hand.lanes[address], self._holders[address]
        self.backlog.close(address)

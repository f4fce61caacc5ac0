"""Totals and peak rates of some logged requests."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate

from msgspec import Struct

from crawler.politeness.requestlog import LoggedRequest

_ROUNDING = 0.001  # The log holds durations to the millisecond.


class Traffic(Struct, frozen=True):
    requests: int
    addresses: int
    domains: int
    bytes: int
    first: datetime | None
    last: datetime | None
    peak_per_second: int  # The most starts in any one second, wherever it begins.
    peak_per_minute: int
    address_peak_per_second: int
    address_most_at_once: int
    outcomes: dict[str, int]


def measure(entries: Sequence[LoggedRequest]) -> Traffic:
    """Summarise entries that are in order of time."""
    by_address = defaultdict(list)
    for entry in entries:
        by_address[entry.address].append(entry)
    return Traffic(
        requests=len(entries),
        addresses=len(by_address),
        domains=len({entry.domain for entry in entries}),
        bytes=sum(entry.size for entry in entries),
        first=entries[0].time if entries else None,
        last=entries[-1].time if entries else None,
        peak_per_second=_peak(entries, 1),
        peak_per_minute=_peak(entries, 60),
        address_peak_per_second=max((_peak(own, 1) for own in by_address.values()), default=0),
        address_most_at_once=max(map(_most_at_once, by_address.values()), default=0),
        outcomes=dict(Counter(entry.outcome for entry in entries).most_common()),
    )


def _peak(entries: Sequence[LoggedRequest], seconds: float) -> int:
    starts = [entry.time.timestamp() for entry in entries]
    return max((bisect_left(starts, start + seconds) - n for n, start in enumerate(starts)), default=0)


def _most_at_once(entries: Sequence[LoggedRequest]) -> int:
    starts = [(entry.time.timestamp(), 1) for entry in entries]
    ends = [(entry.time.timestamp() + max(0.0, entry.seconds - _ROUNDING), -1) for entry in entries]
    return max(1, *accumulate(step for _, step in sorted(starts + ends)))

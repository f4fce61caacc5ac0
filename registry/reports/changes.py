"""Count what changed between two nights, by its cause: the web, the list, our sight or the model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.core.report_request import ReportRequest
from registry.reports.figures import CategoryMove, Changes, NetChange
from registry.reports.shares import Classes
from registry.store.history import HistoryRow, count_new_names, has_history_after, read_changed

WEB, LIST, SIGHT, MODEL = CAUSES = ("web", "list", "sight", "model")
EVENTS = {
    "new_names": (LIST, "Names new to the list"),
    "left": (LIST, "Names that left the list"),
    "anew": (LIST, "Names registered anew"),
    "back": (LIST, "Names back on the list"),
    "new_sites": (WEB, "New sites, on names that were parked or had none"),
    "gone": (WEB, "Sites gone"),
    "newly_parked": (WEB, "Sites now parked"),
    "moved": (WEB, "Sites that moved between categories"),
    "other": (WEB, "Names that went from no site to parked, or back"),
    "first_reached": (SIGHT, "Names reached for the first time"),
    "lost_from_sight": (SIGHT, "Names now unseen"),
    "seen_again": (SIGHT, "Unseen names now seen"),
    "reclassified": (MODEL, "Sites moved by a new model or dictionaries"),
}


class DomainState(NamedTuple):
    status: str | None = None  # None while nothing is known of a listed name, or it is not listed.
    category: str | None = None


def changes(connection: Connection, request: ReportRequest, last: int, classes: Classes | None) -> Changes | None:
    """None until there is something to compare. `classes` are the default taxonomy's, or None for no such tables."""
    # What `reclassify` has done since the last night bears the next one's number.
    pending = request.to_night is None and has_history_after(connection, last)
    end = last if request.to_night is None else request.to_night
    start = max(end - 1, 1) if request.from_night is None else request.from_night
    if not 1 <= start <= end <= last:
        raise InputError(f"cannot compare night {start} with night {end}: give the earlier first, from 1 to {last}")
    if start == end and not pending:
        return None
    events, moves = Counter[str](), Counter[tuple[str, str, str]]()
    net: dict[str, Counter[str]] = defaultdict(Counter)
    found = chain.from_iterable(_events_of(rows, start) for rows in read_changed(connection, start, end + pending))
    for (event, before, after), count in Counter(found).items():
        events[event] += count
        cause = EVENTS[event][0]
        if before.category:
            net[before.category][cause] -= count
        if after.category:
            net[after.category][cause] += count
        if before.category and after.category and cause != LIST:
            moves[cause, before.category, after.category] += count
    events["new_names"] = count_new_names(connection, start, end)
    if request.suppresses or classes is None:
        classes = Classes({}, frozenset())
        net.clear()
        moves.clear()
    return Changes(
        start,
        end,
        pending,
        {event: events[event] for event in EVENTS},
        [
            NetChange(key, classes.name_of(key), **{cause: net[key][cause] for cause in CAUSES})
            for key in dict.fromkeys([*classes.names, *sorted(net)])
            if key in net
        ],
        [CategoryMove(*move, count) for move, count in sorted(moves.items(), key=lambda item: (-item[1], item[0]))],
    )


def _events_of(rows: Sequence[HistoryRow], start: int) -> Iterator[tuple[str, DomainState, DomainState]]:
    """One domain's events since night `start`. Consecutive rows with one cause are one, so an undone change is none."""
    earlier = [row for row in rows if row.night <= start]
    before = DomainState(earlier[-1].status, earlier[-1].category) if earlier else DomainState()
    is_new = (rows[0].listed_since or 0) > start
    for cause, run in groupby(rows[len(earlier) :], attrgetter("cause")):
        *_, last = run
        after = DomainState(last.status, last.category)
        if cause in EVENTS:
            yield cause, before, after
        elif after != before:
            yield "reclassified" if cause == MODEL else _web_event(before, after, is_new), before, after
        before = after


def _web_event(before: DomainState, after: DomainState, is_new: bool) -> str:
    if before.status is None:
        return "new_names" if is_new else "first_reached"
    if after.status == Status.UNSEEN:
        return "lost_from_sight"
    if before.status == Status.UNSEEN:
        return "seen_again"
    if before.status != Status.ACTIVE:
        return "new_sites" if after.status == Status.ACTIVE else "other"
    return {Status.ACTIVE: "moved", Status.PARKED: "newly_parked"}.get(Status(str(after.status)), "gone")

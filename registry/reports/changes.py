"""What changed between two nights, with the web, the list, our sight and the model told apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, case, exists, func, select

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.core.report_request import ReportRequest
from registry.reports.shares import Classes
from registry.store.tables.records import history, records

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


def changes(connection: Connection, request: ReportRequest, last: int, classes: Classes) -> dict[str, Any] | None:
    """None until there is something to compare."""
    # What `reclassify` has done since the last night bears the next one's number.
    pending = request.to_night is None and connection.scalar(select(exists().where(history.c.night > last)))
    end = last if request.to_night is None else request.to_night
    start = max(end - 1, 1) if request.from_night is None else request.from_night
    if not 1 <= start <= end <= last:
        raise InputError(f"cannot compare night {start} with night {end}: give the earlier first, from 1 to {last}")
    if start == end and not pending:
        return None
    events, moves = Counter[str](), Counter[tuple[str, str, str]]()
    net: dict[str, Counter[str]] = defaultdict(Counter)
    for (event, before, after), count in Counter(_events(connection, start, end + bool(pending))).items():
        events[event] += count
        cause = EVENTS[event][0]
        if before.category:
            net[before.category][cause] -= count
        if after.category:
            net[after.category][cause] += count
        if before.category and after.category and cause != LIST:
            moves[cause, before.category, after.category] += count
    # Some have not been reached, and so have no history.
    joined = records.c.listed_since.between(start + 1, end)
    events["new_names"] = connection.scalar(select(func.count()).where(joined)) or 0
    events["new_names"] += _new_then_anew(connection, start, end) - _anew_since(connection, start, end)
    if request.suppresses:
        net.clear()
        moves.clear()
    return {
        "from": start,
        "to": end,
        "with_later_model": bool(pending),
        "events": {event: events[event] for event in EVENTS},
        "categories": [
            {"id": key, "name": classes.name_of(key), **{cause: net[key][cause] for cause in CAUSES}}
            for key in dict.fromkeys([*classes.names, *sorted(net)])
            if key in net
        ],
        "moves": [
            {"cause": cause, "from": before, "to": after, "count": count}
            for (cause, before, after), count in sorted(moves.items(), key=lambda item: (-item[1], item[0]))
        ],
    }


def _anew_since(connection: Connection, start: int, end: int) -> int:
    """Registering anew resets `listed_since`, though the name is not new to the list."""
    renewed = exists().where(records.c.domain == history.c.domain, records.c.listed_since == history.c.night)
    query = select(func.count()).where(history.c.night.between(start + 1, end), history.c.cause == "anew", renewed)
    return connection.scalar(query) or 0


def _new_then_anew(connection: Connection, start: int, end: int) -> int:
    """These have lost their first `listed_since`, so the start of their history stands for it."""
    row = history.c
    renewed = select(row.domain).where(row.night > start, row.cause == "anew").correlate(None)
    first, first_anew = func.min(row.night), func.min(case((row.cause == "anew", row.night)))
    names = select(row.domain).where(row.domain.in_(renewed)).group_by(row.domain)
    names = names.having(first.between(start + 1, end), first < first_anew)
    return connection.scalar(select(func.count()).select_from(names.subquery())) or 0


def _events(connection: Connection, start: int, end: int) -> Iterator[tuple[str, DomainState, DomainState]]:
    row = history.c
    changed = select(row.domain).where(row.night.between(start + 1, end)).correlate(None)
    query = (
        select(row.domain, row.night, row.cause, row.status, row.category, records.c.listed_since)
        .outerjoin(records, records.c.domain == row.domain)
        .where(row.domain.in_(changed), row.night <= end)
        .order_by(row.domain, row.id)
    )
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        for _, steps in groupby(rows, itemgetter(0)):
            yield from _events_of(list(steps), start)


def _events_of(steps: Sequence[Sequence[Any]], start: int) -> Iterator[tuple[str, DomainState, DomainState]]:
    """Steps in a row with one cause count as one, so a change that was undone is none."""
    earlier = [step for step in steps if step[1] <= start]
    before = DomainState(*earlier[-1][3:5]) if earlier else DomainState()
    is_new = (steps[0][5] or 0) > start
    for cause, run in groupby(steps[len(earlier) :], itemgetter(2)):
        after = DomainState(*list(run)[-1][3:5])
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

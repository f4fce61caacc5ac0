"""Turn each name's history into events: what it was, what it became, and the kind of that change."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection

from crawler.core.clock import DAY, seconds_of, stamp
from crawler.core.errors import InputError
from crawler.core.site import Flag
from crawler.core.status import Status
from registry.core.change_kinds import KINDS, MODEL, WEB
from registry.store.history import HistoryRow, has_history_after, read_changed
from registry.store.night_summaries import NightSummary

NEW_FOR_DAYS = 30  # How long a registration counts as new.
# These come on top of the one event that a name has for its status and category.
LEADS = frozenset({"takeover", "flagged", "found-flagged", "new-login", "new-shop", "moved-industry"})


class Span(NamedTuple):
    """From the end of night `start` to the end of night `end`."""

    start: int
    end: int
    with_later_model: bool  # It takes in what `reclassify` has done since, which bears the next night's number.


class NameState(NamedTuple):
    status: str | None = None  # None while nothing is known of a listed name, or it is not listed.
    category: str | None = None
    industry: str | None = None
    flags: str | None = None  # Separated by spaces. None where they were not checked.
    shop: bool | None = None
    login_form: bool | None = None


class Event(NamedTuple):
    kind: str
    domain: str
    night: int
    before: NameState
    after: NameState


def span_between(connection: Connection, last: int, from_night: int | None, to_night: int | None) -> Span | None:
    """By default, the last night against the one before. None while there is nothing to compare."""
    pending = to_night is None and has_history_after(connection, last)
    end = last if to_night is None else to_night
    start = max(end - 1, 1) if from_night is None else from_night
    if not 1 <= start <= end <= last:
        raise InputError(f"cannot compare night {start} with night {end}: give the earlier first, from 1 to {last}")
    return Span(start, end, pending) if start < end or pending else None


def read_events(connection: Connection, span: Span, nights: Sequence[NightSummary]) -> Iterator[Event]:
    """By name. A new name that no night has reached has no history, and so no event."""
    registrations = _Registrations(nights)
    for rows in read_changed(connection, span.start, span.end + span.with_later_model):
        yield from _events_of(rows, span.start, registrations)


def new_flags(before: NameState, after: NameState) -> list[str]:
    return [flag for flag in (after.flags or "").split() if flag not in (before.flags or "").split()]


class _Registrations:
    """Tells a new registration by its date in the list, or by the night on which it joined a whole list."""

    def __init__(self, nights: Sequence[NightSummary]) -> None:
        first_whole = min((night.id for night in nights if not night.part), default=nights[-1].id)
        self._joined = {night.id: night.started_at for night in nights if night.id > first_whole}
        self._since = {night.id: stamp(max(0, seconds_of(night.started_at) - NEW_FOR_DAYS * DAY)) for night in nights}

    def is_new(self, row: HistoryRow) -> bool:
        since = self._since.get(row.night)
        registered = max(row.registered_on or "", self._joined.get(row.listed_since or 0, ""))
        return since is not None and registered >= since[:10]


def _state(row: HistoryRow) -> NameState:
    return NameState(row.status, row.category, row.industry, row.flags, row.shop, row.login_form)


def _events_of(rows: Sequence[HistoryRow], start: int, registrations: _Registrations) -> Iterator[Event]:
    """One name's events since night `start`. Consecutive rows with one cause are one, so an undone change is none."""
    earlier = [_state(row) for row in rows if row.night <= start]
    before = earlier[-1] if earlier else NameState()
    seen = next((state for state in reversed(earlier) if state.status != Status.UNSEEN), NameState())
    is_new = (rows[0].listed_since or 0) > start
    for cause, run in groupby(rows[len(earlier) :], attrgetter("cause")):
        *_, last = run
        after = _state(last)
        if cause in KINDS:
            yield Event(cause, last.domain, last.night, before, after)
        elif (after.status, after.category) != (before.status, before.category):
            kind = "reclassified" if cause == MODEL else _web_kind(before, after, is_new)
            yield Event(kind, last.domain, last.night, before, after)
        if cause == WEB and after.status != Status.UNSEEN:
            for kind in _leads(seen, after, registrations.is_new(last)):
                yield Event(kind, last.domain, last.night, seen, after)
        elif cause == MODEL and new_flags(before, after):
            yield Event("found-flagged", last.domain, last.night, before, after)
        before, seen = after, seen if after.status == Status.UNSEEN else after


def _web_kind(before: NameState, after: NameState, is_new: bool) -> str:
    if before.status is None:
        return "new-name" if is_new else "first-reached"
    if after.status == Status.UNSEEN:
        return "unseen"
    if before.status == Status.UNSEEN:
        return "seen-again"
    if before.status != Status.ACTIVE:
        return "new-site" if after.status == Status.ACTIVE else "other"
    return {Status.ACTIVE: "moved-category", Status.PARKED: "parked"}.get(Status(str(after.status)), "gone")


def _has_login(state: NameState) -> bool:
    """A page that is nothing but a login form counts as parked, and has the flag."""
    return bool(state.login_form and state.status == Status.ACTIVE) or Flag.LOGIN in (state.flags or "").split()


def _leads(seen: NameState, after: NameState, is_new_registration: bool) -> Iterator[str]:
    """`seen` is the name as we last saw it, so that nights out of sight hide no change."""
    was_site = seen.status == Status.ACTIVE
    if after.flags and new_flags(seen, after):
        if was_site and seen.flags is None:  # It was never checked. Only a new category shows that it has changed.
            yield "takeover" if after.category != seen.category else "found-flagged"
        elif was_site and not seen.flags:
            yield "takeover"
        else:
            yield "flagged" if seen.status or is_new_registration else "found-flagged"
    if is_new_registration:
        if _has_login(after) and not _has_login(seen) and (not was_site or seen.login_form is False):
            yield "new-login"
        if after.status == Status.ACTIVE and after.shop and (not was_site or seen.shop is False):
            yield "new-shop"
    if seen.industry and after.industry and seen.industry != after.industry:
        yield "moved-industry"

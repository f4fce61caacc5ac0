"""List the names that changed between two nights, the likely takeovers first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.core.change_kinds import KINDS, chosen_kinds
from registry.reports.changes.events import Event, NameState, Span, new_flags, read_events, span_between
from registry.store.history import SiteNow, read_new_names, read_sites_now
from registry.store.night_summaries import read_night_summaries

_BATCH = 1000


class NamedChange(Struct):
    """One change of one name. The title, the URL and the evidence are those of its current record."""

    domain: str
    kind: str
    night: int
    summary: str  # Such as "wine → oil".
    status_before: str | None
    status: str | None
    category_before: str | None
    category: str | None
    industry_before: str | None
    industry: str | None
    flags: tuple[str, ...]  # The new ones.
    title: str | None
    url: str | None
    evidence: dict[str, Any] | None  # For each new flag, the `url` of the page and what was `found` there.


@dataclass(frozen=True)
class FoundChanges:
    span: Span | None  # None while there is nothing to compare.
    events: list[Event]  # By kind, the most urgent first, and then by name.
    troubled: list[int]  # The nights compared that should not be trusted.
    is_finished: bool = True  # False while the last of those nights runs.

    @property
    def counts(self) -> Counter[str]:
        return Counter(event.kind for event in self.events)


def find_changes(
    connection: Connection, kinds: Iterable[str] = (), *, from_night: int | None = None, to_night: int | None = None
) -> FoundChanges:
    """The changes of these kinds, or else of the usual ones. By default, those of the last night."""
    wanted = chosen_kinds(kinds)
    if not (nights := read_night_summaries(connection)):
        raise InputError("no night has run on this store")
    if not (span := span_between(connection, nights[-1].id, from_night, to_night)):
        return FoundChanges(None, [], [])
    events = [event for event in read_events(connection, span, nights) if event.kind in wanted]
    if "new-name" in wanted:
        reached = {event.domain: event.after for event in events if event.kind == "new-name"}
        events = [event for event in events if event.kind != "new-name"]
        for domain, night in read_new_names(connection, span.start, span.end).items():
            events.append(Event("new-name", domain, night, NameState(), reached.get(domain, NameState())))
    order = {kind: place for place, kind in enumerate(KINDS)}
    events.sort(key=lambda event: (order[event.kind], event.domain))
    compared = [night for night in nights if span.start <= night.id <= span.end]
    return FoundChanges(span, events, [it.id for it in compared if it.troubles], bool(compared[-1].finished_at))


def describe_changes(connection: Connection, events: Sequence[Event]) -> Iterator[NamedChange]:
    """Add what the store now holds of each name. To show one page of changes, give a slice."""
    for start in range(0, len(events), _BATCH):
        batch = events[start : start + _BATCH]
        sites = read_sites_now(connection, {event.domain for event in batch})
        yield from (_named(event, sites.get(event.domain, SiteNow())) for event in batch)


def _named(event: Event, site: SiteNow) -> NamedChange:
    before, after, flags = event.before, event.after, new_flags(event.before, event.after)
    return NamedChange(
        domain=event.domain,
        kind=event.kind,
        night=event.night,
        summary=_summary(event, flags),
        status_before=before.status,
        status=after.status,
        category_before=before.category,
        category=after.category,
        industry_before=before.industry,
        industry=after.industry,
        flags=tuple(flags),
        title=site.title,
        url=site.url,
        evidence={flag: found for flag, found in (site.flag_evidence or {}).items() if flag in flags} or None,
    )


def _summary(event: Event, flags: Sequence[str]) -> str:
    before, after = event.before, event.after
    if event.kind == "moved-industry":
        return f"{before.industry} → {after.industry}"
    was, now = (state.category or state.status for state in (before, after))
    if event.kind in ("takeover", "flagged", "found-flagged"):
        return f"{was} → {', '.join(flags)}" if was else ", ".join(flags)
    if was and now:
        return f"{was} → {now}" if was != now else now
    return f"was {was}" if was else now or ("not yet reached" if event.kind == "new-name" else "")

"""The changes that an address asks for, for the page and the API."""

from collections import Counter
from typing import NamedTuple

from aiohttp import web

from registry.app import forms
from registry.app.filters import MAX_PAGE, PAGE
from registry.app.services import SERVICES
from registry.core.change_kinds import chosen_kinds
from registry.reports.changes.events import Event
from registry.reports.changes.listing import FoundChanges


class ChangeList(NamedTuple):
    found: FoundChanges  # Of every kind.
    counts: Counter[str]
    chosen: list[Event]  # Of the kinds asked for.
    start: int
    limit: int

    @property
    def page(self) -> list[Event]:
        return self.chosen[self.start : self.start + self.limit]

    @property
    def next(self) -> int | None:
        """The `start` of the following page."""
        return end if (end := self.start + self.limit) < len(self.chosen) else None


def changes_query(request: web.Request, *others: str) -> forms.Values:
    return forms.query(request, "kind", "from_night", "to_night", "start", "limit", *others, repeatable=("kind",))


async def asked_changes(request: web.Request) -> ChangeList:
    services, query, kinds = request.app[SERVICES], request.query, chosen_kinds(forms.texts(request, "kind"))
    start, limit = forms.number(query, "start") or 0, forms.number(query, "limit", 1, MAX_PAGE) or PAGE
    nights = forms.number(query, "from_night", least=1), forms.number(query, "to_night", least=1)
    found = (await services.changes.current(nights)).value

    def choose() -> ChangeList:
        return ChangeList(found, found.counts, [event for event in found.events if event.kind in kinds], start, limit)

    return await services.database.run("read", choose)

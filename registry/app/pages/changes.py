"""The morning's list: the names that changed in the last night, the likely takeovers first."""

from collections.abc import Iterator, Sequence

from aiohttp import web
from msgspec.structs import astuple
from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.app.change_lists import asked_changes, changes_query
from registry.app.downloads import asked_download, download
from registry.app.rendering import page
from registry.app.services import SERVICES
from registry.core.change_kinds import KINDS
from registry.reports.changes.events import Event
from registry.reports.changes.listing import NamedChange, describe_changes
from registry.store.night_summaries import read_night_summaries

routes = web.RouteTableDef()


@routes.get("/changes")
async def changes(request: web.Request) -> web.StreamResponse:
    changes_query(request, "format")
    database = request.app[SERVICES].database
    if file_format := asked_download(request):
        events, header = (await asked_changes(request)).chosen, NamedChange.__struct_fields__
        return await download(request, file_format, "changes", header, lambda c: _rows(c, events), len(events))
    nights, listed, problem = await database.read(read_night_summaries), None, None
    try:
        listed = await asked_changes(request) if nights else None
    except InputError as error:
        problem = str(error)
    rows = await database.read(lambda c: list(describe_changes(c, listed.page if listed else [])))
    values = {"nights": nights, "listed": listed, "rows": rows, "kinds": KINDS, "problem": problem}
    return await page(request, "changes", status=400 if problem else 200, **values)


def _rows(connection: Connection, events: Sequence[Event]) -> Iterator[Sequence[object]]:
    return map(astuple, describe_changes(connection, events))

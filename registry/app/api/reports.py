"""The API's reports, and its list of changes."""

from aiohttp import web

from registry.app import forms, reporting
from registry.app.api.access import check_dimensions
from registry.app.change_lists import asked_changes, changes_query
from registry.app.rendering import json_response
from registry.app.services import SERVICES
from registry.core.report_request import FORMATS
from registry.reports.changes.listing import describe_changes
from registry.reports.render import render
from registry.store.frozen_reports import list_frozen

routes = web.RouteTableDef()


def _format(query: forms.Values) -> str:
    return forms.one_of(query, "format", FORMATS) or "json"


@routes.get("/api/report")
async def current(request: web.Request) -> web.Response:
    services, file_format = request.app[SERVICES], _format(reporting.report_query(request, "format"))
    asked = reporting.asked_report(request)
    await check_dimensions(request, asked.by)
    report = (await services.reports.current(asked)).value
    printed = await services.database.run("read", lambda: render(report, file_format))
    return reporting.printed_response(printed, file_format)


@routes.get("/api/changes")
async def changes(request: web.Request) -> web.Response:
    changes_query(request)
    listed = await asked_changes(request)
    found, span = listed.found, listed.found.span
    return json_response(
        {
            "from": span and span.start,
            "to": span and span.end,
            "troubled": found.troubled,
            "finished": found.is_finished,
            "counts": dict(listed.counts),
            "total": len(listed.chosen),
            "changes": await request.app[SERVICES].database.read(lambda c: list(describe_changes(c, listed.page))),
            "next": listed.next,
        }
    )


@routes.get("/api/reports")
async def list_all(request: web.Request) -> web.Response:
    forms.query(request)
    return json_response({"reports": await request.app[SERVICES].database.read(list_frozen)})


@routes.get("/api/reports/{name}")
async def frozen(request: web.Request) -> web.Response:
    name, file_format = request.match_info["name"], _format(forms.query(request, "format"))
    printed = await request.app[SERVICES].database.read(lambda c: reporting.frozen_report(c, name, file_format))
    return reporting.printed_response(printed, file_format)

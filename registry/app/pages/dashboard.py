"""The dashboard: a report's headlines and charts, each figure linked to the rows that it counts."""

from aiohttp import web

from registry.app import forms
from registry.app.filters import RowLinks
from registry.app.rendering import page
from registry.app.reporting import asked_report
from registry.app.services import SERVICES, choices_of
from registry.core.change_kinds import KINDS
from registry.reports.render import charts
from registry.reports.render.headlines import headlines
from registry.reports.render.trends import trend_charts

routes = web.RouteTableDef()


@routes.get("/")
async def dashboard(request: web.Request) -> web.Response:
    forms.query(request, "count", "taxonomy")
    asked, choices = asked_report(request), choices_of(request)
    counted, is_current = await request.app[SERVICES].reports.soon(asked)
    return await page(
        request,
        "dashboard",
        choices=choices,
        counted=counted,
        is_current=is_current,
        count=asked.count,
        links=RowLinks(choices.taxonomy.id, asked.count),
        charts=charts,
        headlines=headlines,
        trend_charts=trend_charts,
        change_kinds=KINDS,
    )

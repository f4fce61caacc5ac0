"""The dashboard, and the reports that it leads to."""

import io

from aiohttp import web
from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.rendering import attachment, page
from registry.app.reporting import PARAMETERS, asked_format, asked_report, frozen_report, printed_response
from registry.app.services import SERVICES, reviewer_of
from registry.core.report_request import BREAKDOWNS, NAMES, UNITS, ReportRequest
from registry.reports.render import charts, render
from registry.reports.render.headlines import headlines
from registry.review.label_files import export_labels
from registry.store.accounts import Role
from registry.store.batches import count_disagreements
from registry.store.frozen_reports import list_frozen

routes = web.RouteTableDef()
PATIENCE_SECONDS = 2  # After this, the dashboard shows its last figures while new ones are counted.
_BREAKDOWNS = [by for by in BREAKDOWNS if by != "registrant"]


@routes.get("/")
async def dashboard(request: web.Request) -> web.Response:
    services, count = request.app[SERVICES], forms.one_of(forms.query(request, "count"), "count", UNITS) or NAMES
    asked = ReportRequest(count=count, dictionaries=services.dictionaries)
    built, is_current = await services.reports.soon(asked, PATIENCE_SECONDS)
    waiting, frozen = await services.database.read(lambda c: (count_disagreements(c), list_frozen(c)))
    return await page(
        request,
        "dashboard",
        built=built,
        is_current=is_current,
        count=count,
        units=UNITS,
        breakdowns=_BREAKDOWNS,
        waiting=waiting,
        frozen=frozen,
        charts=charts,
        headlines=headlines,
    )


@routes.get("/report")
async def report(request: web.Request) -> web.Response:
    services, query = request.app[SERVICES], forms.query(request, *PARAMETERS, repeatable=("by", "category"))
    asked, file_format = asked_report(request, services.dictionaries), _format(request, query)
    if "registrant" in asked.by:
        raise InputError("registrants stay out of these pages: use `tld-census report --by registrant`")
    built = await services.reports.current(asked)
    return _printed(
        await services.database.run("read", lambda: render(built.report, file_format)), file_format, "report"
    )


def _format(request: web.Request, query: forms.Values) -> str:
    if (file_format := asked_format(query, "html")) != "html":
        reviewer_of(request, Role.REVIEWER)
    return file_format


def _printed(printed: str, file_format: str, name: str) -> web.Response:
    response = printed_response(printed, file_format)
    if file_format != "html":
        attachment(response, f"{name}.{'txt' if file_format == 'text' else file_format}")
    return response


@routes.get("/reports/{name}")
async def frozen(request: web.Request) -> web.Response:
    name, file_format = request.match_info["name"], _format(request, forms.query(request, "format"))
    printed = await request.app[SERVICES].database.read(lambda c: frozen_report(c, name, file_format))
    return _printed(printed, file_format, name)


@routes.get("/labels.csv")
async def labels(request: web.Request) -> web.Response:
    forms.query(request)
    reviewer_of(request, Role.REVIEWER)

    def written(connection: Connection) -> str:
        export_labels(connection, DEFAULT_TAXONOMY, file := io.StringIO())
        return file.getvalue()

    return _printed(await request.app[SERVICES].database.scan(written), "csv", "labels")

"""Reports: choose one, follow its breakdown to the rows, read it whole, download it, or freeze it."""

from dataclasses import replace

from aiohttp import web
from markupsafe import Markup

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.filters import RowLinks, address
from registry.app.rendering import attachment, go, page
from registry.app.reporting import OPTIONS, asked_report, frozen_report, printed_response, report_query
from registry.app.services import CATALOGUE, SERVICES, choices_of, reviewer_of
from registry.core.report_request import MAX_MIN_GROUP, ReportRequest
from registry.reports import frozen
from registry.reports.breakdowns import OTHERS
from registry.reports.render import render
from registry.reports.render.csv import with_semicolons
from registry.reports.suppression import POOL
from registry.store.accounts import Role
from registry.store.dimensions import known_dimensions
from registry.store.frozen_reports import list_frozen

routes = web.RouteTableDef()
# Each choice of `format`, with the format that is printed and the file's ending. `html` is shown, and not saved.
_FORMATS = {
    "html": ("html", ""),
    "html-file": ("html", "html"),
    "csv": ("csv", "csv"),
    "semicolons": ("csv", "csv"),
    "json": ("json", "json"),
    "text": ("text", "txt"),
}


async def _asked(request: web.Request, *others: str) -> ReportRequest:
    report_query(request, *others)
    asked = asked_report(request)
    known = await request.app[SERVICES].database.read(known_dimensions)
    if any(name in known and known[name].private for name in asked.by):
        raise InputError("registrants stay out of these pages; the operator can print that report")
    return asked


def _options(request: web.Request) -> dict[str, object]:
    return {name: list(forms.texts(request, name)) for name in OPTIONS}


@routes.get("/reports")
async def choose(request: web.Request) -> web.Response:
    report_query(request)
    return await _reports(request)


async def _reports(request: web.Request, status: int = 200, **values: object) -> web.Response:
    services, choices, options = request.app[SERVICES], choices_of(request), _options(request)
    counted, is_current, problem = None, True, None
    try:
        asked = await _asked(request)
        counted, is_current = await services.reports.soon(asked)
    except InputError as error:
        status, problem = 400, str(error)
    return await page(
        request,
        "reports",
        status=status,
        choices=choices,
        breakdowns={name: it.title for name, it in request[CATALOGUE].dimensions.items() if it.breakdown},
        max_min_group=MAX_MIN_GROUP,
        options=options,
        report=counted.value if counted and is_current else None,
        is_current=is_current,
        problem=problem,
        links=RowLinks(choices.taxonomy.id, forms.text(request.query, "count") or ""),
        unlisted=(OTHERS, POOL),
        frozen=await services.database.read(list_frozen),
        **{"name": None, "name_problem": None, **values},
    )


@routes.post("/reports")
async def freeze(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    services, name = request.app[SERVICES], forms.text(await request.post(), "name") or ""
    database, asked = services.database, replace(await _asked(request), nameless=True)
    try:
        await database.read(lambda c: frozen.check_name(c, name))
        report = (await services.reports.current(asked)).value
        await database.run("scan", lambda: frozen.freeze(database.store, name, report, stamp(services.clock())))
        go(request, address("/reports", _options(request)), f"The report is frozen as “{name}”.")
    except InputError as error:
        return await _reports(request, 400, name=name, name_problem=str(error))


@routes.get("/report")
async def whole(request: web.Request) -> web.Response:
    services, asked, chosen = request.app[SERVICES], await _asked(request, "format"), _format(request)
    report = (await services.reports.current(asked)).value
    printed = await services.database.run("read", lambda: render(report, _FORMATS[chosen][0]))
    return _response(printed, chosen, "report", address("/reports", _options(request)))


@routes.get("/reports/{name}")
async def read_frozen(request: web.Request) -> web.Response:
    forms.query(request, "format")
    name, chosen = request.match_info["name"], _format(request)
    printed = await request.app[SERVICES].database.read(lambda c: frozen_report(c, name, _FORMATS[chosen][0]))
    return _response(printed, chosen, name, "/reports")


def _format(request: web.Request) -> str:
    if (chosen := forms.one_of(request.query, "format", _FORMATS) or "html") != "html":
        reviewer_of(request, Role.REVIEWER)
    return chosen


def _response(printed: str, chosen: str, name: str, back: str) -> web.Response:
    file_format, ending = _FORMATS[chosen]
    if chosen == "html":
        link = Markup('<body>\n<nav aria-label="App"><p><a href="{}">← Back to the app</a></p></nav>').format(back)
        printed = printed.replace("<body>", link, 1)
    response = printed_response(with_semicolons(printed) if chosen == "semicolons" else printed, file_format)
    if ending:
        attachment(response, f"{name}.{ending}")
    return response

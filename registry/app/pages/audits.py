"""Audits: plan one, draw it, and download its items."""

import msgspec
from aiohttp import web
from sqlalchemy import Connection

from crawler.core.clock import stamp
from crawler.core.errors import InputError
from registry.app import forms
from registry.app.downloads import asked_download, download
from registry.app.filters import address
from registry.app.rendering import go, page
from registry.app.services import SERVICES, choices_of, reviewer_of
from registry.audit.drawing import draw_audit
from registry.audit.planning import MAX_SIZE, AuditPlan, Goal, plan_audit
from registry.audit.strata import read_strata
from registry.review.labels import MissingError
from registry.store.accounts import Role
from registry.store.audits import AuditItem, list_audits, next_audit_number, read_audit_items

routes = web.RouteTableDef()


def _goal(request: web.Request, values: forms.Values) -> Goal:
    taxonomy = choices_of(request, values).taxonomy
    size, margin = forms.number(values, "size", 1, MAX_SIZE), forms.decimal(values, "margin", most=50)
    if (size is None) == (margin is None):
        raise InputError("give either a number of labels or a margin, and leave the other empty")
    category = forms.one_of(values, "category", taxonomy.categories)
    return Goal(size, margin, category, taxonomy.id, request.app[SERVICES].dictionaries)


@routes.get("/audits")
async def show(request: web.Request) -> web.Response:
    query = forms.query(request, "taxonomy", "category", "size", "margin")
    database, choices = request.app[SERVICES].database, choices_of(request)
    plan, problem = None, None

    def make_plan(connection: Connection) -> AuditPlan:
        return plan_audit(read_strata(connection, choices.taxonomy), goal)

    if "size" in query or "margin" in query:
        reviewer_of(request, Role.ANALYST)
        try:
            goal = _goal(request, query)
            plan = await database.scan(make_plan)
        except InputError as error:
            problem = str(error)
    audits, number = await database.read(lambda c: (list_audits(c), next_audit_number(c)))
    values = {"choices": choices, "plan": plan, "problem": problem, "audits": audits, "number": number}
    return await page(request, "audits", status=400 if problem else 200, max_size=MAX_SIZE, **values)


@routes.post("/audits")
async def draw(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    services, form = request.app[SERVICES], await request.post()
    goal, store, expected = _goal(request, form), services.database.store, forms.number(form, "number")

    def draw_once() -> int:
        with store.read() as connection:
            if (number := next_audit_number(connection)) != expected:  # Such as the same form, sent twice.
                raise InputError(f"audit {number - 1} was drawn since you made this plan")
        return draw_audit(store, goal, seed=number, at=stamp(services.clock()))

    try:
        number = await services.database.run("report", draw_once)
    except InputError as error:
        go(request, address("/audits", {"taxonomy": goal.taxonomy}), f"Nothing was drawn: {error}.")
    go(request, address("/queues", {"taxonomy": goal.taxonomy}), f"Audit {number} is drawn. Start a batch to label it.")


@routes.get(r"/audits/{audit:[0-9]{1,9}}")
async def items(request: web.Request) -> web.StreamResponse:
    forms.query(request, "format")
    reviewer_of(request, Role.ANALYST)
    number, file_format = int(request.match_info["audit"]), asked_download(request) or "csv"
    if not (found := await request.app[SERVICES].database.scan(lambda c: read_audit_items(c, number))):
        raise MissingError(f"there is no audit {number}")
    rows = map(msgspec.structs.astuple, found)
    return await download(request, file_format, f"audit-{number}", AuditItem.__struct_fields__, lambda _: rows)

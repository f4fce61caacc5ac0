"""The page on which an analyst has a name visited now."""

from aiohttp import web

from crawler.core.errors import InputError
from registry.app import forms
from registry.app.rendering import page
from registry.app.services import SERVICES, reviewer_of
from registry.formats.lists import domain_of
from registry.store.accounts import Role
from registry.store.records import read_record
from registry.store.saving import erased_among

routes = web.RouteTableDef()


@routes.get("/visit")
async def show(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    return await _page(request, forms.text(forms.query(request, "name"), "name"))


@routes.post("/visit")
async def visit(request: web.Request) -> web.Response:
    reviewer_of(request, Role.ANALYST)
    services, typed = request.app[SERVICES], forms.text(await request.post(), "name") or ""
    try:
        domain = domain_of(typed)
        if await services.database.read(lambda c: erased_among(c, [domain])):
            raise InputError(f"{domain} was erased on request, and is not visited")
        record = await services.visits.record(domain)
    except InputError as error:
        return await _page(request, typed, status=400, problem=str(error))
    except web.HTTPClientError as error:
        return await _page(request, typed, status=error.status, problem=error.text)
    stored = await services.database.read(lambda c: read_record(c, domain))
    return await _page(request, typed, record=record, stored=stored)


async def _page(request: web.Request, typed: str | None, status: int = 200, **values: object) -> web.Response:
    values = {"record": None, "problem": None, "per_hour": request.app[SERVICES].visits.per_hour, **values}
    return await page(request, "visit", status=status, typed=typed, **values)

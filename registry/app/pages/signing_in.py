"""Signing in and out."""

import re

from aiohttp import web

from registry.app import forms
from registry.app.guards import COOKIE, SIGN_IN, set_cookie
from registry.app.rendering import go, page
from registry.app.services import SERVICES, VISITOR
from registry.review import accounts

routes = web.RouteTableDef()
_OUR_OWN = re.compile(r"/[a-z][!-~]*")  # Never //host or /\host, which lead to another site.


async def _form(request: web.Request, wanted: str | None, name: str = "", status: int = 200) -> web.Response:
    reviewers = await request.app[SERVICES].database.read(accounts.list_reviewers)
    nobody = not any(reviewer.active for reviewer in reviewers)
    response = await page(
        request, "sign_in", status=status, next=wanted, name=name, failed=status != 200, nobody=nobody
    )
    set_cookie(request, response, COOKIE, request[VISITOR].secret)
    return response


@routes.get(SIGN_IN)
async def show(request: web.Request) -> web.Response:
    return await _form(request, forms.text(request.query, "next"))


@routes.post(SIGN_IN)
async def sign_in(request: web.Request) -> web.Response:
    services, form = request.app[SERVICES], await request.post()
    name, password, wanted = (forms.text(form, field) or "" for field in ("name", "password", "next"))
    reviewer = await services.database.read(lambda c: accounts.check_password(c, name, password), "password")
    if reviewer is None:
        return await _form(request, wanted, name, status=403)
    await services.database.write(lambda c: accounts.sign_out(c, request[VISITOR].secret))
    secret = await services.database.write(lambda c: accounts.sign_in(c, reviewer, services.clock()))
    redirect = web.HTTPSeeOther(wanted if _OUR_OWN.fullmatch(wanted) else "/")
    set_cookie(request, redirect, COOKIE, secret)
    raise redirect


@routes.post("/sign-out")
async def sign_out(request: web.Request) -> web.Response:
    await request.app[SERVICES].database.write(lambda c: accounts.sign_out(c, request[VISITOR].secret))
    go(request, SIGN_IN, "You have signed out.")

"""Signing in and out."""

from aiohttp import web

from registry.app import forms
from registry.app.guards import COOKIE, SIGN_IN, is_own_page, set_cookie
from registry.app.rendering import go, page, set_message
from registry.app.services import SERVICES, SESSION
from registry.review import accounts
from registry.store.accounts import list_reviewers

routes = web.RouteTableDef()
# What could not be done without a sign-in, and what to do about it afterwards.
_LOST = {
    "form": "Your sign-in had expired, so what you last sent was not saved. Please send it again.",
    "download": "Your sign-in had expired, so nothing was downloaded. Please ask for the file again.",
}


async def _form(request: web.Request, given: forms.Values, name: str = "", status: int = 200) -> web.Response:
    reviewers = await request.app[SERVICES].database.read(list_reviewers)
    nobody = not any(reviewer.active for reviewer in reviewers)
    response = await page(
        request,
        "sign_in",
        status=status,
        next=forms.text(given, "next"),
        lost=forms.one_of(given, "lost", _LOST),
        name=name,
        failed=status != 200,
        nobody=nobody,
    )
    set_cookie(request, response, COOKIE, request[SESSION].secret)
    return response


@routes.get(SIGN_IN)
async def show(request: web.Request) -> web.Response:
    return await _form(request, forms.query(request, "next", "lost"))


@routes.post(SIGN_IN)
async def sign_in(request: web.Request) -> web.Response:
    services, form = request.app[SERVICES], await request.post()
    name, password, wanted = (forms.text(form, field) or "" for field in ("name", "password", "next"))
    reviewer = await services.database.read(lambda c: accounts.check_password(c, name, password), "password")
    if reviewer is None:
        return await _form(request, form, name, status=403)
    await services.database.write(lambda c: accounts.sign_out(c, request[SESSION].secret))
    secret = await services.database.write(lambda c: accounts.sign_in(c, reviewer, services.clock()))
    redirect = web.HTTPSeeOther(wanted if is_own_page(wanted) else "/")
    set_cookie(request, redirect, COOKIE, secret)
    if lost := forms.one_of(form, "lost", _LOST):
        set_message(request, redirect, secret, _LOST[lost])
    raise redirect


@routes.post("/sign-out")
async def sign_out(request: web.Request) -> web.Response:
    await request.app[SERVICES].database.write(lambda c: accounts.sign_out(c, request[SESSION].secret))
    go(request, SIGN_IN, "You have signed out.")

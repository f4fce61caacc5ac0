"""What every request passes: a sign-in or a token, the check against forgery, and the headers of its answer."""

import hmac
import secrets
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from registry.app.services import CLIENT, SERVICES, VISITOR, ApiClient, Visitor
from registry.review import accounts

COOKIE, SIGN_IN = "tld_census", "/sign-in"
_OPEN_TO_ALL = ("static", "openapi")  # Names of routes.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_api(request: web.Request) -> bool:
    return request.path == "/api" or request.path.startswith("/api/")


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers["Server"] = "tld-census"
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.match_info.route.name not in _OPEN_TO_ALL:
        await (_admit_client(request) if is_api(request) else _admit_visitor(request))
    return await handler(request)


async def _admit_client(request: web.Request) -> None:
    """A cookie counts for nothing here, so no other site can make a browser call the API."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    database = request.app[SERVICES].database
    found = await database.read(lambda c: accounts.find_token(c, token.strip()))
    if found is None or scheme.lower() != "bearer":
        raise web.HTTPUnauthorized(
            text="send a valid token as 'Authorization: Bearer TOKEN'; `tld-census reviewers add-token` makes one",
            headers={"WWW-Authenticate": "Bearer"},
        )
    request[CLIENT] = ApiClient(found.name, found.may_label, found.may_see_registrants)


async def _admit_visitor(request: web.Request) -> None:
    services, secret = request.app[SERVICES], request.cookies.get(COOKIE, "")
    if secret and secret.isascii():
        reviewer = await services.database.read(lambda c: accounts.signed_in(c, secret, services.clock()))
    else:  # The sign-in form needs a secret too, or another site could sign a person in as someone else.
        secret, reviewer = secrets.token_urlsafe(32), None
    request[VISITOR] = Visitor(secret, reviewer)
    is_reading = request.method in ("GET", "HEAD")
    if not reviewer and request.path != SIGN_IN:
        wanted = f"?next={quote(request.raw_path, safe='/', errors='replace')}"
        raise web.HTTPSeeOther(SIGN_IN + wanted * (is_reading and request.raw_path != "/"))
    if not is_reading:
        is_form = request.content_type == "application/x-www-form-urlencoded"
        try:
            sent = str((await request.post()).get("csrf", "")).encode(errors="replace") if is_form else b""
        except (ValueError, LookupError):  # Not in the encoding that it names.
            sent = b""
        from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if not (from_here and hmac.compare_digest(sent, form_token(secret).encode())):
            raise web.HTTPForbidden(text="that form is out of date, or not ours: go back, reload it, and try again")


def form_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def set_cookie(request: web.Request, response: web.StreamResponse, name: str, value: str) -> None:
    over_tls = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(name, value, httponly=True, samesite="Lax", secure=over_tls)

"""Authenticate each request by sign-in or token, check forms against forgery, and set the security headers."""

import hmac
import re
import secrets
from contextlib import suppress
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from registry.app.services import CATALOGUE, SERVICES, SESSION, TOKEN, Session
from registry.review import accounts
from registry.review.answers import MAX_NOTE

COOKIE, SIGN_IN = "tld_census", "/sign-in"
MAX_PLACE = 2000
_OWN_PAGE = re.compile(r"/(?:[a-z?][!-~]*)?")  # Never //host or /\host, which lead to another site.
_OPEN_TO_ALL = ("static", "openapi")  # Names of routes.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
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
        await (_admit_client(request) if is_api(request) else _admit_browser(request))
        if TOKEN in request or request[SESSION].reviewer:
            services = request.app[SERVICES]
            request[CATALOGUE] = await services.database.read(services.catalogue.read)
    return await handler(request)


async def _admit_client(request: web.Request) -> None:
    """Require a token. Cookies are ignored, so no other site can make a browser call the API."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    database = request.app[SERVICES].database
    found = await database.read(lambda c: accounts.find_token(c, token.strip()))
    if found is None or scheme.lower() != "bearer":
        raise web.HTTPUnauthorized(
            text="send a valid token as 'Authorization: Bearer TOKEN'; the operator makes one",
            headers={"WWW-Authenticate": "Bearer"},
        )
    request[TOKEN] = found


async def _admit_browser(request: web.Request) -> None:
    services, secret = request.app[SERVICES], request.cookies.get(COOKIE, "")
    if secret and secret.isascii():
        reviewer = await services.database.read(lambda c: accounts.signed_in(c, secret, services.clock()))
    else:  # The sign-in form needs a secret too, or another site could sign a person in as someone else.
        secret, reviewer = secrets.token_urlsafe(32), None
    request[SESSION] = Session(secret, reviewer)
    is_reading = request.method in ("GET", "HEAD")
    form = {} if is_reading else await _form(request)
    if not reviewer and request.path != SIGN_IN:
        raise web.HTTPSeeOther(_sign_in_url(request, form))
    if not is_reading:
        sent = form.get("csrf", "").encode(errors="replace")
        from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if not (from_here and hmac.compare_digest(sent, form_token(secret).encode())):
            raise web.HTTPForbidden(text="that form is out of date, or not ours: go back, reload it, and try again")


async def _form(request: web.Request) -> dict[str, str]:
    if request.content_type == "application/x-www-form-urlencoded":
        with suppress(ValueError, LookupError):  # Not in the encoding that it names.
            return {name: str(value) for name, value in (await request.post()).items()}
    return {}


def _sign_in_url(request: web.Request, form: dict[str, str]) -> str:
    """The sign-in page, told where to return and what could not be done."""
    is_download = request.path.endswith((".csv", ".xlsx")) or request.query.get("format", "html") != "html"
    if request.method != "POST" and not is_download:
        return SIGN_IN + f"?{_query(next=request.raw_path)}" * (request.raw_path != "/")
    if request.path == "/sign-out":
        return SIGN_IN
    own_page = request.path if "item" in form or "seen" in form else "/"
    place = own_page if own_page != "/" else came_from(request) or "/"
    if own_page != "/" and form.get("note"):  # So that the note need not be written again.
        place += f"?{_query(**{name: form[name][:MAX_NOTE] for name in ('taxonomy', 'item', 'note') if name in form})}"
    return f"{SIGN_IN}?{_query(next=place[:MAX_PLACE], lost='download' if is_download else 'form')}"


def _query(**values: str) -> str:
    return urlencode(values, safe="/", errors="replace", quote_via=quote)


def came_from(request: web.Request) -> str | None:
    """The path and query of the page of ours that led to this request."""
    with suppress(ValueError):
        url = urlsplit(request.headers.get("Referer", ""))
        if is_own_page(place := url.path + f"?{url.query}" * bool(url.query)):
            return place
    return None


def is_own_page(place: str) -> bool:
    return _OWN_PAGE.fullmatch(place) is not None


def form_token(secret: str) -> str:
    """The value that each form must send back, against forgery."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def set_cookie(request: web.Request, response: web.StreamResponse, name: str, value: str) -> None:
    over_tls = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(name, value, httponly=True, samesite="Lax", secure=over_tls)

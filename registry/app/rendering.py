"""Make responses: pages from templates, JSON, redirects with a message, and the few static files."""

import hashlib
import hmac
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote, unquote

import idna
import jinja2
from aiohttp import web

from crawler.core.clock import stamp
from registry.app.filters import address
from registry.app.guards import SIGN_IN, came_from, form_token, is_own_page, set_cookie
from registry.app.services import CATALOGUE, SERVICES, SESSION
from registry.core.json_text import json_line
from registry.core.report_request import UNITS
from registry.core.terminal import plain
from registry.reports.render import svg
from registry.review.answers import MAX_NOTE, Choices

_FOLDER = Path(__file__).parent
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATIC = {path.name: path.read_bytes() for path in sorted((_FOLDER / "static").iterdir()) if path.suffix in _TYPES}
_STATIC["chart.css"] = svg.STYLE.encode()
_VERSION = hashlib.sha256(b"".join(_STATIC.values())).hexdigest()[:10]
_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9._-]")
_MESSAGE = "tld_census_message"


def make_templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: "" if value is None else plain(value) if type(value) is str else value,
    )
    templates.globals.update(
        address=address, max_note=MAX_NOTE, units=UNITS, static=lambda name: f"/static/{name}?v={_VERSION}"
    )
    templates.filters.update(
        named=jinja2.pass_context(lambda context, *label: context["name_of"](*label)),
        number="{:,}".format,
        percent=lambda share: f"{min(share, 0.99) if share < 1 else 1:.0%}",
        when=lambda time: (time if isinstance(time, str) else stamp(time))[:16].replace("T", " ") + " UTC",
        spelt=_spelt,
        sentence=lambda text: text[:1].upper() + text[1:] if "." not in text.partition(" ")[0] else text,
    )
    templates.tests["is_given"] = lambda name, query: any(query.getall(name))
    templates.tests["web_url"] = lambda url: isinstance(url, str) and url.startswith(("http://", "https://"))
    return templates


def _spelt(domain: str) -> str:
    """The name in Unicode, where it is stored in Punycode."""
    if "xn--" in domain:
        with suppress(UnicodeError):
            return idna.decode(domain)
    return domain


async def page(request: web.Request, template: str, *, status: int = 200, **values: Any) -> web.Response:
    """Render a template. `choices`, if given, sets the page's taxonomy."""
    services, session = request.app[SERVICES], request.get(SESSION)
    reviewer = session.reviewer if session else None
    catalogue = request.get(CATALOGUE)
    choices: Choices = values.get("choices", services.catalogue.default)

    def name_of(label: str | None, taxonomy: str | None = None) -> str:
        """The name of a label, in the page's taxonomy or in another."""
        return (catalogue.taxonomies.get(taxonomy or "", choices) if catalogue else choices).name(label)

    values |= {
        "path": request.path,
        "query": request.query,
        "here": lambda **changes: address(request.path, _parameters(request) | changes),
        "catalogue": catalogue,
        "choices": choices,
        "taxonomy": choices.taxonomy.id,
        "name_of": name_of,
        "reviewer": reviewer and reviewer.name,
        "may": lambda role: reviewer and reviewer.role.covers(role),
        "back": _way_back(request),
        "csrf": session and form_token(session.secret),
        "told": _message(request),
    }
    html = await services.database.run("read", lambda: services.templates.get_template(f"{template}.j2").render(values))
    response = web.Response(text=html, content_type="text/html", status=status)
    if _MESSAGE in request.cookies:
        response.del_cookie(_MESSAGE)
    return response


def _parameters(request: web.Request) -> dict[str, object]:
    return {name: list(filter(None, request.query.getall(name))) for name in request.query}


def _way_back(request: web.Request) -> str | None:
    """The page that led here. A page that leads to itself hands that on in the parameter `back`."""
    place = request.query.get("back") or came_from(request) or ""
    return place if is_own_page(place) and place.partition("?")[0] not in (request.path, SIGN_IN) else None


def go(request: web.Request, location: str, message: str | None = None) -> NoReturn:
    """Redirect. The next page shows the message."""
    redirect = web.HTTPSeeOther(location)
    if message:
        set_message(request, redirect, request[SESSION].secret, message)
    raise redirect


def set_message(request: web.Request, response: web.StreamResponse, secret: str, message: str) -> None:
    """Leave a message for the next page, in a cookie that is signed with the session's secret."""
    quoted = quote(message[:400], safe="")
    set_cookie(request, response, _MESSAGE, f"{form_token(secret + quoted)}:{quoted}")


def _message(request: web.Request) -> str | None:
    signature, _, quoted = request.cookies.get(_MESSAGE, "").partition(":")
    is_readable = quoted and SESSION in request and (signature + quoted).isascii()
    is_ours = is_readable and hmac.compare_digest(signature, form_token(request[SESSION].secret + quoted))
    return unquote(quoted) if is_ours else None


def attachment(response: web.StreamResponse, file_name: str) -> None:
    """Have the browser save the response as a file."""
    response.headers["Content-Disposition"] = f'attachment; filename="{_UNSAFE_IN_NAME.sub("_", file_name)}"'


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(text=json_line(value), content_type="application/json", status=status)


async def static_file(request: web.Request) -> web.Response:
    if (name := request.match_info["name"]) not in _STATIC:
        raise web.HTTPNotFound
    forever = {"Cache-Control": "max-age=31536000, immutable"}  # Its address changes with its content.
    return web.Response(body=_STATIC[name], content_type=_TYPES[Path(name).suffix], charset="utf-8", headers=forever)

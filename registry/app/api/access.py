"""The rights of a token, and the reading of a request's body."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec
from aiohttp import web

from crawler.core.errors import InputError
from registry.app.services import CATALOGUE, SERVICES, TOKEN
from registry.store.dimensions import find_dimension

T = TypeVar("T")
_FROM_THE_LIST = ("region", "year")  # As a filter, each would tell a name's `list_region` or `registered_on`.


def require_labelling(request: web.Request) -> None:
    if not request[TOKEN].may_label:
        raise web.HTTPForbidden(text="this token may not give labels or change topics")


def require_registrants(request: web.Request) -> None:
    if not request[TOKEN].may_see_registrants:
        raise web.HTTPForbidden(text="this token may not see registrants' details")


async def check_dimensions(request: web.Request, names: Iterable[str], *, as_filter: bool = False) -> None:
    """Refuse an unknown dimension, and one that tells of registrants unless the token may see them."""
    guarded = [n for n in names if n not in request[CATALOGUE].dimensions or (as_filter and n in _FROM_THE_LIST)]
    if guarded:
        await request.app[SERVICES].database.read(lambda c: [find_dimension(c, name) for name in guarded])
        require_registrants(request)


async def read_body(request: web.Request, kind: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"the body is not {what} in JSON: {error}") from None

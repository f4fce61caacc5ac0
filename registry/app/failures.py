"""Turn each failure into a status and one line: JSON for the API, and a page for people."""

import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from crawler.core.errors import CensusError, InputError
from registry.app.guards import is_api
from registry.app.rendering import json_response, page
from registry.review.labels import ConflictError, MissingError

log = logging.getLogger(__name__)
_STATUSES = ((MissingError, 404), (ConflictError, 409), (InputError, 400), (CensusError, 503))
_PLAIN = {404: "there is nothing at this address", 405: "this address does not take that method"}


@web.middleware
async def explain_failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    headers = {}
    try:
        return await handler(request)
    except web.HTTPError as error:
        status, message = error.status, _PLAIN.get(error.status) or error.text or error.reason
        kept = ("Allow", "WWW-Authenticate", "Retry-After")
        headers = {name: error.headers[name] for name in kept if name in error.headers}
    except CensusError as error:
        status, message = next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error)
        if status == 503:
            log.error("%s", message)
            message = "the store is busy or out of reach, and nothing was changed; try again"
    if is_api(request):
        response = json_response({"error": message}, status)
    else:
        response = await page(request, "failure", status=status, heading=HTTPStatus(status).phrase, message=message)
    response.headers.update(headers)
    return response

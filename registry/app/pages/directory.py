"""The two lists of sites: the directory, by name and filter, and the search of their text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.app import forms, text_search
from registry.app.domain_detail import find_record
from registry.app.downloads import asked_download, download
from registry.app.filters import MAX_PAGE, STATUSES, page_filter, page_query, paging
from registry.app.rendering import go, page
from registry.app.services import CATALOGUE, SERVICES, choices_of
from registry.search import SearchResult
from registry.store.directory import FLAT_FIELDS, Listing

routes = web.RouteTableDef()
MAX_DOWNLOADED_HITS = 10_000
_HIT_FIELDS = ("domain", "title", "status", "category", "language", "region", "score", "match")


async def _filter_form(request: web.Request) -> dict[str, Any]:
    """What the form of filters needs."""
    choices, stored = choices_of(request), await request.app[SERVICES].groups.recent(None)
    options = request[CATALOGUE].options(choices, stored or {})
    return {"choices": choices, "options": options, "has_groups": stored is not None, "statuses": STATUSES}


@routes.get("/domains")
async def directory(request: web.Request) -> web.StreamResponse:
    database, query = request.app[SERVICES].database, page_query(request, "q", "after", "limit", "format", "back")
    if (words := forms.text(query, "q")) and list(query) == ["q"]:
        with suppress(InputError):
            go(request, f"/domains/{(await database.read(lambda c: find_record(c, words))).domain}")
    wanted, (after, limit) = replace(page_filter(request), words=words), paging(query)
    if file_format := asked_download(request):
        count = await database.scan(lambda c: Listing(c, wanted).count()) if file_format == "xlsx" else 0
        name = f"domains-{wanted.taxonomy}"
        return await download(request, file_format, name, FLAT_FIELDS, lambda c: Listing(c, wanted).rows(), count)

    def read(connection: Connection) -> dict[str, Any]:
        listing = Listing(connection, wanted)
        found = listing.page(after, limit)
        return {"found": found, "total": listing.count() if after or found.next else len(found.rows)}

    return await page(request, "directory", wanted=wanted, **await database.scan(read), **await _filter_form(request))


@routes.get("/search")
async def search(request: web.Request) -> web.StreamResponse:
    database, query = request.app[SERVICES].database, page_query(request, *text_search.PARAMETERS, "format")
    wanted, (_, limit) = page_filter(request), paging(query)
    if file_format := asked_download(request):
        run = text_search.asked_search(request, wanted, limit if query.get("like") else MAX_DOWNLOADED_HITS)
        header = (*_HIT_FIELDS, "snippet", "url")
        return await download(request, file_format, "search", header, lambda c: _rows(run(c)))
    result, problem, status = None, None, 200
    try:
        if forms.text(query, "words") or forms.text(query, "like"):
            result = await database.scan(text_search.asked_search(request, wanted, limit))
    except InputError as error:
        problem, status = str(error), 400
    except web.HTTPConflict as error:
        problem, status = error.text, error.status
    values = {"limit": limit, "max_limit": MAX_PAGE, "max_download": MAX_DOWNLOADED_HITS, **await _filter_form(request)}
    return await page(request, "search", status=status, result=result, problem=problem, **values)


def _rows(result: SearchResult) -> Iterator[list[object]]:
    for hit in result.hits:
        yield [*(getattr(hit, name) for name in _HIT_FIELDS), hit.snippet.text, hit.snippet.url]

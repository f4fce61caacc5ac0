"""Run the full-text search that an address asks for."""

from collections.abc import Callable

from aiohttp import web
from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.app import forms
from registry.core.record_filter import RecordFilter
from registry.formats.lists import domain_of
from registry.search import NotIndexedError, SearchResult, search, sites_like

PARAMETERS = ("words", "like", "widen", "limit")


def asked_search(request: web.Request, wanted: RecordFilter, limit: int) -> Callable[[Connection], SearchResult]:
    query = request.query
    words, like, widen = forms.text(query, "words"), forms.text(query, "like"), forms.flag(query, "widen")
    if bool(words) == bool(like):
        raise InputError("give either words to look for, or a name to find sites like")

    def run(connection: Connection) -> SearchResult:
        try:
            if like:
                return sites_like(connection, domain_of(like), wanted, limit=limit)
            return search(connection, words or "", wanted, limit=limit, widen=widen)
        except NotIndexedError:
            raise web.HTTPConflict(text="the stored text has no index yet; the operator can make one") from None

    return run

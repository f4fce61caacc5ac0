"""Visit a site of which the caller holds one page, with no network."""

from pathlib import Path

from crawler.core.site import Page, Site
from crawler.core.status import Reason
from crawler.core.web import Request, Response
from crawler.parsing.page import PageReader
from crawler.visit import VisitRules, visit


class _OnePageWeb:
    """Like an archive that has nothing else, so that a missing page is no evidence."""

    def __init__(self, response: Response) -> None:
        self._response = response

    async def fetch(self, request: Request) -> Response | Reason:
        return self._response if request.url == self._response.url else Reason.NOT_ARCHIVED


class HeldPageVisitor:
    """Runs a night's own visit on one response, so that parking, walls and forwards are judged alike."""

    def __init__(self, dictionaries: Path | None) -> None:
        self.reader, self._rules = PageReader(dictionaries), VisitRules(dictionaries)

    async def visit(self, domain: str, response: Response) -> Site:
        return await visit(domain, _OnePageWeb(response), self._read, self._rules, start_urls=[response.url])

    async def _read(self, response: Response) -> Page:
        return self.reader.read(response)

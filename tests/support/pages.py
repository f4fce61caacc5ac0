"""Pages and sites for tests, made from HTML by the real reader."""

from functools import cache

from crawler.core.site import Page, Site
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.facts.flags import site_flags
from crawler.facts.merge import merge_facts
from crawler.parsing.page import PageReader


@cache
def reader() -> PageReader:
    return PageReader()


def page(html: str | bytes, url: str = "http://example.it/", status: int = 200, headers: dict | None = None) -> Page:
    body = html.encode() if isinstance(html, str) else html
    return reader().read(Response(url, status, tuple((headers or {"content-type": "text/html"}).items()), body))


def site(pages: dict[str, str], domain: str = "example.it") -> Site:
    """An active site from paths and their HTML. The first is the home page."""
    read = tuple(page(html, f"http://{domain}{path}") for path, html in pages.items())
    final_url = read[0].url if read else None
    return Site(domain, Reason.READ, read, final_url, facts=merge_facts(read), flag_evidence=site_flags(read))

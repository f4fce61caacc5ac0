"""Sample sites, visited by the real crawler with no network."""

import asyncio
import gzip
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crawler.core.site import Page, Site
from crawler.core.web import Request, Response
from crawler.parsing.page import PageReader
from crawler.visit import VisitRules, visit

DOMAIN = "sample.it"
_HTML = (("content-type", "text/html; charset=utf-8"),)

Sample = dict[str, Any]


def samples(path: Path) -> Iterator[Sample]:
    with gzip.open(path) as lines:
        yield from map(json.loads, lines)


def made_up_sites() -> Iterator[Sample]:
    """The model-written sites of the tests. It needs PYTHONPATH=tests."""
    from support.layouts.scoring import LAYOUTS

    for layout in LAYOUTS:
        made = layout()
        yield {
            "id": layout.__name__,
            "truth_from": "its making",
            "pages": made.pages,
            "edges": [(parent, child) for child, parent in made.parents.items()],
            "templates": {item.url: item.kind for item in made.items},
            "fields": made.fields,
        }


def without_index(path: str) -> str:
    return path.removesuffix("index.html") if path.endswith("/index.html") else path


class SampleWeb:
    """Serves a sample as a static host does: `/a/index.html` also as `/a/`, and `/a.html` also as `/a`."""

    def __init__(self, sample: Sample) -> None:
        self._pages = sample["pages"]
        self._own = (sample.get("domain") or DOMAIN).removeprefix("www.")

    async def fetch(self, request: Request) -> Response:
        target = unquote("/" + request.url.split("/", 3)[3])
        path = target.partition("?")[0]
        for name in (target, path, without_index(path), f"{path}index.html", f"{path}.html"):
            if isinstance(html := self._pages.get(name), str):
                html = html.replace(f"//www.{self._own}", f"//{DOMAIN}").replace(f"//{self._own}", f"//{DOMAIN}")
                return Response(request.url, 200, _HTML, html.encode(errors="replace"))
        return Response(request.url, 404, _HTML, b"<title>404</title>Not found")


@cache
def _tools() -> tuple[PageReader, VisitRules]:
    return PageReader(), VisitRules()


def visited(sample: Sample, **options: Any) -> Site:
    """By default, as a night visits it."""
    reader, rules = _tools()

    async def read(response: Response) -> Page:
        return reader.read(response)

    return asyncio.run(visit(DOMAIN, SampleWeb(sample), read, rules, start_urls=[f"http://{DOMAIN}/"], **options))

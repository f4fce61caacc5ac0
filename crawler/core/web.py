"""What a visit is given: a web to ask, something that reads its answers, and something that picks the next URL."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, runtime_checkable

from msgspec import Struct

from crawler.core.site import Facts, Page
from crawler.core.status import Reason
from crawler.core.urls import resolve_location

REDIRECTS = frozenset({300, 301, 302, 303, 307, 308})
CODING_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length"})  # Of the body as it was sent.


class Request(Struct, frozen=True, gc=False):
    url: str
    headers: tuple[tuple[str, str], ...] = ()


class SiteContext(Struct, frozen=True, gc=False):
    """What a site's start page showed. Its other pages repeat most of it, and the reader need not work it out again."""

    facts: Facts = Facts()
    outside_links: frozenset[str] = frozenset()  # These were not taken for spam.
    needs_links: bool = True  # If not, the visit has enough, and a page's links may stay in `Page.encoded`.


class Response(Struct, frozen=True, gc=False):
    url: str
    status: int
    headers: tuple[tuple[str, str], ...] = ()  # Lower-case names, and values as Latin-1 so that no byte is lost.
    body: bytes = b""  # Without transfer or content coding, up to the limit.
    truncated: bool = False
    address: str | None = None
    certificate: str | None = None
    country: str | None = None  # The pack to read it by, which the visit sets. None goes by the URL's ending.
    context: SiteContext = SiteContext()  # The visit sets it too.

    def header(self, name: str) -> str | None:
        for key, value in self.headers:
            if key == name:
                return value
        return None


def redirect_target(response: Response) -> str | None:
    """None if it is no redirect, or one that leads nowhere."""
    location = response.header("location") if response.status in REDIRECTS else None
    return resolve_location(response.url, location) if location else None


class Web(Protocol):
    """The live web, an archive or a browser."""

    async def fetch(self, request: Request) -> Response | Reason:
        """One request, with no redirect followed."""
        ...


class Frontier(Protocol):
    """Decides how one visit spends its pages."""

    def add(self, page: Page) -> None:
        """Take note of a page that was read, the first one included."""
        ...

    def next_url(self) -> str | None:
        """A URL not given before, or None when nothing more is worth reading."""
        ...


@runtime_checkable
class SitemapFrontier(Frontier, Protocol):
    """A frontier that also decides about the pages that sitemap.xml lists."""

    def offer(self, urls: Sequence[str]) -> None: ...


# Parses a response somewhere safe. None means that the page broke the parser's time or memory limit.
Reader = Callable[[Response], Awaitable[Page | None]]

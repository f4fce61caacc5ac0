"""Fetch a URL, follow its redirects, and turn the last response into a page or a reason."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from msgspec.structs import replace

from crawler.core.site import Link, Page, Validators
from crawler.core.status import Reason, Status
from crawler.core.urls import resolve
from crawler.core.web import REDIRECTS, Reader, Request, Response, SiteContext, Web, redirect_target
from crawler.parking.challenges import is_challenge
from crawler.visit.sniffing import is_html, is_short_text

MAX_REDIRECTS = 20  # From one URL, as in browsers, counting refreshes and scripts.
REQUESTS_A_PAGE = 3
SPARE_REQUESTS = 30
THIN_WORDS = 50
_OUTAGES = (429, 502, 503, 504)
_LONG_BODY_BYTES = 1 << 20
_RELOAD = re.compile(rb"http-equiv ?= ?[\"']?refresh|location\.reload", re.IGNORECASE)

# Runs a page's scripts. The result holds the HTML that they made, or the redirect.
Render = Callable[[Response], Awaitable[Response | None]]
# Says why a URL is not to be followed, or None.
UrlFilter = Callable[[str], Reason | None]
# Hears of the URL first asked for, and of each that its redirects lead to, before that is fetched.
OnRedirect = Callable[[str, str], Awaitable[None]]
# Under these, HTTPS may have reached a shared server's default virtual host.
DOUBTFUL_CERTIFICATES = ("wrong-name", "self-signed", "unknown-issuer")


@dataclass(frozen=True, slots=True)
class FetchResult:
    """Where following a URL ended."""

    url: str
    reason: Reason
    page: Page | None = None
    certificate: str | None = None
    validators: Validators | None = None
    unchanged: bool = False
    answered: bool = True  # Whether any server replied on the way.


class RedirectFollower:
    """Makes all the requests of one visit, within its budget, and remembers where each URL led."""

    def __init__(
        self,
        web: Web,
        read: Reader,
        country: str,
        max_pages: int,
        previous: Validators | None,
        render: Render | None,
        deep: bool,
    ) -> None:
        """A `deep` visit renders every page, for its layout."""
        self._web, self._read, self._render, self._deep = web, read, render, deep
        self._country, self.previous = country, previous
        self.context = SiteContext()  # For the reader of the pages still to come.
        self.requests_left = SPARE_REQUESTS + REQUESTS_A_PAGE * max_pages
        self.pages_read = 0
        self.outages = 0  # Requests that failed in a way that passes.
        self.certificates: dict[str, str | None] = {}  # By URL.
        self._results: dict[str, FetchResult] = {}

    def _read_in_context(self, response: Response) -> Awaitable[Page | None]:
        return self._read(replace(response, country=self._country, context=self.context))

    async def fetch(self, url: str, headers: tuple[tuple[str, str], ...] = ()) -> Response | Reason:
        if self.requests_left <= 0:
            return Reason.BAD_REDIRECT
        self.requests_left -= 1
        response = await self._web.fetch(Request(url, headers))
        self.outages += response.is_transient if isinstance(response, Reason) else response.status in _OUTAGES
        return response

    async def follow(
        self, url: str, url_filter: UrlFilter, read_errors: bool = False, on_redirect: OnRedirect | None = None
    ) -> FetchResult:
        """Follow HTTP redirects, refreshes and script redirects from `url`, as far as `url_filter` allows.

        With `read_errors`, error pages and plain text are parsed too, to tell a wall or a notice from a fault.
        """
        asked: Counter[str] = Counter()
        fallback: FetchResult | None = None
        first, result, repeats = url, None, 1  # Some firewalls send a newcomer round once.
        for hop in range(MAX_REDIRECTS + 1):
            if (normalised := resolve(url, url)) is None:
                break
            url = normalised
            if hop and (reason := url_filter(url)):
                result = FetchResult(url, reason)
                break
            if (result := self._results.get(url)) or asked[url] > repeats:
                break
            if hop and on_redirect and self.certificates.get(first) not in DOUBTFUL_CERTIFICATES:
                await on_redirect(first, url)
            asked[url] += 1
            response = await self.fetch(url, self._conditions(url))
            if isinstance(response, Reason):
                result = FetchResult(url, response, answered=hop > 0)
                break
            self.certificates[url] = response.certificate
            if response.header("set-cookie"):
                repeats = 2  # The next time may differ.
            if target := redirect_target(response):
                url = target
                continue
            result = await self._read_response(response, read_errors)
            forward = result.page.forward if result.page and result.reason is Reason.READ else None
            if asked[url] == 1 and _reloads_with_a_cookie(response, result):
                result = None
                continue
            if forward is None:
                self._results[url] = result
                break
            fallback, url, result = result, forward, None
        result = result or FetchResult(url, Reason.BAD_REDIRECT)
        # A page that says enough stands for itself, where what it points to is gone.
        lost = result.page is None and not result.unchanged and result.reason.status is not Status.PARKED
        return fallback if lost and fallback and fallback.page and fallback.page.words >= THIN_WORDS else result

    async def links_in_script(self, script_url: str, page_url: str) -> tuple[Link, ...]:
        """The links that a script file writes into a page, or leads to."""
        response = await self.fetch(script_url)
        if isinstance(response, Reason) or response.status != 200:
            return ()
        code = response.body.replace(b"<!--", b"").replace(b"</script", b"")
        page = await self._read_in_context(Response(page_url, 200, (), b"<script>%s</script>" % code))
        return page.links if page else ()

    def _conditions(self, url: str) -> tuple[tuple[str, str], ...]:
        if not self.previous or url != self.previous.url:
            return ()
        conditions = (("If-None-Match", self.previous.etag), ("If-Modified-Since", self.previous.last_modified))
        return tuple((name, value) for name, value in conditions if value)

    async def _read_response(self, response: Response, read_errors: bool) -> FetchResult:
        url, status, certificate = response.url, response.status, response.certificate
        if status == 304 and self._conditions(url):
            return FetchResult(url, Reason.READ, None, certificate, self.previous, unchanged=True)
        if is_challenge(response):
            return FetchResult(url, Reason.BOT_WALL, None, certificate)
        if status >= 400:
            readable = read_errors and status not in (404, 410, 429) and is_html(response)
            page = await self._read_in_context(response) if readable else None
            reason = _error_reason(status, page.not_a_site if page else None)
            return FetchResult(url, reason, page if reason.status is Status.PARKED else None, certificate)
        if status >= 300 and not (status in REDIRECTS and response.body and not response.header("location")):
            return FetchResult(url, Reason.BAD_REDIRECT, None, certificate)
        if not is_html(response):
            page = await self._read_in_context(response) if read_errors and is_short_text(response) else None
            if page and page.not_a_site:
                return FetchResult(url, page.not_a_site, page, certificate)
            return FetchResult(url, Reason.NOT_HTML, None, certificate)
        self.pages_read += 1
        page = await self._read_in_context(response)
        needs_layout = self._deep and page and not (page.not_a_site or page.forward or page.frames)
        if page and self._render and (needs_layout or page.is_shell or page.not_a_site is Reason.NEEDS_JAVASCRIPT):
            rendered = await self._render(response)
            if rendered and (target := redirect_target(rendered)):
                return FetchResult(url, Reason.READ, replace(page, forward=target), certificate)
            rendered_page = await self._read_in_context(rendered) if rendered else None
            # Still all but empty, it may have wanted something that we do not load.
            if rendered and rendered_page and not _is_empty(rendered_page):
                # Its scripts have had their chance to forward. Its ETag is the empty shell's, and proves nothing.
                response, page = rendered, replace(rendered_page, forward=None)
        if page is None:
            return FetchResult(url, Reason.UNREADABLE, None, certificate)
        reason = page.not_a_site or Reason.READ
        if status >= 300 and not page.forward:
            return FetchResult(url, Reason.BAD_REDIRECT, None, certificate)
        if response.truncated and _is_empty(page) and b"</html>" not in response.body[-200:].lower():
            # What never arrived may have been a site. A short body was cut by the connection, and not by our limit.
            cut = Reason.CONNECTION_FAILED if len(response.body) < _LONG_BODY_BYTES else Reason.BAD_RESPONSE
            return FetchResult(url, cut, None, certificate)
        validators = Validators(
            page.url, page.digest, _validator(response, "etag"), _validator(response, "last-modified")
        )
        return FetchResult(page.url, reason, page, certificate, None if response.truncated else validators)


def _is_empty(page: Page) -> bool:
    return page.not_a_site in (Reason.BLANK, Reason.PLACEHOLDER) and page.words < THIN_WORDS


def _reloads_with_a_cookie(response: Response, result: FetchResult) -> bool:
    if (
        result.page is None
        or result.page.words >= THIN_WORDS
        or result.page.forward
        or not response.header("set-cookie")
    ):
        return False
    return bool(response.header("refresh") or _RELOAD.search(response.body, 0, 5000))


def _validator(response: Response, header: str) -> str | None:
    """A header's value, if it is fit to be sent back."""
    value = response.header(header)
    return value if value and len(value) < 300 and value.isascii() and value.isprintable() else None


def _error_reason(status: int, content: Reason | None) -> Reason:
    if status in (404, 410):
        return Reason.NO_HOME_PAGE
    if status in (429, 430):
        return Reason.RATE_LIMITED
    if content is Reason.BOT_WALL:
        return content
    if status >= 500:
        return Reason.SERVER_ERROR
    if status == 408:
        return Reason.TIMEOUT
    return content if content in (Reason.SUSPENDED, Reason.DEFAULT_PAGE, Reason.FOR_SALE) else Reason.ERROR_PAGE

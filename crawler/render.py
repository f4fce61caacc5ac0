"""Chromium, for pages that are empty without JavaScript. It has no network: the visit's web fetches for it."""

import asyncio
import shutil
import time
from contextlib import suppress
from typing import Any

from crawler.core.errors import InputError
from crawler.core.urls import origin_of, resolve
from crawler.core.web import Request, Response, Web, redirect_target
from crawler.parsing.walk.vocabulary import BOX_ATTRIBUTE

MAX_PAGES_AT_ONCE = 4
MAX_REQUESTS = 30  # For one page, redirects included.
MAX_HTML_CHARACTERS = 3 << 20
MAX_KEPT_BYTES = 16 << 20
QUIET_SECONDS = 0.5  # With text on the page and no request for this long, the page is done.
EMPTY_SECONDS = 3.0  # The same, for a page that still has no text.
_LOADED = ("document", "script", "xhr", "fetch")
_PASSED_ON = ("content-type", "access-control-allow-origin", "access-control-allow-credentials")
_ARGUMENTS = (
    # Whatever slips past the interception, such as a preconnect or WebRTC, finds no name and no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=256",
)
_HAS_TEXT = "() => (document.body?.innerText ?? '').trim().length > 40"
_SNAPSHOT = """([attribute, limit]) => {
    const marked = new Set();
    for (const link of Array.from(document.querySelectorAll('a[href]')).slice(0, 3000))
        for (let element = link; element && !marked.has(element); element = element.parentElement) marked.add(element);
    const boxes = Array.from(marked, element => [element, element.getBoundingClientRect()]);
    for (const [element, {x, y, width, height}] of boxes)
        if (width && height)
            element.setAttribute(attribute, [x + scrollX, y + scrollY, width, height].map(Math.round).join(' '));
    if (document.body?.innerText.trim())
        for (const spent of document.querySelectorAll('noscript, script[src]')) spent.remove();
    return document.documentElement.outerHTML.slice(0, limit);
}"""


class Browser:
    def __init__(self, user_agent: str, timeout: float) -> None:
        self._user_agent, self._timeout = user_agent, timeout
        self._places = asyncio.Semaphore(MAX_PAGES_AT_ONCE)
        self._launching = asyncio.Lock()
        self._playwright: Any = None
        self._chromium: Any = None

    async def start(self) -> None:
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError as error:
            raise InputError("--render needs Playwright: pip install 'tld-census[render]'") from error
        self._error = Error
        self._playwright = await async_playwright().start()
        try:
            await self._launch()
        except Error as error:
            raise InputError(f"--render cannot start Chromium: {error.message.splitlines()[0]}") from error

    async def close(self) -> None:
        if self._chromium:
            with suppress(Exception):  # Ctrl-C reaches the browser's driver too.
                await self._chromium.close()
        if self._playwright:
            await self._playwright.stop()

    async def _launch(self) -> None:
        async with self._launching:
            if self._chromium and self._chromium.is_connected():
                return
            program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
            launch = self._playwright.chromium.launch
            try:
                self._chromium = await launch(executable_path=program, args=_ARGUMENTS, chromium_sandbox=True)
            except self._error:  # Root, and most containers, cannot have the sandbox.
                self._chromium = await launch(executable_path=program, args=_ARGUMENTS)

    async def render(
        self, shell: Response, web: Web, kept: dict[str, Response], deep: bool, locale: str
    ) -> Response | None:
        """The page as its scripts leave it, or None.

        `kept` holds the files that this visit already loaded. `deep` loads style sheets too.
        """
        async with self._places:
            loader, context = _Loader(shell, web, kept, deep), None
            try:
                await self._launch()
                context = await self._chromium.new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False, locale=locale
                )
                await context.route("**/*", loader.serve)
                page = await context.new_page()
                html = await self._run(page, loader)
                url = resolve(shell.url, page.url) or loader.left_for
            except (self._error, TimeoutError):
                return None
            finally:
                await loader.stop()
                if context:
                    with suppress(self._error, TimeoutError):
                        await asyncio.wait_for(context.close(), self._timeout)
        if loader.left_for:  # The visit follows it, by its own rules.
            return Response(shell.url, 302, (("location", loader.left_for),))
        body = html.encode(errors="replace") if isinstance(html, str) else b""
        return Response(url or shell.url, 200, (("content-type", "text/html; charset=utf-8"),), body)

    async def _run(self, page: Any, loader: "_Loader") -> object:
        await page.goto(loader.shell.url, wait_until="commit", timeout=self._timeout * 1000)
        running = 0.0  # Time spent in our own queues is not held against the page.
        while running < self._timeout and not loader.left_for:
            await asyncio.sleep(0.1)
            running += 0 if loader.waiting else 0.1
            quiet = 0 if loader.waiting else time.monotonic() - loader.last_answer
            if quiet > QUIET_SECONDS and (await self._ask(page, _HAS_TEXT) or quiet > EMPTY_SECONDS):
                break
        return None if loader.left_for else await self._ask(page, _SNAPSHOT, [BOX_ATTRIBUTE, MAX_HTML_CHARACTERS])

    async def _ask(self, page: Any, script: str, argument: object = None) -> object:
        return await asyncio.wait_for(page.evaluate(script, argument), self._timeout)


class _Loader:
    """Answers one page's requests, one at a time."""

    def __init__(self, shell: Response, web: Web, kept: dict[str, Response], deep: bool) -> None:
        self.shell, self._web, self._kept = shell, web, kept
        self._loaded = (*_LOADED, "stylesheet") if deep else _LOADED
        self._turn = asyncio.Lock()
        self._requests_left = MAX_REQUESTS
        self._started = False
        self.waiting = 0
        self.last_answer = time.monotonic()
        self.left_for: str | None = None  # Where a script sent the browser.

    async def stop(self) -> None:
        """Return when the visit's connection is free again."""
        self._requests_left = 0
        async with self._turn:
            pass

    async def serve(self, route: Any) -> None:
        from playwright.async_api import Error

        self.waiting += 1
        try:
            response = await self._answer(route.request)
        finally:
            self.waiting -= 1
        with suppress(Error):  # The page may have closed.
            if response is None:
                await route.abort("aborted")
                return
            self.last_answer = time.monotonic()
            headers = {k: v for k, v in response.headers if k in _PASSED_ON and v.isascii() and v.isprintable()}
            await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _answer(self, request: Any) -> Response | None:
        if not self._started:
            self._started = True
            return self.shell
        url = resolve(self.shell.url, request.url)
        if url is None or request.method != "GET" or request.resource_type not in self._loaded:
            return None
        if request.is_navigation_request() and request.frame.parent_frame is None:
            self.left_for = url
            return None
        if request.resource_type == "document" and origin_of(url) != origin_of(self.shell.url):
            return None  # Maps, videos and advertisements.
        origin = request.headers.get("origin")
        async with self._turn:
            return self._kept.get(url) or await self._fetch(url, (("Origin", origin),) if origin else ())

    async def _fetch(self, first: str, headers: tuple[tuple[str, str], ...]) -> Response | None:
        # Chromium would follow a redirect without asking us.
        url: str | None = first
        while url and self._requests_left > 0:
            self._requests_left -= 1
            response = await self._web.fetch(Request(url, headers))
            if not isinstance(response, Response):
                return None
            if not 300 <= response.status < 400:
                if sum(len(kept.body) for kept in self._kept.values()) < MAX_KEPT_BYTES:
                    self._kept[first] = response
                return response
            url = redirect_target(response)
        return None

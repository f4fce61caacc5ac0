"""A web that asks each origin for its robots.txt first, and then obeys it."""

import asyncio
import time
from collections.abc import Callable, Collection
from weakref import WeakValueDictionary

from crawler.core.status import Reason
from crawler.core.urls import host_of, origin_of, target_of
from crawler.core.web import Request, Response, Web, redirect_target
from crawler.politeness.backoff import MAX_WAIT
from crawler.politeness.robots import MAX_ROBOTS_BYTES, Robots, parse_robots
from crawler.visit.platforms import Platforms

MAX_ROBOTS_REDIRECTS = 5
_NO_RULES = Robots()


class OriginTurn(asyncio.Lock):
    """Shared by the visits that are reading one origin with a Crawl-delay."""

    last_end = 0.0


class RobotsMiddleware:
    """Wraps the `Web` of one visit, and refuses the requests that robots.txt forbids."""

    def __init__(
        self,
        web: Web,
        platforms: Platforms,
        turns: WeakValueDictionary[str, OriginTurn],
        on_delay: Callable[[], None] | None = None,
        overdue: Collection[str] = (),
    ) -> None:
        """For an `overdue` origin, whose robots.txt has long answered 5xx, one more such answer means no rules."""
        self.answers: dict[str, bool] = {}  # Each origin whose robots.txt answered, and whether with a server error.
        self._overdue = overdue
        self._on_delay = on_delay
        self._web, self._platforms, self._shared_turns = web, platforms, turns
        self._robots: dict[str, Robots | Reason] = {}
        self._turns: dict[str, OriginTurn] = {}

    def sitemaps(self, url: str) -> tuple[str, ...]:
        robots = self._robots.get(origin_of(url))
        return robots.sitemaps if isinstance(robots, Robots) else ()

    async def fetch(self, request: Request) -> Response | Reason:
        origin = origin_of(request.url)
        robots = await self._robots_of(origin)
        if isinstance(robots, Reason):
            return robots
        if not robots.allows(target_of(request.url)):
            await asyncio.sleep(0)  # Many links against a huge file must not keep other visits waiting.
            return Reason.ROBOTS
        if not robots.crawl_delay:
            return await self._web.fetch(request)
        if robots.crawl_delay > MAX_WAIT:
            return Reason.CRAWL_DELAY
        if (turn := self._turns.get(origin)) is None:
            turn = self._turns[origin] = self._shared_turns.setdefault(origin, OriginTurn())
            turn.last_end = time.monotonic()  # robots.txt was a request too.
            if self._on_delay and len(self._turns) == 1:
                self._on_delay()
        # The wait is outside the throttle, so that the address's other sites go on.
        async with turn:
            await asyncio.sleep(turn.last_end + robots.crawl_delay - time.monotonic())
            try:
                return await self._web.fetch(request)
            finally:
                turn.last_end = time.monotonic()

    async def _robots_of(self, origin: str) -> Robots | Reason:
        if origin not in self._robots:
            self._robots[origin] = _NO_RULES  # Ends a circle of files that redirect to each other.
            self._robots[origin] = await self._read_robots(origin)
        return self._robots[origin]

    async def _read_robots(self, origin: str) -> Robots | Reason:
        url = f"{origin}/robots.txt"
        for hop in range(MAX_ROBOTS_REDIRECTS + 1):
            response = await self._web.fetch(Request(url))
            if isinstance(response, Reason):
                return _beyond_redirect(response) if hop else response
            self.answers[origin] = response.status >= 500
            if response.status == 429:
                return Reason.RATE_LIMITED
            if response.status >= 500:
                return _NO_RULES if origin in self._overdue else Reason.ROBOTS_UNAVAILABLE
            if response.status < 300:
                return (
                    Reason.ROBOTS_UNAVAILABLE
                    if _lost_its_end(response)
                    else parse_robots(response.body, host_of(origin))
                )
            target = redirect_target(response)
            # Forwarding services send every path to one home page, which holds no rules.
            if target is None or target_of(target) == "/" or self._platforms.covers(target, url):
                break
            url = target
            if origin_of(url) != origin:
                theirs = await self._robots_of(origin_of(url))
                if isinstance(theirs, Reason):
                    return _beyond_redirect(theirs)
                if target_of(url) == "/robots.txt":
                    return theirs
                if not theirs.allows(target_of(url)):
                    break
        return _NO_RULES


def _lost_its_end(response: Response) -> bool:
    """What never arrived may have kept us out. A page served in the file's place holds no rules either way."""
    is_page = response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    is_text = not (response.header("content-type") or "").lower().startswith(("image/", "application/pdf"))
    return response.truncated and len(response.body) < MAX_ROBOTS_BYTES and is_text and not is_page


def _beyond_redirect(failure: Reason) -> Robots | Reason:
    """A file that moved to where nothing is, or where we never go, is missing. One that may come back is not."""
    if failure in (Reason.RATE_LIMITED, Reason.RETRY_AFTER):
        return failure
    return Reason.ROBOTS_UNAVAILABLE if failure.is_transient else _NO_RULES

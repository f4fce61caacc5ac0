"""A web that asks each origin for its robots.txt first, and then obeys it."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from weakref import WeakValueDictionary

from crawler.core.status import Reason
from crawler.core.urls import host_of, is_within, origin_of, target_of
from crawler.core.web import REDIRECTS, Request, Response, Web, redirect_target
from crawler.parking.challenges import is_challenge
from crawler.parking.platforms import Platforms
from crawler.politeness.robots import MAX_ROBOTS_BYTES, Robots, parse_robots

MAX_ROBOTS_REDIRECTS = 5
MAX_CRAWL_DELAY = 30.0  # With a longer one, only the home page is read.
HOME_PAGE_WAIT = 60.0  # The longest wait between robots.txt and that one page.
SHARED_FILES, SHARED_SECONDS = 500, 8 * 3600
_NO_RULES = Robots()


class OriginTurn(asyncio.Lock):
    """Shared by the visits that are reading one origin with a Crawl-delay."""

    last_end = 0.0


class SharedRobots:
    """What the visits of one process share: Crawl-delay turns, and the rules of the sites that names forward to."""

    def __init__(self) -> None:
        self.turns: WeakValueDictionary[str, OriginTurn] = WeakValueDictionary()
        self.reading: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._files: OrderedDict[str, tuple[float, Robots]] = OrderedDict()

    def get(self, origin: str) -> Robots | None:
        expires, robots = self._files.get(origin, (0.0, None))
        return robots if time.monotonic() < expires else None

    def keep(self, origin: str, robots: Robots) -> None:
        self._files[origin] = time.monotonic() + SHARED_SECONDS, robots
        if len(self._files) > SHARED_FILES:
            self._files.popitem(last=False)


class RobotsMiddleware:
    """Wraps the `Web` of one visit, and refuses the requests that robots.txt forbids."""

    def __init__(
        self,
        domain: str,
        web: Web,
        platforms: Platforms,
        shared: SharedRobots,
        on_delay: Callable[[str], Awaitable[None]] | None = None,
        overdue: Collection[str] = (),
    ) -> None:
        """For an `overdue` origin, whose robots.txt has long answered 5xx, one more such answer means no rules."""
        self.answers: dict[str, bool] = {}  # Each origin whose robots.txt answered, and whether with a server error.
        self._domain, self._overdue, self._on_delay = domain, overdue, on_delay
        self._web, self._platforms, self._shared = web, platforms, shared
        self._robots: dict[str, Robots | Reason] = {}
        self._turns: dict[str, OriginTurn] = {}
        self._answered: set[str] = set()  # Origins with a Crawl-delay that have given more than a redirect.
        self._refused: set[str] = set()  # Origins whose robots.txt was kept from us.
        self._reads_foreign = False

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
        if robots.crawl_delay > MAX_CRAWL_DELAY and origin in self._answered:
            return Reason.CRAWL_DELAY
        response = await self._fetch_in_turn(request, origin, min(robots.crawl_delay, HOME_PAGE_WAIT))
        if not (isinstance(response, Response) and response.status in REDIRECTS):
            self._answered.add(origin)
        return response

    async def _fetch_in_turn(self, request: Request, origin: str, delay: float) -> Response | Reason:
        if (turn := self._turns.get(origin)) is None:
            if self._on_delay and not self._turns:
                await self._on_delay(host_of(origin))
            turn = self._turns[origin] = self._shared.turns.setdefault(origin, OriginTurn())
            turn.last_end = time.monotonic()  # robots.txt was a request too.
        # The wait is outside the throttle, so that the address's other sites go on.
        async with turn:
            await asyncio.sleep(turn.last_end + delay - time.monotonic())
            try:
                return await self._web.fetch(request)
            finally:
                turn.last_end = time.monotonic()

    async def _robots_of(self, origin: str) -> Robots | Reason:
        if origin not in self._robots:
            self._robots[origin] = _NO_RULES  # Ends a circle of files that redirect to each other.
            # A visit takes one shared lock at a time, so that two cannot wait for each other.
            is_shared = not (self._reads_foreign or is_within(host_of(origin), self._domain))
            self._robots[origin] = await (self._shared_robots if is_shared else self._read_robots)(origin)
        return self._robots[origin]

    async def _shared_robots(self, origin: str) -> Robots | Reason:
        self._reads_foreign = True
        try:
            async with self._shared.reading.setdefault(origin, asyncio.Lock()):
                if (robots := self._shared.get(origin)) is not None:
                    return robots
                read = await self._read_robots(origin)
                if isinstance(read, Robots) and origin not in self._refused and not self.answers.get(origin):
                    self._shared.keep(origin, read)
                return read
        finally:
            self._reads_foreign = False

    async def _read_robots(self, origin: str) -> Robots | Reason:
        url = f"{origin}/robots.txt"
        for hop in range(MAX_ROBOTS_REDIRECTS + 1):
            response = await self._web.fetch(Request(url))
            if isinstance(response, Reason):
                return _beyond_redirect(response) if hop else response
            self.answers[origin] = response.status >= 500
            if response.status in (401, 403):
                self._refused.add(origin)
            if response.status in (429, 430):
                return Reason.BOT_WALL if is_challenge(response) else Reason.RATE_LIMITED
            if response.status >= 500:
                if origin in self._overdue:
                    return _NO_RULES
                return Reason.BOT_WALL if is_challenge(response) else Reason.ROBOTS_UNAVAILABLE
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
    if failure in (Reason.RATE_LIMITED, Reason.RETRY_AFTER, Reason.BOT_WALL):
        return failure
    return Reason.ROBOTS_UNAVAILABLE if failure.is_transient else _NO_RULES

"""Find where a site really starts: which of its home URLs, and past which frames and splash pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from crawler.core.site import Link, Page
from crawler.core.status import Reason, Status
from crawler.core.urls import host_of, is_within, target_of
from crawler.dns import Resolution
from crawler.visit.frontier import Scope, is_file
from crawler.visit.pagewords import PageKind
from crawler.visit.redirects import THIN_WORDS, FetchResult, RedirectFollower
from crawler.visit.rules import VisitRules

MAX_FRAMES = 5
MAX_ENTRANCES = 2  # A splash page, and then a choice of language.
BARE_WORDS = 8  # A page with no more than this and one link is a way in, whatever the link says.
# The site has spoken, so no other home URL is tried.
_FINAL = (
    Reason.READ,
    Reason.ROBOTS,
    Reason.CRAWL_DELAY,
    Reason.OPTED_OUT,
    Reason.RETRY_AFTER,
    Reason.RATE_LIMITED,
    Reason.BOT_WALL,
    Reason.NEEDS_JAVASCRIPT,
    Reason.UNREADABLE,
)
# What a server shows under a name or scheme that it was not set up for, while the site is at another.
_STAND_INS = (Reason.DEFAULT_PAGE, Reason.DIRECTORY_LISTING, Reason.BLANK)
# What may stay under one name after the site went up under the other, on the same server.
_LEFT_BEHIND = (Reason.PLACEHOLDER, Reason.UNDER_CONSTRUCTION)
# When home URLs disagree, the first of these is the answer. "Could not tell" comes before "nothing there".
_PRECEDENCE = (
    *_FINAL,
    *(reason for reason in Reason if reason.status is Status.PARKED and reason not in _STAND_INS),
    Reason.SERVER_ERROR,
    Reason.ROBOTS_UNAVAILABLE,
    *_STAND_INS,
    Reason.TIMEOUT,
    Reason.DNS_TIMEOUT,
    Reason.DNS_FAILURE,
    Reason.ERROR_PAGE,
    Reason.BAD_REDIRECT,
    Reason.NOT_HTML,
    Reason.BAD_RESPONSE,
    Reason.CONNECTION_FAILED,
    Reason.BLOCKED,
    Reason.OUTSIDE_NETWORKS,
    Reason.NO_HOME_PAGE,
    Reason.REFUSED,
    Reason.NO_ADDRESS,
    Reason.NO_SUCH_NAME,
    Reason.NOT_ARCHIVED,
)
_SCHEME_NOT_SERVED = (Reason.REFUSED, Reason.BLOCKED, Reason.CONNECTION_FAILED, Reason.BAD_RESPONSE)
_DOUBTFUL_CERTIFICATES = ("wrong-name", "self-signed", "unknown-issuer")


@dataclass(frozen=True, slots=True)
class StartPage:
    asked: str
    stop: FetchResult
    passed: tuple[Page, ...] = ()  # The frames and splash pages read on the way.
    first_certificate: str | None = None  # That of `asked`.


class StartPageResolver:
    def __init__(
        self, domain: str, follower: RedirectFollower, rules: VisitRules, resolution: Resolution, enter: bool
    ) -> None:
        """Without `enter`, a splash page is taken for the home page."""
        self._domain, self._follower, self._rules = domain, follower, rules
        self._resolution, self._enter = resolution, enter

    async def land(self, start_urls: Sequence[str]) -> StartPage:
        tried: list[StartPage] = []
        for url in start_urls:
            if all(self._still_worth(url, earlier) for earlier in tried):
                tried.append(await self._land_at(url))
        # A host that answers by one scheme is not in doubt for being closed to the other.
        answering = {host_of(start_page.asked) for start_page in tried if start_page.stop.answered}
        tried = [
            start_page
            for start_page in tried
            if start_page.stop.answered
            or start_page.stop.reason not in _SCHEME_NOT_SERVED
            or host_of(start_page.asked) not in answering
        ]
        return min(_without_strangers(tried), key=lambda start_page: _PRECEDENCE.index(start_page.stop.reason))

    def _still_worth(self, url: str, earlier: StartPage) -> bool:
        stop, same_host = earlier.stop, host_of(url) == host_of(earlier.asked)
        if stop.url == url or stop.unchanged:
            return False
        if same_host and _may_be_a_stranger(earlier):
            return True
        if stop.reason in _FINAL or (stop.answered and not is_within(host_of(stop.url), self._domain)):
            return False
        if stop.reason.status is Status.PARKED and stop.reason not in _STAND_INS:
            if same_host or host_of(stop.url) == host_of(url):
                return False
            elsewhere = set(self._resolution.apex) != set(self._resolution.www)
            return elsewhere or (stop.reason in _LEFT_BEHIND and url[:5] == earlier.asked[:5])
        return True

    def _barrier(self, url: str) -> Reason | None:
        if self._rules.platforms.covers(url, f"http://{self._domain}/"):
            return Reason.PLATFORM
        own_home = is_within(host_of(url), self._domain) and self._rules.parking.by_target(f"http://{self._domain}/")
        return None if own_home else self._rules.parking.by_target(url)

    async def _land_at(self, url: str) -> StartPage:
        stop = await self._follower.follow(url, self._barrier, read_errors=True)
        passed: list[Page] = []
        for entrances in range(MAX_ENTRANCES + 1):
            if stop.page and stop.page.frames and stop.reason is Reason.READ:
                stop = await self._open_frames(stop, passed)
            entrance = self._entrance(stop) if self._enter and entrances < MAX_ENTRANCES else None
            if entrance is None or any(page.url == entrance for page in passed):
                break
            inner = await self._follower.follow(entrance, self._barrier)
            assert stop.page
            if inner.reason.is_transient or (inner.reason in _FINAL[1:] and stop.reason is not Reason.READ):
                return StartPage(url, inner)
            if not _leads_further(stop, inner):
                break
            passed.append(stop.page)
            stop = inner
        others = tuple(page for page in passed if page.url != stop.url)
        return StartPage(url, self._settled(stop), others, self._follower.certificates.get(url))

    def _settled(self, stop: FetchResult) -> FetchResult:
        page, resolution = stop.page, self._resolution
        unsettled = stop.reason in (Reason.READ, Reason.BLANK, Reason.NEEDS_JAVASCRIPT)
        if not (page and unsettled and is_within(host_of(stop.url), self._domain)):
            return stop
        reason = self._rules.parking.by_hosting(page, resolution.name_servers, resolution.addresses)
        return replace(stop, reason=reason or stop.reason)

    async def _open_frames(self, frameset: FetchResult, passed: list[Page]) -> FetchResult:
        """The frame with the most to say stands for the page."""
        assert frameset.page
        urls, stops = list(frameset.page.frames), list[FetchResult]()
        for url in urls:  # It grows, where frames hold frames.
            if len(stops) == MAX_FRAMES:
                break
            stop = (
                FetchResult(url, reason)
                if (reason := self._barrier(url))
                else await self._follower.follow(url, self._barrier)
            )
            if stop.unchanged:
                return stop
            stops.append(stop)
            urls += [inner for inner in (stop.page.frames if stop.page else ()) if inner not in urls]
        read = [stop for stop in (frameset, *stops) if stop.page]
        best = max(read, key=lambda stop: (stop.page.words, not stop.page.frames) if stop.page else (0, False))
        assert best.page
        failures = [stop for stop in stops if stop.page is None]
        if best.page.words < THIN_WORDS and failures and (best is frameset or best.reason is not Reason.READ):
            return min(failures, key=lambda stop: _PRECEDENCE.index(stop.reason))
        passed += [stop.page for stop in read if stop.page and stop is not best]
        if best.reason is Reason.BLANK and any(stop.page and stop.page.links for stop in read):
            best = replace(best, reason=Reason.READ)  # A picture beside a menu.
        assert best.page
        return replace(best, page=structs.replace(best.page, title=best.page.title or frameset.page.title))

    def _entrance(self, stop: FetchResult) -> str | None:
        """The way in, if this is only a splash page or a choice of language."""
        page = stop.page
        empty = stop.reason in (Reason.BLANK, Reason.PLACEHOLDER, Reason.NEEDS_JAVASCRIPT)
        if page is None or page.words >= THIN_WORDS or not (empty or stop.reason is Reason.READ):
            return None
        scope = Scope(self._domain, page.url)
        ways: dict[PageKind | None, dict[str, None]] = {}
        versions = [Link(url, code) for code, url in page.alternates.items()] if empty and not page.links else []
        for link in (*page.links, *versions):
            if scope.holds(link.url) and not is_file(link.url) and link.url != page.url:
                ways.setdefault(self._way(link), {})[link.url] = None
        doors = [url for kind in (PageKind.FIRST_LANGUAGE, PageKind.ENTRANCE) for url in ways.get(kind, ())]
        languages, others = list(ways.get(PageKind.LANGUAGE, ())), list(ways.get(None, ()))
        if others:
            only_way = len(others) == 1 and not languages and page.words <= BARE_WORDS
            return (doors or others)[0] if only_way or stop.reason is Reason.BLANK or (doors and empty) else None
        # A short page with one link to its translation is still the home page.
        return next(iter(doors or (languages if empty or len(languages) > 1 else ())), None)

    def _way(self, link: Link) -> PageKind | None:
        words = self._rules.words
        kinds = words.kinds(target_of(link.url), link.anchor)
        kinds.add(words.kind_of_text(host_of(link.url).partition(".")[0]) if target_of(link.url) == "/" else None)
        if PageKind.SKIP in kinds or PageKind.CONTACT in kinds:
            return PageKind.SKIP
        if (named := words.kind_of_text(link.anchor[:80])) in (PageKind.FIRST_LANGUAGE, PageKind.LANGUAGE):
            return named
        if PageKind.TELLING in kinds or PageKind.MINOR in kinds:
            return None
        return next(
            (kind for kind in (PageKind.LANGUAGE, PageKind.FIRST_LANGUAGE, PageKind.ENTRANCE) if kind in kinds), None
        )


def _leads_further(splash: FetchResult, inner: FetchResult) -> bool:
    assert splash.page
    if inner.page and inner.page.digest == splash.page.digest and not inner.page.frames:
        return False
    if inner.reason.status is Status.PARKED:
        return splash.reason is not Reason.READ or splash.page.words <= BARE_WORDS
    return inner.reason is Reason.READ


def _may_be_a_stranger(start_page: StartPage) -> bool:
    """A shared server that has no certificate for a name often shows another customer's site, or its own page."""
    stop = start_page.stop
    heard = stop.reason in (Reason.READ, Reason.NEEDS_JAVASCRIPT) or stop.reason.status is Status.PARKED
    return heard and start_page.asked.startswith("https:") and start_page.first_certificate in _DOUBTFUL_CERTIFICATES


def _without_strangers(tried: list[StartPage]) -> list[StartPage]:
    """Where HTTPS has a doubtful certificate and HTTP shows something else, a browser shows HTTP."""

    def is_overruled(secure: StartPage, plain: StartPage) -> bool:
        if not plain.asked.startswith("http:") or host_of(plain.asked) != host_of(secure.asked):
            return False
        if secure.stop.page and plain.stop.page and secure.stop.page.digest == plain.stop.page.digest:
            return False
        reason = plain.stop.reason
        spoke = reason in (*_FINAL, Reason.SERVER_ERROR) or reason.status is Status.PARKED
        return reason is Reason.READ or (spoke and secure.first_certificate == "wrong-name")

    return [one for one in tried if not (_may_be_a_stranger(one) and any(is_overruled(one, x) for x in tried))]

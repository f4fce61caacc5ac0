"""Find a site's start page: try its home URLs, and go past frames, splash pages and choices of language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from crawler.core.site import Link, Page
from crawler.core.status import Reason, Status
from crawler.core.urls import host_of, is_file, is_within, target_of
from crawler.dns import Resolution
from crawler.visit.frontier import Scope
from crawler.visit.pagewords import PageKind
from crawler.visit.redirects import DOUBTFUL_CERTIFICATES, THIN_WORDS, FetchResult, OnRedirect, RedirectFollower
from crawler.visit.rules import VisitRules
from crawler.visit.traps import may_follow

MAX_FRAMES = 5
MAX_ENTRANCES = 2  # A splash page, and then a choice of language.
BARE_WORDS = 8  # A page with no more than this and one link is a way in, whatever the link says.
# After one of these, no other home URL is tried.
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
_SERVER_DEFAULTS = (Reason.DEFAULT_PAGE, Reason.DIRECTORY_LISTING, Reason.BLANK)
# What may stay under one name after the site went up under the other, on the same server.
_STALE_PLACEHOLDERS = (Reason.PLACEHOLDER, Reason.UNDER_CONSTRUCTION)
# When home URLs disagree, the first of these is the answer. "Could not tell" comes before "nothing there".
_PRECEDENCE = (
    *_FINAL,
    *(reason for reason in Reason if reason.status is Status.PARKED and reason not in _SERVER_DEFAULTS),
    Reason.SERVER_ERROR,
    Reason.ROBOTS_UNAVAILABLE,
    *_SERVER_DEFAULTS,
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


@dataclass(frozen=True, slots=True)
class StartPage:
    """The outcome of trying one home URL."""

    asked: str
    result: FetchResult
    passed: tuple[Page, ...] = ()  # The frames and splash pages read on the way.
    first_certificate: str | None = None  # That of `asked`.


class StartPageResolver:
    """Tries a domain's home URLs, and picks the answer that a browser's user would see as the site."""

    def __init__(
        self,
        domain: str,
        follower: RedirectFollower,
        rules: VisitRules,
        resolution: Resolution,
        deep: bool,
        on_redirect: OnRedirect | None = None,
    ) -> None:
        """A `deep` visit takes a splash page for the home page. `on_redirect` hears where the home URLs lead."""
        self._domain, self._follower, self._rules = domain, follower, rules
        self._resolution, self._deep, self._on_redirect = resolution, deep, on_redirect

    async def resolve(self, start_urls: Sequence[str]) -> StartPage:
        tried: list[StartPage] = []
        for url in start_urls:
            if all(self._should_try(url, earlier) for earlier in tried):
                tried.append(await self._resolve_one(url))
        # A host that answers by one scheme is not in doubt for being closed to the other.
        answering = {host_of(start_page.asked) for start_page in tried if start_page.result.answered}
        tried = [
            start_page
            for start_page in tried
            if start_page.result.answered
            or start_page.result.reason not in _SCHEME_NOT_SERVED
            or host_of(start_page.asked) not in answering
        ]
        return min(_without_default_hosts(tried), key=lambda start_page: _PRECEDENCE.index(start_page.result.reason))

    def _should_try(self, url: str, earlier: StartPage) -> bool:
        result, same_host = earlier.result, host_of(url) == host_of(earlier.asked)
        if result.url == url or result.unchanged:
            return False
        if same_host and _may_be_default_host(earlier):
            return True
        if result.reason in _FINAL or (result.answered and not is_within(host_of(result.url), self._domain)):
            return False
        if result.reason.status is Status.PARKED and result.reason not in _SERVER_DEFAULTS:
            if same_host or host_of(result.url) == host_of(url):
                return False
            elsewhere = set(self._resolution.apex) != set(self._resolution.www)
            return elsewhere or (result.reason in _STALE_PLACEHOLDERS and url[:5] == earlier.asked[:5])
        return True

    def _off_site_reason(self, url: str) -> Reason | None:
        if self._rules.platforms.covers(url, f"http://{self._domain}/"):
            return Reason.PLATFORM
        own_home = is_within(host_of(url), self._domain) and self._rules.parking.by_target(f"http://{self._domain}/")
        return None if own_home else self._rules.parking.by_target(url)

    async def _resolve_one(self, url: str) -> StartPage:
        result = await self._follower.follow(url, self._off_site_reason, True, self._on_redirect)
        passed: list[Page] = []
        for step in range(MAX_ENTRANCES + 1):
            if result.page and result.page.frames and result.reason is Reason.READ:
                result = await self._open_frames(result, passed)
            entrance = self._entrance(result) if not self._deep and step < MAX_ENTRANCES else None
            if entrance is None or any(page.url == entrance for page in passed):
                break
            inner = await self._follower.follow(entrance, self._off_site_reason)
            assert result.page
            if inner.reason.is_transient or (inner.reason in _FINAL[1:] and result.reason is not Reason.READ):
                return StartPage(url, inner)
            if not _leads_further(result, inner):
                break
            passed.append(result.page)
            result = inner
        others = tuple(page for page in passed if page.url != result.url)
        return StartPage(url, self._with_hosting_signals(result), others, self._follower.certificates.get(url))

    def _with_hosting_signals(self, result: FetchResult) -> FetchResult:
        page, resolution = result.page, self._resolution
        undecided = result.reason in (Reason.READ, Reason.BLANK, Reason.NEEDS_JAVASCRIPT)
        if not (page and undecided and is_within(host_of(result.url), self._domain)):
            return result
        reason = self._rules.parking.by_hosting(page, resolution.name_servers, resolution.addresses)
        return replace(result, reason=reason or result.reason)

    async def _open_frames(self, frameset: FetchResult, passed: list[Page]) -> FetchResult:
        """Read the frames, and return the one with the most words as the page."""
        assert frameset.page
        urls, results = list(frameset.page.frames), list[FetchResult]()
        for url in urls:  # It grows, where frames hold frames.
            if len(results) == MAX_FRAMES:
                break
            result = (
                FetchResult(url, reason)
                if (reason := self._off_site_reason(url))
                else await self._follower.follow(url, self._off_site_reason)
            )
            if result.unchanged:
                return result
            results.append(result)
            urls += [inner for inner in (result.page.frames if result.page else ()) if inner not in urls]
        read = [result for result in (frameset, *results) if result.page]
        best = max(read, key=lambda result: (result.page.words, not result.page.frames) if result.page else (0, False))
        assert best.page
        failures = [result for result in results if result.page is None]
        if best.page.words < THIN_WORDS and failures and (best is frameset or best.reason is not Reason.READ):
            return min(failures, key=lambda result: _PRECEDENCE.index(result.reason))
        passed += [result.page for result in read if result.page and result is not best]
        if best.reason is Reason.BLANK and any(result.page and result.page.links for result in read):
            best = replace(best, reason=Reason.READ)  # A picture beside a menu.
        assert best.page
        return replace(best, page=structs.replace(best.page, title=best.page.title or frameset.page.title))

    def _entrance(self, result: FetchResult) -> str | None:
        """The URL to go on to, if this is only a splash page or a choice of language."""
        page = result.page
        empty = result.reason in (Reason.BLANK, Reason.PLACEHOLDER, Reason.NEEDS_JAVASCRIPT)
        if page is None or page.words >= THIN_WORDS or not (empty or result.reason is Reason.READ):
            return None
        scope = Scope(self._domain, page.url)
        by_kind: dict[PageKind | None, dict[str, None]] = {}
        versions = [Link(url, code) for code, url in page.alternates.items()] if empty and not page.links else []
        for link in (*page.links, *versions):
            if scope.contains(link.url) and not is_file(link.url) and link.url != page.url:
                by_kind.setdefault(self._link_kind(link), {})[link.url] = None
        entrances = [url for kind in (PageKind.FIRST_LANGUAGE, PageKind.ENTRANCE) for url in by_kind.get(kind, ())]
        languages, others = list(by_kind.get(PageKind.LANGUAGE, ())), list(by_kind.get(None, ()))
        if others:
            only_link = len(others) == 1 and not languages and page.words <= BARE_WORDS
            return (
                (entrances or others)[0]
                if only_link or result.reason is Reason.BLANK or (entrances and empty)
                else None
            )
        # A short page with one link to its translation is still the home page.
        return next(iter(entrances or (languages if empty or len(languages) > 1 else ())), None)

    def _link_kind(self, link: Link) -> PageKind | None:
        words = self._rules.words_in(self._rules.country_of(self._domain))
        kinds = words.kinds(target_of(link.url), link.anchor)
        kinds.add(words.kind_of_text(host_of(link.url).partition(".")[0]) if target_of(link.url) == "/" else None)
        if PageKind.SKIP in kinds or PageKind.CONTACT in kinds or not may_follow(link, words):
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


def _may_be_default_host(start_page: StartPage) -> bool:
    """Whether HTTPS may have reached a shared server's default virtual host, which shows another customer's site."""
    result = start_page.result
    answered = result.reason in (Reason.READ, Reason.NEEDS_JAVASCRIPT) or result.reason.status is Status.PARKED
    return answered and start_page.asked.startswith("https:") and start_page.first_certificate in DOUBTFUL_CERTIFICATES


def _without_default_hosts(tried: list[StartPage]) -> list[StartPage]:
    """Drop each HTTPS answer that has a doubtful certificate, where HTTP on the same host shows something else."""

    def is_overruled(secure: StartPage, plain: StartPage) -> bool:
        if not plain.asked.startswith("http:") or host_of(plain.asked) != host_of(secure.asked):
            return False
        if secure.result.page and plain.result.page and secure.result.page.digest == plain.result.page.digest:
            return False
        reason = plain.result.reason
        answered = reason in (*_FINAL, Reason.SERVER_ERROR) or reason.status is Status.PARKED
        return reason is Reason.READ or (answered and secure.first_certificate == "wrong-name")

    return [one for one in tried if not (_may_be_default_host(one) and any(is_overruled(one, x) for x in tried))]

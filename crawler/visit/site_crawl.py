"""Read a site's other pages, once its home page is found."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from crawler.core.site import Page, Zone
from crawler.core.status import Reason
from crawler.core.urls import host_of, is_file, origin_of, url_key
from crawler.core.web import Frontier, SiteContext, SitemapFrontier
from crawler.visit.frontier import MenuFrontier, Scope
from crawler.visit.pagewords import PageKind
from crawler.visit.redirects import RedirectFollower
from crawler.visit.rules import VisitRules
from crawler.visit.sitemaps import read_sitemaps
from crawler.visit.traps import is_trap, may_follow

FEW_LINKS = 4  # A home page with fewer internal ones has its sitemap.xml read.
LITTLE_TEXT = 60  # Words. A whole site with fewer has its outside links read.
MAX_OUTSIDE_PAGES = 2
MAX_CONTEXT_LINKS = 100
REFUSALS_A_PAGE = 20  # Links that may turn out to be closed to us, for each page of the visit.
MAX_FAILURES = 2  # In a row, of a server in trouble. A deep visit bears five times as many.
FEW_REFUSALS = 3  # One closed page is a private area. This many, or as many as were read, are a block.
_NO_PAGE = (Reason.ERROR_PAGE, Reason.BOT_WALL, Reason.DEFAULT_PAGE, Reason.SUSPENDED, Reason.DIRECTORY_LISTING)
_FREE = (Reason.ROBOTS, Reason.OPTED_OUT, Reason.OUTSIDE_NETWORKS, Reason.NOT_ARCHIVED)  # These cost no request.
_FAILURES = (Reason.TIMEOUT, Reason.RATE_LIMITED, Reason.BLOCKED, Reason.BOT_WALL, Reason.UNREADABLE)
_REFUSALS = (Reason.ERROR_PAGE, Reason.BOT_WALL, Reason.SUSPENDED, Reason.UNREADABLE)


class SiteCrawl:
    """Reads the pages that a frontier chooses into `pages`, until the budget is spent or the server keeps failing."""

    def __init__(
        self,
        scope: Scope,
        follower: RedirectFollower,
        rules: VisitRules,
        frontier: Frontier | None,
        max_pages: int,
        deep: bool,
    ) -> None:
        self._scope, self._follower, self._rules = scope, follower, rules
        self._max_pages, self._deep = max_pages, deep
        self._menu = MenuFrontier(scope, rules.words, max_pages, deep)
        self._frontier = frontier or self._menu
        self._urls: set[str] = set()
        self._followable: dict[str, bool] = {}  # By URL. It is kept only for a frontier that is not our own.
        self._by_digest: dict[str, str] = {}
        self._misses_left = 2 * max_pages + 20 if deep else max_pages
        self._refusals_left = REFUSALS_A_PAGE * max_pages
        self._failures = 0
        self._interrupted = False
        self._refused = 0
        self._copies: Counter[str] = Counter()  # How often each inner page's text came again under another URL.
        self.pages: list[Page] = []
        self.redirects: dict[str, str] = {}
        self.sitemap_urls: list[str] = []

    @property
    def is_cut_short(self) -> bool:
        """Whether pages are missing that a visit at another time might read."""
        if len(self.pages) >= self._max_pages:
            return False
        notices = max(self._copies.values(), default=0)
        blocked = self._refused >= min(FEW_REFUSALS, max(2, len(self.pages)))
        return self._interrupted or blocked or (notices >= FEW_REFUSALS and notices > len(self.pages))

    async def run(self, first: Sequence[Page], declared_sitemaps: Sequence[str]) -> None:
        origin = origin_of(first[0].url)
        outside = [link.url for link in first[0].links if not link.url.startswith(origin)]
        self._follower.context = SiteContext(first[0].facts, frozenset(outside[:MAX_CONTEXT_LINKS]))
        for page in first[: self._max_pages]:
            self._keep(page)
        if self._pages_left() and (self._deep or self._has_few_links()):
            outages = self._follower.outages
            await self._read_menu_scripts(first[0])
            limits = (50, 50_000) if self._deep else (4, 500)
            self.sitemap_urls = await read_sitemaps(
                self._follower, self._scope, first[0].url, declared_sitemaps, *limits
            )
            self._interrupted = self._follower.outages > outages
            if isinstance(self._frontier, SitemapFrontier):
                self._frontier.offer(self.sitemap_urls)
        while self._pages_left() > self._wants_contact() and (url := self._frontier.next_url()):
            if url not in self._urls and self._followable.get(url, True) and not is_trap(url, self._rules.words):
                await self._read(url)
        if self._pages_left() and self._wants_contact() and self._menu.contact:
            await self._read(self._menu.contact, boilerplate=True)
        if not self._deep and sum(page.words for page in self.pages if not page.boilerplate) < LITTLE_TEXT:
            await self._read_outside()

    async def _read_menu_scripts(self, home: Page) -> None:
        if self._frontier is self._menu:
            for url in [link.url for link in home.links if link.rel == "script" and self._scope.contains(link.url)]:
                self._menu.add_links(await self._follower.links_in_script(url, home.url))

    def _has_few_links(self) -> bool:
        keys = {url_key(page.url) for page in self.pages}
        enough = len(keys) + FEW_LINKS
        for url in dict.fromkeys(link.url for page in self.pages for link in page.links if "nofollow" not in link.rel):
            if self._scope.is_internal(url) and not is_file(url):
                keys.add(url_key(url))
                if len(keys) == enough:
                    return False
        return True

    def _pages_left(self) -> int:
        if min(self._misses_left, self._refusals_left, self._follower.requests_left) <= 0:
            return 0
        if self._failures >= MAX_FAILURES * (5 if self._deep else 1):
            return 0
        return max(0, self._max_pages - max(len(self.pages), self._follower.pages_read))

    def _wants_contact(self) -> bool:
        if self._deep or self._menu.contact is None:
            return False
        return not any(page.facts.vat_number or page.facts.postcode for page in self.pages)

    def _stay_inside(self, url: str) -> Reason | None:
        return None if self._scope.contains(url) and not is_file(url) else Reason.BAD_REDIRECT

    def _off_site_reason(self, url: str) -> Reason | None:
        if self._rules.platforms.covers(url, self.pages[0].url):
            return Reason.PLATFORM
        return self._rules.parking.by_target(url)

    async def _read_outside(self) -> None:
        by_host: dict[str, str] = {}
        for link in self._menu.outside:
            credit = link.zone in (Zone.FOOTER, Zone.NOTICE)
            unwanted = credit or self._is_boilerplate(link.url, link.anchor) or self._off_site_reason(link.url)
            if not unwanted and may_follow(link, self._rules.words):
                by_host.setdefault(host_of(link.url), link.url)
        for url in list(by_host.values())[:MAX_OUTSIDE_PAGES]:
            if self._pages_left():
                result = await self._follower.follow(url, self._off_site_reason)
                if result.page and result.reason is Reason.READ and result.page.digest not in self._by_digest:
                    self._by_digest[result.page.digest] = result.url
                    self.pages.append(replace(result.page, outside=True))

    async def _read(self, url: str, boilerplate: bool = False) -> None:
        result = await self._follower.follow(self._scope.on_own_origin(url), self._stay_inside)
        if result.reason is Reason.NOT_ARCHIVED and self._scope.on_own_origin(url) != url:
            self._follower.requests_left += 1
            result = await self._follower.follow(url, self._stay_inside)
        if result.reason in (Reason.RETRY_AFTER, Reason.CRAWL_DELAY):
            self._misses_left = 0
        self._interrupted |= result.reason.is_transient or result.reason in (Reason.RETRY_AFTER, Reason.BLOCKED)
        self._refused += result.reason in _REFUSALS
        if result.page is None or (result.reason in _NO_PAGE and not self._deep):
            if result.reason in _FREE:
                self._follower.requests_left += 1
                self._refusals_left -= 1
            else:
                self._misses_left -= 1
                self._failures += result.reason in _FAILURES
            return
        self._failures = 0
        original = result.url if result.url in self._urls else None
        if not self._deep and not result.page.frames:  # A deep visit learns a site's URL rules from its duplicates.
            original = original or self._by_digest.get(result.page.digest)
            if original and result.url not in self._urls and result.page.digest != self.pages[0].digest:
                self._copies[result.page.digest] += 1
        if url != (original or result.url):
            self.redirects[url] = original or result.url
        if original is None:
            boilerplate = boilerplate or self._is_boilerplate(result.url)
            self._keep(replace(result.page, boilerplate=True) if boilerplate else result.page)

    def _is_boilerplate(self, url: str, anchor: str = "") -> bool:
        kinds = self._rules.words.kinds(self._scope.relative_target(url)[0], anchor)
        return PageKind.SKIP in kinds or PageKind.CONTACT in kinds

    def _keep(self, page: Page) -> None:
        self.pages.append(page)
        self._urls.add(page.url)
        self._by_digest.setdefault(page.digest, page.url)
        for link in page.links if self._frontier is not self._menu else ():
            if not self._followable.get(link.url):
                self._followable[link.url] = may_follow(link, self._rules.words)
        self._frontier.add(page)
        if self._frontier is self._menu and not self._menu.needs_links:
            self._follower.context = replace(self._follower.context, needs_links=False)

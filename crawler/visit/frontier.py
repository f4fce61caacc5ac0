"""The default frontier: it orders a site's links by how likely they are to say what the business does."""

from collections import Counter
from collections.abc import Iterable
from heapq import heappop, heappush

from crawler.core.site import Link, Page, Zone
from crawler.core.urls import UrlKey, bare_host, host_of, is_file, is_within, origin_of, target_of, url_key
from crawler.visit.pagewords import PageKind, PageWords
from crawler.visit.traps import is_trap

MAX_LINKS_A_PAGE = 400  # New ones queued, in a ten-page visit.
_ZONE_PRIORITY = {Zone.NAV: 3.0, Zone.HEADER: 3.0, Zone.MAIN: 2.0, Zone.ASIDE: 1.0}
_SUB_DOMAIN = -100.0
_SAME_SECTION = -2.0  # For each page already taken from it.


class Scope:
    """Which URLs belong to one site: those of its domain, or of the host that it redirects to."""

    def __init__(self, domain: str, home_url: str) -> None:
        self._origin = f"{origin_of(home_url)}/"
        self._host = bare_host(home_url)
        self._root = domain if is_within(self._host, domain) else self._host
        self._folder = target_of(home_url).partition("?")[0].rpartition("/")[0] + "/"

    def contains(self, url: str) -> bool:
        return is_within(host_of(url), self._root)

    def is_internal(self, url: str) -> bool:
        return url.startswith(self._origin) or bare_host(url) in (self._host, self._root)

    def on_own_origin(self, url: str) -> str:
        """The URL under the scheme and spelling that the site answered at. Its own links often keep older ones."""
        if url.startswith(self._origin):
            return url
        ours, theirs = (text.split("/", 3)[2].removeprefix("www.") for text in (self._origin, url))
        return self._origin[:-1] + target_of(url) if ours == theirs else url

    def relative_target(self, url: str) -> tuple[str, bool]:
        """The path and query past the home page's folder, and whether the URL is in that folder at all."""
        target = target_of(url)
        inside = target.startswith(self._folder)
        return target[len(self._folder) if inside else 1 :], inside


class MenuFrontier:
    """A priority queue of links, spread across the menu's sections. Internal links come before sub-domains.

    The contact page and outside links are not queued: they are kept in `contact` and `outside`.
    """

    def __init__(self, scope: Scope, words: PageWords, max_pages: int, deep: bool = False) -> None:
        self._scope, self._words, self._deep = scope, words, deep
        self._enough = 3 * max_pages
        self._seen: set[str] = set()
        self._taken: set[UrlKey] = set()
        self._queue: list[tuple[float, int, str, str, int]] = []
        self._promising = 0
        self._sections: Counter[str] = Counter()
        self._language: str | None = None
        self._translations: set[str] = set()
        self._pages = 0
        self.contact: str | None = None
        self.outside: list[Link] = []

    @property
    def needs_links(self) -> bool:
        return self._promising < self._enough or self._deep

    def add(self, page: Page) -> None:
        self._language = self._language or page.language
        self._pages += 1
        for url in filter(None, (page.url, page.canonical)):
            self._taken.add(url_key(url))
        self._translations.update(url for code, url in page.alternates.items() if code[:2] != self._language)
        if self._pages == 1 or self.needs_links:
            frames = [Link(url, zone=Zone.NAV) for url in page.frames]
            self._enqueue(
                [*frames, *(link for link in page.links if link.url not in self._seen)],
                page.links,
                0.0 if self._pages == 1 else -1.5,
            )

    def add_links(self, links: tuple[Link, ...]) -> None:
        self._enqueue(links, (), 0.0)

    def offer(self, urls: Iterable[str]) -> None:
        self._enqueue(map(Link, urls), (), -1.0)

    def next_url(self) -> str | None:
        while self._queue:
            cost, order, url, section, taken = heappop(self._queue)
            if (key := url_key(url)) in self._taken:
                continue
            if (more := min(self._sections[section], 10) - taken) > 0:
                heappush(self._queue, (cost - _SAME_SECTION * more, order, url, section, taken + more))
                continue
            self._sections[section] += 1
            self._taken.add(key)
            return url
        return None

    def _enqueue(self, links: Iterable[Link], menu: tuple[Link, ...], start: float) -> None:
        room = MAX_LINKS_A_PAGE
        for link in links:
            if (url := link.url) in self._seen or "nofollow" in link.rel:
                continue
            self._seen.add(url)
            # A calendar's links must not use up the room. The site crawl checks the other URLs as they are taken.
            if is_file(url) or ("?" in url and is_trap(url, self._words)):
                continue
            if (room := room - 1) < 0 and not self._deep:
                return
            internal = self._scope.is_internal(url)
            if not (internal or self._scope.contains(url)):
                self.outside.append(link)
                continue
            target, inside = self._scope.relative_target(url)
            kinds = self._words.kinds(target, link.anchor)
            if PageKind.ACTION in kinds:
                continue
            if not internal:
                kinds.add(self._words.kind_of_text(host_of(url).partition(".")[0]))
            if not self._deep and (PageKind.SKIP in kinds or PageKind.CONTACT in kinds):
                if PageKind.SKIP not in kinds and internal:
                    self.contact = self.contact or url
                continue
            priority = (
                start + self._priority(link, target, kinds) + (0 if inside else -4) + (0 if internal else _SUB_DOMAIN)
            )
            self._promising += priority > 0
            while 0 <= link.under < len(menu) and menu[link.under].under < link.under:
                link = menu[link.under]
            section = target if link.url == url else self._scope.relative_target(link.url)[0] or target
            heappush(self._queue, (-priority, len(self._seen), url, _section(section), 0))

    def _priority(self, link: Link, target: str, kinds: set[PageKind | None]) -> float:
        priority = _ZONE_PRIORITY.get(link.zone, 0.5) - 0.5 * target.rstrip("/").count("/") - ("?" in target)
        if link.url in self._translations or PageKind.LANGUAGE in kinds:
            priority -= 8
        if PageKind.ENTRANCE in kinds:  # Another way to the home page, most often.
            priority -= 3
        if PageKind.MINOR in kinds:
            return priority - 4
        return priority + 3 * (PageKind.TELLING in kinds)


def _section(target: str) -> str:
    folders = target.split("/", 2)
    return folders[1] if len(folders) > 1 and len(folders[0]) == 2 else folders[0]  # Past a language's folder.

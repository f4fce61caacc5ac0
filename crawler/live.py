"""The crawler of the live web. One process has one, and all its visits share it."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

from msgspec.structs import replace

from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings
from crawler.core.site import Site, Validators
from crawler.core.status import Reason
from crawler.core.urls import host_of, port_of, resolve
from crawler.core.web import Frontier, Reader, Request, Response
from crawler.dns import DnsFacts, Resolution, Resolver
from crawler.downloader import BlockLifted, DownloadContext, Downloader, NameService
from crawler.http.client import MemoryLimit
from crawler.http.codings import ACCEPTED
from crawler.http.signing import RequestSigner
from crawler.politeness.networks import dialling_rule
from crawler.politeness.optout import OptOut
from crawler.politeness.requestlog import RequestLog
from crawler.politeness.robots import PRODUCT
from crawler.politeness.robots_middleware import RobotsMiddleware, SharedRobots
from crawler.politeness.slots import Throttle
from crawler.politeness.throttle import AddressThrottle
from crawler.visit import VisitRules, visit
from crawler.visit.redirects import OnRedirect

if TYPE_CHECKING:
    from crawler.render import Browser

_NO_CONNECTION = (Reason.REFUSED, Reason.BLOCKED, Reason.TIMEOUT, Reason.CONNECTION_FAILED)


def user_agent(contact: str | None) -> str:
    page = f"; +{quote(contact, safe='%/:?#@&=+,;~')}" if contact else ""
    return f"Mozilla/5.0 (compatible; {PRODUCT}/{version('tld-census')}{page})"


def _home_urls(domain: str, resolution: Resolution) -> list[str]:
    hosts = ((domain, resolution.apex), (f"www.{domain}", resolution.www))
    known = [host for host, addresses in hosts if addresses or resolution.doubt]
    return [f"{scheme}://{host}/" for host in known for scheme in ("https", "http")]


class LiveCrawler:
    """Visits domains on the live web. It is an async context manager."""

    def __init__(
        self,
        settings: CrawlSettings,
        read: Reader,
        *,
        throttle: Throttle | None = None,
        lookups: NameService | None = None,
        memory: MemoryLimit | None = None,
        on_response: Callable[[Request, Response], None] | None = None,
    ) -> None:
        """A crawler that is one of several is given their shared `throttle`, and `lookups` for the hosts it meets."""
        self.settings = settings
        self.counters: Counter[str] = Counter()
        self._read, self._on_response = read, on_response
        self._throttle, self._lookups = throttle or AddressThrottle(settings), lookups
        self._memory = memory or MemoryLimit()
        self._rules = VisitRules(settings.dictionaries, settings.country)
        self.opt_out = OptOut(settings.opt_out)
        self._robots = SharedRobots()
        self._browser: Browser | None = None
        self._signer = RequestSigner.from_settings(settings)

    async def __aenter__(self) -> Self:
        settings, may_dial = self.settings, dialling_rule(self.settings.networks)
        headers = {
            "User-Agent": user_agent(settings.contact),
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Encoding": ACCEPTED,
        }
        self.resolver = Resolver(settings, may_dial, self.counters)
        self._context = DownloadContext(
            settings=settings,
            headers=headers,
            log=RequestLog(settings.request_log) if settings.request_log else None,
            resolver=self._lookups or self.resolver,
            throttle=self._throttle,
            memory=self._memory,
            may_dial=may_dial,
            opt_out=self.opt_out,
            on_response=self._on_response,
            counters=self.counters,
            sign=self._signer.headers if self._signer else None,
        )
        if settings.render:
            from crawler.render import Browser

            self._browser = Browser(headers["User-Agent"], settings.timeout)
            try:
                await self._browser.start()
            except BaseException:
                await self.__aexit__()
                raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.resolver.close()
        if self._context.log:
            self._context.log.close()
        if self._browser:
            await self._browser.close()

    async def resolve(self, domain: str) -> Resolution:
        if self.opt_out.has_host(domain):
            return Resolution(reason=Reason.OPTED_OUT)
        return await self.resolver.resolve(domain)

    async def dns_facts(self, domain: str, resolution: Resolution) -> DnsFacts:
        return await self.resolver.facts(domain, resolution)

    async def visit(
        self,
        domain: str,
        *,
        resolution: Resolution | None = None,
        start_url: str | None = None,
        frontier: Frontier | None = None,
        max_pages: int = 10,
        previous: Validators | None = None,
        deep: bool = False,
        home_only: bool = False,
        on_crawl_delay: Callable[[str], Awaitable[None]] | None = None,
        on_redirect: OnRedirect | None = None,
        robots_overdue: Collection[str] = (),
    ) -> Site:
        """Nothing that a site does makes this raise. `start_url` is tried in place of the domain's home URLs.

        `on_crawl_delay` hears of the first host whose Crawl-delay the visit obeys, and `on_redirect` of where the home
        URLs lead. The visit waits for both.
        `robots_overdue` are the origins whose robots.txt has answered 5xx for so long that it counts as absent.
        """
        start = start_url and resolve(start_url, start_url)
        if start_url and not start:
            raise InputError(f"{start_url!r} is not a web address")
        literal = ":" in domain or domain.replace(".", "").isdecimal()
        resolution = resolution or (Resolution() if literal else await self.resolve(domain))
        if resolution.reason and (not start or host_of(start) in (domain, f"www.{domain}")):
            return self._counted(Site(domain, resolution.reason), resolution)
        country = self._rules.country_of(domain)
        downloader = Downloader(self._context, domain, country, max_pages, port_of(start) if start else None)
        render = partial(self._browser.render, deep=deep, locale=country.locale) if self._browser else None

        async def attempt(resolution: Resolution) -> Site:
            if not literal:
                downloader.know(resolution)
            while True:
                with suppress(BlockLifted):
                    return await read_site(resolution)

        async def read_site(resolution: Resolution) -> Site:
            web = RobotsMiddleware(
                domain, downloader, self._rules.platforms, self._robots, on_crawl_delay, robots_overdue
            )
            site = await visit(
                domain,
                web,
                self._read,
                self._rules,
                start_urls=[start] if start else _home_urls(domain, resolution),
                resolution=resolution,
                frontier=frontier,
                max_pages=max_pages,
                previous=previous,
                deep=deep,
                home_only=home_only,
                on_redirect=on_redirect,
                sitemaps=web.sitemaps,
                render=partial(render, web=web, kept={}) if render else None,
            )
            return replace(site, robots_answers=web.answers)

        try:
            site = await attempt(resolution)
            unreached = site.reason in _NO_CONNECTION and not downloader.answered and not literal
            if unreached and (other := await self._ipv6(domain, resolution)):
                second = await attempt(replace(resolution, apex=other[0], www=other[1]))
                if downloader.answered or site.reason is Reason.REFUSED:
                    resolution = replace(resolution, apex=other[0] + resolution.apex, www=other[1] + resolution.www)
                    site = second
        finally:
            downloader.close()
        return self._counted(site, resolution)

    async def _ipv6(self, domain: str, tried: Resolution) -> list[tuple[str, ...]] | None:
        """The IPv6 addresses of the name and of `www.`, for a site that no IPv4 address would serve."""
        if any(":" in address for address in tried.addresses):
            return None
        answers = [await self._context.resolver.query(host, "AAAA") for host in (domain, f"www.{domain}")]
        found = [() if isinstance(answer, Reason) else answer for answer in answers]
        return found if any(found) else None

    def _counted(self, site: Site, resolution: Resolution) -> Site:
        self.counters[f"visit_{'unchanged' if site.unchanged else site.reason}"] += 1
        return replace(site, addresses=resolution.addresses, name_servers=resolution.name_servers)

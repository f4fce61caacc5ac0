"""Visit one domain over any `Web`, live or archived, and return its `Site`."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from crawler.core.names import registered_domain
from crawler.core.site import Site, Validators
from crawler.core.status import Reason, Status
from crawler.core.urls import host_of, is_within
from crawler.core.web import Frontier, Reader, Web
from crawler.dns import Resolution
from crawler.facts.flags import site_flags
from crawler.facts.merge import merge_facts
from crawler.visit.frontier import Scope
from crawler.visit.redirects import FetchResult, OnRedirect, RedirectFollower, Render
from crawler.visit.rules import VisitRules
from crawler.visit.site_crawl import SiteCrawl
from crawler.visit.start_page import StartPageResolver

__all__ = ["VisitRules", "other_domain", "visit"]


async def visit(
    domain: str,
    web: Web,
    read: Reader,
    rules: VisitRules,
    *,
    start_urls: Sequence[str],
    resolution: Resolution | None = None,
    frontier: Frontier | None = None,
    max_pages: int = 10,
    previous: Validators | None = None,
    deep: bool = False,
    sitemaps: Callable[[str], Sequence[str]] | None = None,
    render: Render | None = None,
    on_redirect: OnRedirect | None = None,
    home_only: bool = False,
) -> Site:
    """Try `start_urls` in order until one is the site, and then read up to `max_pages` of it.

    `sitemaps` gives those that robots.txt names for a URL's origin. A `deep` visit maps the whole site: it keeps
    splash, legal and duplicate pages, always reads sitemap.xml, and renders every page if it has a browser.
    A `home_only` visit stops at the start page, and its site is partial.
    """
    if not start_urls:
        return Site(domain, Reason.NOT_ARCHIVED)
    country = rules.country_of(domain).code  # A name keeps its country when it forwards to another ending.
    if previous and previous.signals != rules.signals:  # They read the HTML, which is not stored and a 304 would hide.
        previous = replace(previous, etag=None, last_modified=None)
    follower = RedirectFollower(web, read, country, max_pages, previous, render, deep)
    resolver = StartPageResolver(domain, follower, rules, resolution or Resolution(), deep, on_redirect)
    start_page = await resolver.resolve(start_urls)
    result, reason = start_page.result, start_page.result.reason
    unchanged = _is_unchanged(result, previous)
    site_crawl = SiteCrawl(Scope(domain, result.url), follower, rules, frontier, max_pages, deep)
    follower.previous = None
    if result.page and not unchanged:
        if reason is Reason.READ and home_only:
            site_crawl.pages += [result.page, *start_page.passed]
        elif reason is Reason.READ or (deep and result.page.links):
            await site_crawl.run([result.page, *start_page.passed], sitemaps(result.url) if sitemaps else ())
            if any(page.not_a_site is None for page in site_crawl.pages[1:]):
                reason = Reason.READ
        else:
            site_crawl.pages.append(result.page)
    validators = result.validators if reason is Reason.READ else None
    moved = result.answered and result.url != start_page.asked
    return Site(
        domain,
        reason,
        pages=tuple(site_crawl.pages),
        final_url=result.url if result.page or unchanged or reason.status is Status.PARKED else None,
        redirects_to=other_domain(result.url, domain) if moved else None,
        certificate=result.certificate or next(filter(None, map(follower.certificates.get, start_urls)), None),
        facts=merge_facts([page for page in site_crawl.pages if not page.outside]),
        flag_evidence=site_flags(site_crawl.pages),
        sitemap_urls=tuple(site_crawl.sitemap_urls),
        redirects={start_page.asked: result.url, **site_crawl.redirects}
        if moved and result.page
        else site_crawl.redirects,
        validators=replace(validators, signals=rules.signals) if validators else None,
        partial=reason is Reason.READ and not unchanged and (home_only or site_crawl.is_cut_short),
        unchanged=unchanged,
    )


def _is_unchanged(result: FetchResult, previous: Validators | None) -> bool:
    if result.unchanged or previous is None or result.validators is None or result.reason is not Reason.READ:
        return result.unchanged
    return (result.validators.url, result.validators.digest) == (previous.url, previous.digest)


def other_domain(url: str, domain: str) -> str | None:
    """The registered domain of a URL, unless that is the given domain's own."""
    host = host_of(url)
    target = None if is_within(host, domain) else registered_domain(host)
    return None if target == registered_domain(domain) else target

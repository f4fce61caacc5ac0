"""One visit, over any `Web`: the live one, or an archive."""

from collections.abc import Callable, Sequence

from crawler.dns import Resolution
from crawler.names import registered_domain
from crawler.reading.facts import merge_facts
from crawler.site import Site, Validators
from crawler.status import Reason, Status
from crawler.urls import host_of, is_within
from crawler.walk.choosing import Scope
from crawler.walk.landing import Lander
from crawler.walk.rules import VisitRules
from crawler.walk.tour import Tour
from crawler.walk.trail import Render, Stop, Trail
from crawler.web import Chooser, Reader, Web

__all__ = ["VisitRules", "visit"]


async def visit(
    domain: str,
    web: Web,
    read: Reader,
    rules: VisitRules,
    *,
    start_urls: Sequence[str],
    resolution: Resolution | None = None,
    chooser: Chooser | None = None,
    max_pages: int = 10,
    previous: Validators | None = None,
    skip_nothing: bool = False,
    sitemaps: Callable[[str], Sequence[str]] | None = None,
    render: Render | None = None,
) -> Site:
    """Try `start_urls` in order until one is the site, and then read up to `max_pages` of it.

    `sitemaps` gives those that robots.txt names for a URL's origin.
    """
    if not start_urls:
        return Site(domain, Reason.NOT_ARCHIVED)
    trail = Trail(web, read, max_pages, previous, render, skip_nothing)
    landing = await Lander(domain, trail, rules, resolution or Resolution(), enter=not skip_nothing).land(start_urls)
    stop, reason = landing.stop, landing.stop.reason
    unchanged = _is_unchanged(stop, previous)
    tour = Tour(Scope(domain, stop.url), trail, rules, chooser, max_pages, skip_nothing)
    trail.previous = None
    if stop.page and not unchanged:
        if reason is Reason.READ or (skip_nothing and stop.page.links):
            await tour.run([stop.page, *landing.passed], sitemaps(stop.url) if sitemaps else ())
            if any(page.not_a_site is None for page in tour.pages[1:]):
                reason = Reason.READ
        else:
            tour.pages.append(stop.page)
    moved = stop.answered and stop.url != landing.asked
    return Site(
        domain,
        reason,
        pages=tuple(tour.pages),
        final_url=stop.url if stop.page or unchanged or reason.status is Status.PARKED else None,
        redirects_to=_other_domain(stop.url, domain) if moved else None,
        certificate=stop.certificate or next(filter(None, map(trail.certificates.get, start_urls)), None),
        facts=merge_facts([page for page in tour.pages if not page.outside]),
        sitemap_urls=tuple(tour.sitemap_urls),
        redirects={landing.asked: stop.url, **tour.redirects} if moved and stop.page else tour.redirects,
        validators=stop.validators if reason is Reason.READ else None,
        unchanged=unchanged,
    )


def _is_unchanged(stop: Stop, previous: Validators | None) -> bool:
    if stop.unchanged or previous is None or stop.validators is None or stop.reason is not Reason.READ:
        return stop.unchanged
    return (stop.validators.url, stop.validators.digest) == (previous.url, previous.digest)


def _other_domain(url: str, domain: str) -> str | None:
    host = host_of(url)
    target = None if is_within(host, domain) else registered_domain(host)
    return None if target == registered_domain(domain) else target

"""Make one visit for the scheduler: read the domain, and have the parser analyse what was read."""

import logging
from functools import partial

import msgspec
from msgspec.structs import replace

from crawler.core.errors import CensusError
from crawler.core.site import Site, Validators
from crawler.core.status import ANSWERED, Reason
from crawler.dns import Resolution
from crawler.visit import other_domain
from registry.core.packing import unpack_site, unpack_validators
from registry.engine.analysis import unchanged_record, unvisited_record
from registry.engine.fetching.client import SchedulerClient
from registry.engine.pipeline import Pipeline
from registry.engine.transport.messages import Assignment, SharedSite, VisitResult

log = logging.getLogger(__name__)

_resolutions = msgspec.msgpack.Decoder(Resolution)


class _AlreadyRead(Exception):
    """Ends a visit at a forward whose target another visit has read tonight."""

    def __init__(self, site: Site) -> None:
        self.site = site


async def make_visit(pipeline: Pipeline, scheduler: SchedulerClient, assignment: Assignment) -> VisitResult:
    job = assignment.job
    # The new model meets the old text first, so that history can tell its changes from the web's.
    reclassified = await pipeline.workers.reanalyse(job.domain, job.outdated_site) if job.outdated_site else None
    previous = None if job.outdated_site and not reclassified else unpack_validators(job.validators)
    try:
        site, forwards = await _read_site(pipeline, scheduler, assignment, previous)
        packed = unchanged_record(site, job.validators) if site.unchanged else await pipeline.workers.analyse(site)
    except CensusError:
        raise
    except Exception:
        # A fault of ours that one site brings out must not end the night. The night's verdict counts these.
        log.exception("%s was set aside after a fault in tld-census", job.domain)
        return VisitResult(unvisited_record(job, Reason.SET_ASIDE))
    return VisitResult(packed, site.unchanged, reclassified, site.robots_answers, forwards)


async def _read_site(
    pipeline: Pipeline, scheduler: SchedulerClient, assignment: Assignment, previous: Validators | None
) -> tuple[Site, tuple[str, ...]]:
    """The site, and the URLs on other domains that led to it."""
    job, redirects = assignment.job, list[tuple[str, str]]()
    resolution = _resolutions.decode(job.resolution) if job.resolution else Resolution()

    async def on_redirect(asked: str, url: str) -> None:
        if other_domain(url, job.domain):
            redirects.append((asked, url))
            shared = await scheduler.forward(job.domain, url)
            if shared and (site := _as_own(shared, job.domain, asked, previous)):
                raise _AlreadyRead(replace(site, addresses=resolution.addresses, name_servers=resolution.name_servers))

    try:
        site = await pipeline.crawler.visit(
            job.domain,
            resolution=resolution,
            previous=previous,
            home_only=assignment.home_only,
            on_crawl_delay=partial(scheduler.obey_crawl_delay, job.domain),
            on_redirect=on_redirect,
            robots_overdue=job.robots_overdue,
        )
    except _AlreadyRead as read:
        pipeline.crawler.counters["forwards_shared"] += 1
        return read.site, ()
    if not (site.redirects_to and site.status in ANSWERED):
        return site, ()
    return site, tuple(url for asked, url in redirects if site.unchanged or asked in site.redirects)


def _as_own(shared: SharedSite, domain: str, asked: str, previous: Validators | None) -> Site | None:
    """Another name's reading of a forward's target, as this domain's site. None if it cannot stand for that."""
    if shared.packed is None:
        site = Site(domain, Reason.READ, certificate=shared.certificate, validators=shared.validators, unchanged=True)
        return site if previous else None
    site = unpack_site(shared.packed)
    if not (site.final_url and (target := other_domain(site.final_url, domain))):
        return None
    inner = dict(list(site.redirects.items())[1:])  # The first is from the other name's home URL.
    return replace(
        site, domain=domain, redirects_to=target, redirects={asked: site.final_url, **inner}, robots_answers={}
    )

"""Do one job: visit the domain, and have the workers analyse what was read."""

import logging

import msgspec

from crawler.dns import Resolution
from crawler.status import Reason
from dictionaries.errors import CensusError
from registry.finding import unpack_validators
from registry.night.outcomes import Outcome, unchanged_finding, unvisited
from registry.night.work import Job
from registry.pipeline import Pipeline

log = logging.getLogger(__name__)

_resolutions = msgspec.msgpack.Decoder(Resolution)


async def do_job(pipeline: Pipeline, job: Job) -> Outcome:
    # The new model meets the old text first, so that history can tell its changes from the web's.
    reclassified = await pipeline.workers.reanalyse(job.domain, job.outdated_site) if job.outdated_site else None
    previous = None if job.outdated_site and not reclassified else unpack_validators(job.validators)
    resolution = _resolutions.decode(job.resolution) if job.resolution else None
    try:
        site = await pipeline.crawler.visit(job.domain, resolution=resolution, previous=previous)
        finding = unchanged_finding(job, site) if site.unchanged else await pipeline.workers.analyse(site)
    except CensusError:
        raise
    except Exception:
        # A fault of ours that one site brings out must not end the night. The night's verdict counts these.
        log.exception("%s was set aside after a fault in tld-census", job.domain)
        return unvisited(job, Reason.SET_ASIDE)
    return Outcome(job, finding, site.unchanged, reclassified)

"""From a Site to its record: the one path that nights, archives and `classify-domain` all take."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from crawler.core.site import Site
from crawler.core.status import Reason, Status
from crawler.dns import Resolution
from registry.core.job import Job
from registry.core.packing import PackedRecord, hosting_columns, pack, pack_validators
from registry.core.record import Record, same_named

if TYPE_CHECKING:
    from classify.classifier import SiteClassifier

MAX_TITLE_CHARACTERS = 300


def describe(site: Site) -> Record:
    """The record of what the visit itself saw. For a site that is not active, that is the whole record.

    An attribute of the Site or of its Facts becomes the record's field of the same name.
    """
    home = site.pages[0] if site.pages else None
    evidence = {one.flag.value: {"url": one.url, "found": list(one.found)} for one in site.flag_evidence or ()}
    searched = site.flag_evidence is not None
    derived: dict[str, Any] = {
        "status": site.status.value,
        "reason": site.reason.value,
        "title": home.title[:MAX_TITLE_CHARACTERS] or None if home else None,
        "language": home.language if home else None,
        "pages": tuple(page.url for page in site.pages),
        "shop": site.facts.shop if site.status is Status.ACTIVE else None,
        "login_form": site.facts.login_form if searched and home else None,
        "flags": tuple(evidence) if searched or not home else None,
        "flag_evidence": evidence or None,
    }
    return Record(**same_named(site) | same_named(site.facts) | derived)


def unchanged_record(site: Site, validators: str | None) -> PackedRecord:
    """For a site that is unchanged, the only columns that tonight's one request can tell."""
    return PackedRecord(
        {"domain": site.domain, **hosting_columns(site), "validators": pack_validators(site) or validators}
    )


def unvisited_record(job: Job, reason: Reason) -> PackedRecord:
    """The record of a try that read no page."""
    known = Resolution((job.address,) if job.address else ())
    resolution = msgspec.msgpack.decode(job.resolution, type=Resolution) if job.resolution else known
    return pack(
        describe(Site(job.domain, reason, addresses=resolution.addresses, name_servers=resolution.name_servers))
    )


def analyse(site: Site, classifier: "SiteClassifier") -> Record:
    """The site's whole record. An attribute of its Classification becomes the field of the same name."""
    # Only the workers pay for this import.
    from structure.summary import summarise

    record = describe(site)
    if site.status is not Status.ACTIVE:
        return record
    answer = classifier.classify(site)
    summary = summarise(site)
    derived: dict[str, Any] = {
        "site_kind": summary.pop("kind", None),
        "structure": summary,
        "version": classifier.version,
    }
    return replace(record, **same_named(answer) | derived)

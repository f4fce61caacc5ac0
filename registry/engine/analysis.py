"""From a Site to its record: the one path that nights, archives and `classify-domain` all take."""

from dataclasses import replace
from typing import TYPE_CHECKING

from crawler.core.site import Site
from crawler.core.status import Status
from registry.core.record import Record

if TYPE_CHECKING:
    from classify.classifier import SiteClassifier

MAX_TITLE_CHARACTERS = 300


def describe(site: Site) -> Record:
    """What the visit itself saw. For a site that is not active, that is the whole record."""
    home, facts = site.pages[0] if site.pages else None, site.facts
    return Record(
        domain=site.domain,
        status=site.status.value,
        reason=site.reason.value,
        final_url=site.final_url,
        title=home.title[:MAX_TITLE_CHARACTERS] or None if home else None,
        language=home.language if home else None,
        redirects_to=site.redirects_to,
        pages=tuple(page.url for page in site.pages),
        addresses=site.addresses,
        name_servers=site.name_servers,
        certificate=site.certificate,
        generator=facts.generator,
        cms=facts.cms,
        shop=facts.shop if site.status is Status.ACTIVE else None,
        postcode=facts.postcode,
        province=facts.province,
        region=facts.region,
        vat_number=facts.vat_number,
    )


def analyse(site: Site, classifier: "SiteClassifier") -> Record:
    # Only the workers pay for this import.
    from structure.summary import summarise

    record = describe(site)
    if site.status is not Status.ACTIVE:
        return record
    answer = classifier.classify(site)
    return replace(
        record,
        category=answer.category,
        secondary=answer.secondary,
        sector=answer.sector,
        confidence=answer.confidence,
        caveat=answer.caveat,
        agrifood_score=answer.agrifood_score,
        verdicts=answer.verdicts,
        agreement=answer.agreement,
        taxonomies=answer.taxonomies or None,
        structure=summarise(site),
        version=classifier.version,
    )

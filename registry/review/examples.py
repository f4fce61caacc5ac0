"""People's labels with the text that each was given on: some to train on, and the audit sample to score on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, and_, case, func, select

from crawler.core.site import Site
from registry.review.labels import IS_LATEST
from registry.store.packing import unpack_site
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.tables.records import labels, sites
from registry.store.tables.reports import audit_items
from registry.store.tables.review import label_log, settlements

_NO_CATEGORY = (PARKED_LABEL, CANNOT_TELL)


@dataclass(frozen=True)
class LabelledSite:
    domain: str
    category: str
    site: Site


def training_sites(connection: Connection) -> Iterator[LabelledSite]:
    """One for each labelled site, by name. A site with any name in any audit is left out.

    An outdated label is still true of the text that it keeps.
    """
    covered = label_log.alias()
    audited = select(covered.c.settlement).where(covered.c.domain.in_(select(audit_items.c.domain)))
    text = func.coalesce(settlements.c.packed, case((~labels.c.outdated, sites.c.packed)))
    query = (
        select(labels.c.domain, labels.c.label, text)
        .outerjoin_from(labels, label_log, and_(label_log.c.domain == labels.c.domain, IS_LATEST))
        .outerjoin(settlements, settlements.c.id == label_log.c.settlement)
        .outerjoin(sites, sites.c.domain == labels.c.domain)
        .where(
            labels.c.label.not_in(_NO_CATEGORY),
            func.coalesce(settlements.c.domain, labels.c.domain) == labels.c.domain,
            labels.c.domain.not_in(select(audit_items.c.domain)),
            func.coalesce(label_log.c.settlement, 0).not_in(audited),
        )
        .order_by(labels.c.domain)
    )
    return _with_text(connection, query)


def audit_sites(connection: Connection) -> Iterator[LabelledSite]:
    """The audited names whose latest audit answer is a category, by name. The sample is stratified, not simple."""
    answered = audit_items.alias()
    latest = select(func.max(answered.c.audit)).where(
        answered.c.domain == audit_items.c.domain, answered.c.answer.is_not(None)
    )
    kept = (
        select(settlements.c.packed)
        .join(label_log, label_log.c.settlement == settlements.c.id)
        .where(label_log.c.domain == audit_items.c.domain, label_log.c.source == "audit")
        .order_by(settlements.c.id.desc())
        .limit(1)
    )
    query = (
        select(audit_items.c.domain, audit_items.c.answer, func.coalesce(kept.scalar_subquery(), sites.c.packed))
        # Text that was stored after the answer may be another site's.
        .outerjoin(sites, and_(sites.c.domain == audit_items.c.domain, sites.c.stored_at <= audit_items.c.answered_at))
        .where(audit_items.c.audit == latest.scalar_subquery(), audit_items.c.answer.not_in(_NO_CATEGORY))
        .order_by(audit_items.c.domain)
    )
    return _with_text(connection, query)


def _with_text(connection: Connection, query: Select[Any, Any, Any]) -> Iterator[LabelledSite]:
    with connection.execute(query.execution_options(yield_per=100)) as rows:
        for domain, category, packed in rows:
            if packed:
                yield LabelledSite(domain, category, unpack_site(packed))

"""After a night: find the labelled sites that have become something else, and those that have new names."""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, and_, exists, or_, select, update

from crawler.core.site import Page, Site, Zone
from crawler.core.status import Status
from registry.review.aliases import SITE_COLUMNS, SiteRow, by_site
from registry.review.batches import requeue
from registry.review.decisions import overtake
from registry.review.labels import IS_LATEST, extend
from registry.review.locking import lock_reviews
from registry.store.aliases import MIRROR_WORDS
from registry.store.packing import unpack_site
from registry.store.records import CANNOT_TELL, PARKED_LABEL, read_site
from registry.store.tables.records import labels, records, sites
from registry.store.tables.review import items, label_log, settlements

SAME_SITE = 0.4  # The share of two texts' distinct words that both have.
_WORD = re.compile(r"[^\W\d_]{4,}")  # Shorter ones are mostly those that all sites share.


def recheck_labels(connection: Connection) -> int:
    """Mark as outdated the labels whose site has changed substantially, queue those sites, and count the labels."""
    lock_reviews(connection)
    record, logged = records.c, label_log.c
    was = (logged[name].label(f"was_{name}") for name in ("status", "digest", "title"))
    query = (
        select(*SITE_COLUMNS, record.title, record.seen_at, record.listed, *logged["settlement", "label"], *was)
        .join_from(label_log, records, record.domain == logged.domain)
        .where(IS_LATEST, ~logged.outdated, record.status.in_([Status.ACTIVE.value, Status.PARKED.value]))
        .where(or_(record.digest.is_distinct_from(logged.digest), record.status != logged.status))
    )
    changed = []
    for row in sorted(connection.execute(query), key=lambda row: (row.redirects_to is not None, row.domain)):
        this = update(label_log).where(logged.domain == row.domain, logged.settlement == row.settlement)
        if _has_changed(connection, row):
            changed.append(row)
            connection.execute(this.values(outdated=True))
            connection.execute(update(labels).where(labels.c.domain == row.domain).values(outdated=True))
        else:
            connection.execute(this.values(status=row.status, digest=row.digest, title=row.title))
            _keep_text_if_none(connection, row)
    if groups := by_site(row for row in changed if row.listed):
        requeue(connection, [group[0].domain for group in groups], at=max(row.seen_at or "" for row in changed))
    _label_new_aliases(connection)
    return len(changed)


def _label_new_aliases(connection: Connection) -> None:
    """A name that has begun to forward to a labelled site, or to mirror it, is that site."""
    own, alias, its_label = records.c, records.alias("alias").c, labels.alias("its_label").c
    unlabelled = (alias.status == Status.ACTIVE.value, ~exists().where(its_label.domain == alias.domain))
    relations = (
        alias.redirects_to == own.domain,
        alias.domain == own.redirects_to,
        and_(alias.digest == own.digest, own.words >= MIRROR_WORDS),
    )
    query = (
        select(*settlements.c["domain", "id"])
        .join(label_log, and_(label_log.c.settlement == settlements.c.id, label_log.c.domain == settlements.c.domain))
        .join(records, own.domain == settlements.c.domain)
        .where(IS_LATEST, ~label_log.c.outdated, own.status == Status.ACTIVE.value)
        .where(or_(*(exists().where(relation, *unlabelled) for relation in relations)))
        .order_by(settlements.c.id.desc())
    )
    for domain, settlement in connection.execute(query).all():
        for name in extend(connection, domain):
            overtake(connection, settlement, items.c.domain == name)


def _has_changed(connection: Connection, row: SiteRow) -> bool:
    if row.digest and row.digest == row.was_digest:
        return False  # Only our reading of the same page has changed.
    if row.was_status not in (Status.ACTIVE, Status.PARKED):
        # Nobody saw this page. A winery in last year's survey may now be for sale.
        if row.label != CANNOT_TELL and (row.label == PARKED_LABEL) != (row.status == Status.PARKED):
            return True
    elif row.was_status != row.status:
        return True
    kept = connection.scalar(select(settlements.c.packed).where(settlements.c.id == row.settlement))
    if kept and (site := read_site(connection, row.domain)):
        return likeness(unpack_site(kept), site) < SAME_SITE
    # With no text to compare, the title decides. A label given before the site was ever read is of this site.
    return bool(row.was_digest and row.was_title != row.title)


def _keep_text_if_none(connection: Connection, row: SiteRow) -> None:
    bare = and_(settlements.c.id == row.settlement, settlements.c.domain == row.domain, settlements.c.packed.is_(None))
    text = select(sites.c.packed).where(sites.c.domain == row.domain).scalar_subquery()
    connection.execute(update(settlements).where(bare).values(packed=text))


def likeness(before: Site, after: Site) -> float:
    """Of the home pages or of all pages, whichever is more: news change the one, and our choice of pages the other."""
    pairs = ((before.pages[:1], after.pages[:1]), (before.pages, after.pages))
    return max(_shared(_vocabulary(old), _vocabulary(new)) for old, new in pairs)


def _shared(old: set[str], new: set[str]) -> float:
    return len(old & new) / len(old | new) if old or new else 1.0


def _vocabulary(pages: Iterable[Page]) -> set[str]:
    texts: list[str] = []
    for page in pages:
        if not (page.boilerplate and texts):  # Privacy pages are alike everywhere.
            texts += [page.title, *(block.text for block in page.blocks if block.zone is not Zone.NOTICE)]
    return set(_WORD.findall(" ".join(texts).casefold()))

"""After a night, find the labelled sites that have become something else, and those that have new names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection

from crawler.core.site import Page, Site, Zone
from crawler.core.status import Status
from registry.review.batches import requeue
from registry.review.consistency import reconcile
from registry.review.labels import extend_label
from registry.review.locking import lock_reviews
from registry.store import labels
from registry.store.records import CANNOT_TELL, PARKED_LABEL, read_site
from registry.store.same_site import SiteRow, by_site

SAME_SITE = 0.4  # The share of two texts' distinct words that both have.
_WORD = re.compile(r"[^\W\d_]{4,}")  # Shorter ones are mostly those that all sites share.


def recheck_labels(connection: Connection) -> int:
    """Mark as outdated the labels whose site has changed substantially, queue those sites, and count the labels."""
    lock_reviews(connection)
    changed = defaultdict[str, list[SiteRow]](list)
    for row in labels.labels_to_recheck(connection):
        if _has_changed(connection, row):
            changed[row.taxonomy].append(row)
            labels.mark_outdated(connection, row)
        else:
            labels.mark_rechecked(connection, row)
    for taxonomy, rows in changed.items():
        names = [group[0].domain for group in by_site(row for row in rows if row.listed)]
        requeue(connection, taxonomy, names, at=max(row.seen_at or "" for row in rows))
    for label in labels.labels_with_new_aliases(connection):
        extend_label(connection, label)
    reconcile(connection)
    return sum(map(len, changed.values()))


def _has_changed(connection: Connection, row: SiteRow) -> bool:
    if row.digest and row.digest == row.was_digest:
        return False  # Only our reading of the same page has changed.
    if row.was_status not in (Status.ACTIVE, Status.PARKED):
        # Nobody saw this page. A winery in last year's survey may now be for sale.
        if row.label != CANNOT_TELL and (row.label == PARKED_LABEL) != (row.status == Status.PARKED):
            return True
    elif row.was_status != row.status:
        return True
    kept = labels.labelled_text(connection, row.domain, row.settlement)
    if kept and (site := read_site(connection, row.domain)):
        return likeness(kept, site) < SAME_SITE
    # With no text to compare, the title decides. A label given before the site was ever read is of this site.
    return bool(row.was_title != row.title if row.was_digest else row.suspended)


def likeness(before: Site, after: Site) -> float:
    """Of the home pages or of all pages, whichever is more: news change the one, and our choice of pages the other."""
    pairs = ((before.pages[:1], after.pages[:1]), (before.pages, after.pages))
    return max(shared_words(vocabulary(old), vocabulary(new)) for old, new in pairs)


def shared_words(old: set[str], new: set[str]) -> float:
    return len(old & new) / len(old | new) if old or new else 1.0


def vocabulary(pages: Iterable[Page]) -> set[str]:
    texts: list[str] = []
    for page in pages:
        if not (page.boilerplate and texts):  # Privacy pages are alike everywhere.
            texts += [page.title, *(block.text for block in page.blocks if block.zone is not Zone.NOTICE)]
    return set(_WORD.findall(" ".join(texts).casefold()))

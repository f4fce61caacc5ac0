"""Make batches of sites to label, from three queues: disagreements, an audit's sample, and sites that have changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.review.labels import MissingError
from registry.review.locking import reviewing
from registry.store import Store, batches
from registry.store.audits import list_audits
from registry.store.batches import Batch, BatchItem
from registry.store.labels import labelled_domains
from registry.store.same_site import SiteRow, by_site

DISAGREEMENTS, AUDIT, CHANGED = "disagreements", "audit", "changed"
MAX_SIZE = 5000
DOUBTFUL_TEXT = 0.25  # Lowers the priority of a site with little text, or in a language that the model cannot read.


@dataclass(frozen=True)
class BatchRequest:
    """What a batch is to hold. An audit's batch is in the audit's taxonomy, and takes no filter."""

    size: int = 100
    readers: int = 1
    audit: int | None = None
    asks_sector: bool = False
    category: str | None = None  # That either classifier names.
    language: str | None = None
    region: str | None = None
    taxonomy: str = DEFAULT_TAXONOMY

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MAX_SIZE:
            raise InputError(f"a batch holds from 1 to {MAX_SIZE:,} sites")
        if self.readers not in (1, 2):
            raise InputError("each site is labelled by one person or by two")
        if self.audit and self.filters:
            raise InputError("an audit is a random sample, and takes no filter")

    @property
    def filters(self) -> list[str]:
        return [value for value in (self.category, self.language, self.region) if value]


def make_batch(store: Store, request: BatchRequest, *, by: str, at: str) -> int:
    """Fill a new batch with the first sites of a queue that no other batch holds, and return its number."""
    # The long read stays outside the write, where it would hold up a night and the other reviewers.
    with store.read() as connection:
        if request.audit:
            queue, title = AUDIT, [f"Audit {request.audit}"]
            taxonomy = audit_taxonomy(connection, request.audit)
            sites = by_site(batches.unanswered_audit_sites(connection, request.audit))
        else:
            queue, title, taxonomy = DISAGREEMENTS, ["Disagreements"], request.taxonomy
            sites = _ranked_disagreements(connection, request)
    with reviewing(store) as connection:
        taken = batches.waiting_domains(connection, taxonomy, request.audit)
        if not request.audit:  # Some may have been labelled during the read.
            taken |= labelled_domains(connection, taxonomy)
        free = [names[0].domain for names in sites if taken.isdisjoint(row.domain for row in names)]
        if not free:
            raise InputError("no site is waiting that matches and is not in a batch already")
        batch = batches.add_batch(
            connection,
            queue,
            taxonomy,
            _title(taxonomy, *title, *request.filters),
            by=by,
            at=at,
            audit=request.audit,
            readers=request.readers,
            asks_sector=request.asks_sector and taxonomy == DEFAULT_TAXONOMY,
        )
        batches.add_items(connection, batch, free[: request.size])
    return batch


def add_batch_of(store: Store, queue: str, taxonomy: str, domains: Sequence[str], *, by: str, at: str) -> int:
    """Make a batch of these names, less those that wait in another batch of the taxonomy."""
    with reviewing(store) as connection:
        taken = batches.waiting_domains(connection, taxonomy)
        if not (free := [domain for domain in domains if domain not in taken]):
            raise InputError("no site is waiting that is not in a batch already")
        batch = batches.add_batch(connection, queue, taxonomy, _title(taxonomy, queue.capitalize()), by=by, at=at)
        batches.add_items(connection, batch, free)
    return batch


def audit_taxonomy(connection: Connection, audit: int) -> str:
    for found in list_audits(connection):
        if found.id == audit:
            return found.taxonomy
    raise MissingError(f"there is no audit {audit}")


def _title(taxonomy: str, queue: str, *filters: str) -> str:
    return " · ".join([queue, *([] if taxonomy == DEFAULT_TAXONOMY else [taxonomy]), *filters])


def requeue(connection: Connection, taxonomy: str, domains: Sequence[str], *, at: str) -> None:
    """Add names to the taxonomy's standing batch of changed sites."""
    taken = batches.waiting_domains(connection, taxonomy)
    if free := [domain for domain in domains if domain not in taken]:
        batch = batches.find_open_batch(connection, CHANGED, taxonomy) or batches.add_batch(
            connection, CHANGED, taxonomy, _title(taxonomy, "Changed sites"), by=None, at=at
        )
        batches.add_items(connection, batch, free)


def close_batch(connection: Connection, batch: int) -> None:
    """Stop handing out a batch's items. Its answers stay, and its unsettled sites can go into another."""
    if read_batch(connection, batch).queue == CHANGED:
        raise InputError("the batch of changed sites stays open, since they wait in no other queue")
    batches.mark_closed(connection, batch)


def read_batch(connection: Connection, batch: int) -> Batch:
    if not (found := batches.list_batches(connection, only=batch)):
        raise MissingError(f"there is no batch {batch}")
    return found[0]


def read_item(connection: Connection, batch: int, item: int) -> BatchItem:
    if (found := batches.find_item(connection, batch, item)) is None:
        raise MissingError("that site is no longer in this batch")
    return found


def _ranked_disagreements(connection: Connection, request: BatchRequest) -> list[list[SiteRow]]:
    """Each site's names, the most informative site first."""
    rows = batches.disputed_sites(
        connection, request.taxonomy, category=request.category, language=request.language, region=request.region
    )
    ranked = []
    # The tenth example of one confusion teaches less than the first of another.
    before = Counter[tuple[str, str]]()
    for names in sorted(by_site(rows), key=_priority, reverse=True):
        confusion = names[0].dictionary_category, names[0].svm_category
        before[confusion] += 1
        ranked.append((-_priority(names) / before[confusion] ** 0.25, names[0].domain, names))
    return [names for *_, names in sorted(ranked)]


def _priority(names: Sequence[SiteRow]) -> float:
    """The chance that the machine is wrong, counting for more when several names would be put right."""
    site = names[0]
    return float((1 - (site.confidence or 0)) * len(names) ** 0.5 * (DOUBTFUL_TEXT if site.caveat else 1))

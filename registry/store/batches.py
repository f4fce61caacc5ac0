"""Queries on review batches, their items, and the queues that they are filled from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, insert, or_, select, update

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.status import Status
from registry.store.answers import machine_answers
from registry.store.audits import AuditItem
from registry.store.database import in_chunks
from registry.store.dimensions import matching
from registry.store.labels import settles
from registry.store.same_site import SITE_COLUMNS, SiteRow
from registry.store.tables.records import labels, records
from registry.store.tables.reports import audit_items
from registry.store.tables.review import batches, items

OPEN, CONFLICT, SETTLED, OVERTAKEN = "open", "conflict", "settled", "overtaken"
WAITING = (OPEN, CONFLICT)
_record = records.c


@dataclass(frozen=True)
class Batch:
    id: int
    queue: str
    taxonomy: str
    audit: int | None
    title: str
    readers: int  # How many people label each item.
    asks_sector: bool
    made_by: str | None
    made_at: str
    closed: bool
    # Its items, by state.
    open: int
    conflict: int
    settled: int


@dataclass(frozen=True)
class BatchItem:
    id: int
    batch: int
    domain: str
    state: str
    settlement: int | None  # The label that settled or overtook it.


def list_batches(connection: Connection, only: int | None = None) -> list[Batch]:
    """The latest first."""
    counts = (
        select(func.count()).where(items.c.batch == batches.c.id, items.c.state.in_(states)).label(states[0])
        for states in ((OPEN,), (CONFLICT,), (SETTLED, OVERTAKEN))
    )
    query = select(batches, *counts).order_by(batches.c.id.desc())
    rows = connection.execute(query if only is None else query.where(batches.c.id == only))
    return [Batch(**row) for row in rows.mappings()]


def add_batch(
    connection: Connection,
    queue: str,
    taxonomy: str,
    title: str,
    *,
    by: str | None,
    at: str,
    audit: int | None = None,
    readers: int = 1,
    asks_sector: bool = False,
) -> int:
    made = insert(batches).values(queue=queue, taxonomy=taxonomy, title=title, made_by=by, made_at=at, closed=False)
    made = made.values(audit=audit, readers=readers, asks_sector=asks_sector)
    return int(connection.execute(made.returning(batches.c.id)).scalar_one())


def find_open_batch(connection: Connection, queue: str, taxonomy: str) -> int | None:
    query = select(batches.c.id).where(batches.c.queue == queue, batches.c.taxonomy == taxonomy, ~batches.c.closed)
    batch: int | None = connection.scalar(query)
    return batch


def mark_closed(connection: Connection, batch: int) -> None:
    connection.execute(update(batches).where(batches.c.id == batch).values(closed=True))


def add_items(connection: Connection, batch: int, domains: Sequence[str]) -> None:
    connection.execute(insert(items), [{"batch": batch, "domain": domain, "state": OPEN} for domain in domains])


def find_item(connection: Connection, batch: int, item: int) -> BatchItem | None:
    row = connection.execute(select(items).where(items.c.id == item, items.c.batch == batch)).mappings().first()
    return BatchItem(**row) if row else None


def set_item_state(connection: Connection, item: int, state: str, settlement: int | None = None) -> None:
    connection.execute(update(items).where(items.c.id == item).values(state=state, settlement=settlement))


def detach_items(connection: Connection, settlement: int) -> list[BatchItem]:
    """Clear a settlement from the items that it settled or overtook, and return them."""
    found = connection.execute(select(items).where(items.c.settlement == settlement)).mappings().all()
    connection.execute(update(items).where(items.c.settlement == settlement).values(settlement=None))
    return [BatchItem(**row) for row in found]


def overtake_items(connection: Connection, domains: Collection[str], taxonomy: str | None, settlement: int) -> None:
    """Take labelled names out of the batches of a taxonomy, or with None of all. An audit still needs its answer."""
    batch = select(batches.c.id).where(batches.c.id == items.c.batch, batches.c.audit.is_(None))
    if taxonomy:
        batch = batch.where(batches.c.taxonomy == taxonomy)
    for some in in_chunks(domains):
        waiting = update(items).where(items.c.domain.in_(some), items.c.state.in_(WAITING), batch.exists())
        connection.execute(waiting.values(state=OVERTAKEN, settlement=settlement))


def waiting_domains(connection: Connection, taxonomy: str, audit: int | None = None) -> set[str]:
    """The names that wait in an audit's open batches or, given no audit, in the taxonomy's other open batches."""
    running = select(batches.c.id).where(
        ~batches.c.closed, batches.c.taxonomy == taxonomy, batches.c.audit.is_not_distinct_from(audit)
    )
    query = select(items.c.domain).where(items.c.batch.in_(running), items.c.state.in_(WAITING))
    return set(connection.scalars(query))


def _disputed(taxonomy: str) -> list[ColumnElement[bool]]:
    answer, of_record = machine_answers(taxonomy)
    labelled = select(labels.c.domain).where(labels.c.domain == _record.domain, settles(taxonomy)).exists()
    return [*of_record, ~answer.agreement, _record.listed, _record.status == Status.ACTIVE.value, ~labelled]


def count_disagreements(connection: Connection, taxonomy: str = DEFAULT_TAXONOMY) -> int:
    """The unlabelled names on which the two classifiers differ, whether in a batch or not."""
    return connection.scalar(select(func.count(_record.domain)).where(*_disputed(taxonomy))) or 0


def disputed_domains(taxonomy: str) -> Select[Any]:
    """The names that `count_disagreements` counts, as a subquery."""
    return select(_record.domain).where(*_disputed(taxonomy)).correlate(None)


def disputed_sites(
    connection: Connection, taxonomy: str, *, category: str | None, language: str | None, region: str | None
) -> list[SiteRow]:
    """Those names, forwards last. A row also has `confidence`, `caveat`, `dictionary_category` and `svm_category`."""
    answer, _ = machine_answers(taxonomy)
    verdicts = (answer.dictionary_category, answer.svm_category)
    query = select(*SITE_COLUMNS, answer.confidence, _record.caveat, *verdicts).where(*_disputed(taxonomy))
    if category:
        query = query.where(or_(*(verdict == category for verdict in verdicts)))
    for dimension, group in (("language", language and language.lower()), ("region", region)):
        if group:  # Labels change neither, so the records themselves can be asked.
            query = query.where(matching(connection, dimension, [group], records))
    return sorted(connection.execute(query), key=lambda row: (row.redirects_to is not None, row.domain))


def unanswered_audit_sites(connection: Connection, audit: int) -> Sequence[SiteRow]:
    """In the audit's own order, in which any first part is a random sample too."""
    query = (
        select(*SITE_COLUMNS)
        .join(audit_items, audit_items.c.domain == _record.domain)
        .where(audit_items.c.audit == audit, audit_items.c.answer.is_(None))
        .order_by(audit_items.c.position)
    )
    return connection.execute(query).all()


def audit_items_among(connection: Connection, audit: int, domains: Collection[str]) -> list[AuditItem]:
    query = select(*audit_items.c[AuditItem.__struct_fields__]).where(audit_items.c.audit == audit)
    parts = (query.where(audit_items.c.domain.in_(some)) for some in in_chunks(domains))
    return [AuditItem(*row) for part in parts for row in connection.execute(part)]


def overtake_audit_items(connection: Connection, audit: int) -> None:
    """Take the names that have their answer out of an audit's batches."""
    answered = select(audit_items.c.domain).where(audit_items.c.audit == audit, audit_items.c.answer.is_not(None))
    of_audit = items.c.batch.in_(select(batches.c.id).where(batches.c.audit == audit))
    waiting = update(items).where(of_audit, items.c.state.in_(WAITING), items.c.domain.in_(answered))
    connection.execute(waiting.values(state=OVERTAKEN))

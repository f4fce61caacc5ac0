"""Work comes in batches, taken from three queues: disagreements, an audit's sample, and sites that have changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, insert, or_, select, update

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.review.aliases import SITE_COLUMNS, SiteRow, by_site
from registry.review.labels import MissingError
from registry.review.locking import reviewing
from registry.store import Store
from registry.store.tables.records import labels, records
from registry.store.tables.reports import audit_items
from registry.store.tables.review import batches, items

DISAGREEMENTS, AUDIT, CHANGED = "disagreements", "audit", "changed"
OPEN, CONFLICT, SETTLED, OVERTAKEN = "open", "conflict", "settled", "overtaken"
MAX_SIZE = 5000
DOUBTFUL_TEXT = 0.25  # What a label is worth on a site with little text, or in a language that the model cannot read.
_record = records.c


@dataclass(frozen=True)
class Order:
    """What a batch is to hold. An audit's takes no filter, which would spoil its sample."""

    size: int = 100
    readers: int = 1
    audit: int | None = None
    asks_sector: bool = False
    category: str | None = None  # That either classifier names.
    language: str | None = None
    region: str | None = None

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


def make_batch(store: Store, order: Order, *, by: str, at: str) -> int:
    # The long read stays outside the write, where it would hold up a night and the other reviewers.
    with store.read() as connection:
        ranked = _audit_sites(connection, order.audit) if order.audit else _disagreements(connection, order)
    with reviewing(store) as connection:
        taken = _taken(connection, order.audit)
        if not order.audit:  # Some may have been labelled during the read.
            taken.update(connection.scalars(select(labels.c.domain).where(~labels.c.outdated)))
        free = [names[0] for names in ranked if taken.isdisjoint(names)][: order.size]
        if not free:
            raise InputError("no site is waiting that matches and is not in a batch already")
        title = f"Audit {order.audit}" if order.audit else " · ".join(["Disagreements", *order.filters])
        batch = _new_batch(connection, AUDIT if order.audit else DISAGREEMENTS, title, order, by, at)
        _add_items(connection, batch, free)
    return batch


def requeue(connection: Connection, domains: Sequence[str], *, at: str) -> None:
    """Add to the standing batch of changed sites."""
    taken = _taken(connection, None)
    if free := [domain for domain in domains if domain not in taken]:
        batch = connection.scalar(select(batches.c.id).where(batches.c.queue == CHANGED, ~batches.c.closed))
        _add_items(connection, batch or _new_batch(connection, CHANGED, "Changed sites", Order(), None, at), free)


def close_batch(connection: Connection, batch: int) -> None:
    """Its answers stay, and its unsettled sites can go into another."""
    if read_batch(connection, batch).queue == CHANGED:
        raise InputError("the batch of changed sites stays open, since they wait in no other queue")
    connection.execute(update(batches).where(batches.c.id == batch).values(closed=True))


def read_batch(connection: Connection, batch: int) -> Row[Any]:
    if not (found := list_batches(connection, batches.c.id == batch)):
        raise MissingError(f"there is no batch {batch}")
    return found[0]


def list_batches(connection: Connection, *conditions: ColumnElement[bool]) -> Sequence[Row[Any]]:
    """The latest first, each with its number of items `open`, in `conflict` and `settled`."""
    counts = (
        select(func.count()).where(items.c.batch == batches.c.id, items.c.state.in_(states)).label(states[0])
        for states in ((OPEN,), (CONFLICT,), (SETTLED, OVERTAKEN))
    )
    return connection.execute(select(batches, *counts).where(*conditions).order_by(batches.c.id.desc())).all()


def count_disagreements(connection: Connection) -> int:
    """Names, whether in a batch or not."""
    return connection.scalar(select(func.count()).select_from(records).where(*_WAITING)) or 0


_WAITING = (
    ~_record.agreement,
    _record.listed,
    _record.status == Status.ACTIVE.value,
    ~select(labels.c.domain).where(labels.c.domain == _record.domain, ~labels.c.outdated).exists(),
)


def _disagreements(connection: Connection, order: Order) -> list[list[str]]:
    """Each site's names, the most informative site first."""
    verdicts = (_record.dictionary_category, _record.svm_category)
    query = select(*SITE_COLUMNS, _record.confidence, _record.caveat, *verdicts).where(*_WAITING)
    if order.category:
        query = query.where(or_(*(verdict == order.category for verdict in verdicts)))
    if order.language:
        query = query.where(_record.language == order.language.lower())
    if order.region:
        query = query.where(func.lower(func.coalesce(_record.region, _record.list_region)) == func.lower(order.region))
    rows = sorted(connection.execute(query), key=lambda row: (row.redirects_to is not None, row.domain))
    ranked = []
    # The tenth example of one confusion teaches less than the first of another.
    before = Counter[tuple[str, str]]()
    for names in sorted(by_site(rows), key=_worth, reverse=True):
        confusion = names[0].dictionary_category, names[0].svm_category
        before[confusion] += 1
        ranked.append((-_worth(names) / before[confusion] ** 0.25, [row.domain for row in names]))
    return [names for _, names in sorted(ranked)]


def _worth(names: Sequence[SiteRow]) -> float:
    """The chance that the machine is wrong, counting for more when several names would be put right."""
    site = names[0]
    return float((1 - (site.confidence or 0)) * len(names) ** 0.5 * (DOUBTFUL_TEXT if site.caveat else 1))


def _audit_sites(connection: Connection, audit: int) -> list[list[str]]:
    """In the audit's own order, in which any first part is a random sample too."""
    query = (
        select(*SITE_COLUMNS)
        .join(audit_items, audit_items.c.domain == _record.domain)
        .where(audit_items.c.audit == audit, audit_items.c.answer.is_(None))
        .order_by(audit_items.c.position)
    )
    return [[row.domain for row in names] for names in by_site(connection.execute(query))]


def _taken(connection: Connection, audit: int | None) -> set[str]:
    """The names that wait in this audit's batches or, given none, in the other queues' batches."""
    running = select(batches.c.id).where(~batches.c.closed, batches.c.audit.is_not_distinct_from(audit))
    waiting = select(items.c.domain).where(items.c.batch.in_(running), items.c.state.in_([OPEN, CONFLICT]))
    return set(connection.scalars(waiting))


def _new_batch(connection: Connection, queue: str, title: str, order: Order, by: str | None, at: str) -> int:
    made = insert(batches).values(
        queue=queue,
        title=title,
        audit=order.audit,
        readers=order.readers,
        asks_sector=order.asks_sector,
        made_by=by,
        made_at=at,
        closed=False,
    )
    return int(connection.execute(made.returning(batches.c.id)).scalar_one())


def _add_items(connection: Connection, batch: int, domains: Sequence[str]) -> None:
    connection.execute(insert(items), [{"batch": batch, "domain": domain, "state": OPEN} for domain in domains])

"""Read records as users see them: with people's labels laid over the machine's answers."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, case, func, null, or_, select

from crawler.core.site import Site
from crawler.core.status import Reason, Status
from registry.core.record import ARCHIVE, Record
from registry.store.packing import unpack, unpack_site
from registry.store.tables.archive import archive_domains
from registry.store.tables.records import details, labels, records, sites

PARKED_LABEL, CANNOT_TELL = "parked", "cannot-tell"

_machine, _label = records.c, labels.c.label
# A label is about a site. It lapses when the site is gone, or has become another one.
_label_holds = and_(
    labels.c.domain == _machine.domain,
    ~labels.c.outdated,
    _label != CANNOT_TELL,
    _machine.status.in_([Status.ACTIVE.value, Status.PARKED.value]),
)
_unlabelled, _parked = _label.is_(None), _label == PARKED_LABEL
_confirmed = or_(_unlabelled, _label == _machine.category)
_status = case((_unlabelled, _machine.status), (_parked, Status.PARKED.value), else_=Status.ACTIVE.value)
_overridden: dict[str, ColumnElement[Any]] = {
    "status": _status,
    "reason": case(
        (_status == _machine.status, _machine.reason), (_parked, Reason.PLACEHOLDER.value), else_=Reason.READ.value
    ),
    "category": case((_unlabelled, _machine.category), (_parked, null()), else_=_label),
    "secondary": case((_confirmed, _machine.secondary), else_=null()),
    "sector": case((_confirmed, func.coalesce(labels.c.sector, _machine.sector)), else_=labels.c.sector),
    "confidence": case((_unlabelled, _machine.confidence), (_parked, null()), else_=1.0),
    "caveat": case((_unlabelled, _machine.caveat), else_=null()),
}

# Every name now listed, and every name known from an archive.
current = (
    select(
        *(_overridden[c.name].label(c.name) if c.name in _overridden else c for c in _machine),
        _machine.status.label("machine_status"),
        _machine.category.label("machine_category"),
        _label,
        labels.c.labelled_by,
        labels.c.labelled_at,
    )
    .select_from(records.outerjoin(labels, _label_holds))
    .where(or_(_machine.listed, _machine.source == ARCHIVE))
    .subquery("current")
)


def read_rows(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Any]:
    """Rows of `current` by name, each with its `packed` details, as a stream."""
    query = (
        select(current, details.c.packed, archive_domains.c.from_urls)
        .outerjoin(archive_domains, archive_domains.c.domain == current.c.domain)
        .outerjoin(details, details.c.domain == current.c.domain)
        .where(*conditions)
        .order_by(current.c.domain)
    )
    with connection.execute(query.execution_options(yield_per=500)) as result:
        yield from result.mappings()


def read_records(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    return (unpack(row, row["packed"]) for row in read_rows(connection, *conditions))


def read_record(connection: Connection, domain: str) -> Record | None:
    found = list(read_records(connection, current.c.domain == domain))
    return found[0] if found else None


def read_site(connection: Connection, domain: str) -> Site | None:
    packed = connection.scalar(select(sites.c.packed).where(sites.c.domain == domain))
    return unpack_site(packed) if packed else None


def read_active_sites(connection: Connection) -> Iterable[Site]:
    """The stored text of every active site, as a stream."""
    query = (
        select(sites.c.packed)
        .join(current, current.c.domain == sites.c.domain)
        .where(current.c.status == Status.ACTIVE.value)
        .order_by(sites.c.domain)
    )
    with connection.execute(query.execution_options(yield_per=100)) as result:
        yield from map(unpack_site, result.scalars())

"""Read records as users see them: with people's labels laid over the machine's answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    RowMapping,
    Subquery,
    Text,
    and_,
    case,
    cast,
    func,
    null,
    or_,
    select,
)

from classify.taxonomy import ACTIVITY, DEFAULT_TAXONOMY, INDUSTRY
from crawler.core.site import Site
from crawler.core.status import Reason, Status
from registry.core.packing import unpack, unpack_site
from registry.core.record import ARCHIVE, Record
from registry.store.answers import read_answers
from registry.store.tables.archive import archive_domains
from registry.store.tables.records import details, labels, records, sites
from registry.store.tables.taxonomies import answers, reconciled

PARKED_LABEL, CANNOT_TELL = "parked", "cannot-tell"
NONE_LABEL = "none"  # No category fits, in a taxonomy that has no default.

_machine, _label = records.c, labels.c.label
# A label is about a site. It lapses when the site is gone, or has become another one.
_label_holds = and_(
    labels.c.domain == _machine.domain,
    labels.c.taxonomy == DEFAULT_TAXONOMY,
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
    "sector": case((_confirmed, func.coalesce(labels.c.sector, _machine.sector)), else_=labels.c.sector),
    "confidence": case((_unlabelled, _machine.confidence), (_parked, null()), else_=1.0),
    "caveat": case((_unlabelled, _machine.caveat), else_=null()),
    **{name: case((_parked, null()), else_=_machine[name]) for name in ("industry", "industry_confidence", "activity")},
}
_is_reconciled = and_(reconciled.c.domain == _machine.domain, _status == Status.ACTIVE.value)
_overridden |= {
    column.name: case((reconciled.c.domain.is_(None), _overridden[column.name]), else_=column)
    for column in reconciled.c
    if not column.primary_key
}
_overridden["secondary"] = case((_overridden["category"] == _machine.category, _machine.secondary), else_=null())

# Every name now listed, and every name known from an archive.
current = (
    select(
        *(_overridden[c.name].label(c.name) if c.name in _overridden else c for c in _machine),
        _machine.status.label("machine_status"),
        _machine.category.label("machine_category"),
        _machine.confidence.label("machine_confidence"),
        _machine.caveat.label("machine_caveat"),
        _label,
        labels.c.labelled_by,
        labels.c.labelled_at,
    )
    .select_from(records.outerjoin(labels, _label_holds).outerjoin(reconciled, _is_reconciled))
    .where(or_(_machine.listed, _machine.source == ARCHIVE))
    .subquery("current")
)

# The record's own fields for the taxonomies that have them: the category, and its confidence.
_OWN_FIELDS = {INDUSTRY: ("industry", "industry_confidence"), ACTIVITY: ("activity", None)}


@lru_cache(100)
def current_in(taxonomy: str) -> Subquery:
    """`current`, with one taxonomy's answers and labels in the columns that otherwise hold the default one's."""
    if taxonomy == DEFAULT_TAXONOMY:
        return current
    name, answer, own = current.c, answers.c, labels.alias("own_label")
    is_active, unlabelled = name.status == Status.ACTIVE.value, own.c.label.is_(None)
    category: ColumnElement[Any] = case((unlabelled, answer.category), else_=func.nullif(own.c.label, NONE_LABEL))
    confidence: ColumnElement[Any] = case((unlabelled, answer.confidence), else_=1.0)
    caveat: ColumnElement[Any] = case((and_(unlabelled, is_active), name.machine_caveat), else_=null())
    if taxonomy in _OWN_FIELDS:  # A label in a linked taxonomy may have changed it.
        field, its_confidence = _OWN_FIELDS[taxonomy]
        category = name[field]
        confidence = (
            name[its_confidence]
            if its_confidence
            else case((or_(~unlabelled, category == answer.category), confidence))
        )
        caveat = case((unlabelled, name.caveat), else_=null())
    columns = {
        **{column.name: column for column in name},
        **{field: answer[field] for field in ("dictionary_category", "svm_category", "agreement")},
        **{field: own.c[field] for field in ("label", "labelled_by", "labelled_at")},
        "category": category,
        "confidence": confidence,
        "caveat": caveat,
        "secondary": cast(null(), Text),
        "machine_category": answer.category,
        "machine_confidence": answer.confidence,
    }
    label_holds = (own.c.domain == name.domain, own.c.taxonomy == taxonomy, ~own.c.outdated, own.c.label != CANNOT_TELL)
    joined = current.outerjoin(answers, and_(answer.domain == name.domain, answer.taxonomy == taxonomy, is_active))
    joined = joined.outerjoin(own, and_(*label_holds, is_active))
    return select(*(column.label(key) for key, column in columns.items())).select_from(joined).subquery("in_taxonomy")


def read_rows(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Any]:
    """Rows of `current` by name, each with its `packed` details and its `taxonomies`, as a stream."""
    query = (
        select(current, details.c.packed, archive_domains.c.from_urls)
        .outerjoin(archive_domains, archive_domains.c.domain == current.c.domain)
        .outerjoin(details, details.c.domain == current.c.domain)
        .where(*conditions)
        .order_by(current.c.domain)
    )
    with connection.execute(query.execution_options(yield_per=500)) as result:
        for rows in result.mappings().partitions():
            domains = [row["domain"] for row in rows if Status.ACTIVE in (row["status"], row["machine_status"])]
            found, labelled = read_answers(connection, domains), _further_labels(connection, domains)
            for row in rows:
                yield {**row, "taxonomies": _overlaid(row, found[row["domain"]], labelled[row["domain"]]) or None}


def _further_labels(connection: Connection, domains: Sequence[str]) -> Mapping[str, list[Row[Any]]]:
    """By domain, the labels that hold in taxonomies other than the default one."""
    found = defaultdict[str, list[Row[Any]]](list)
    holds = (labels.c.taxonomy != DEFAULT_TAXONOMY, ~labels.c.outdated, _label != CANNOT_TELL)
    for label in connection.execute(select(labels).where(labels.c.domain.in_(domains), *holds)):
        found[label.domain].append(label)
    return found


def _overlaid(row: RowMapping, found: dict[str, dict[str, Any]], given: Sequence[Row[Any]]) -> dict[str, Any]:
    """A record's `taxonomies`, in agreement with `current_in`."""
    if row["status"] != Status.ACTIVE:  # It is labelled parked.
        return {name: answer | {"category": None, "confidence": None} for name, answer in found.items()}
    for label in given:
        answer = found.setdefault(label.taxonomy, {"category": None, "evidence": []})
        answer["label"] = {
            "answer": label.label,
            "by": label.labelled_by,
            "at": label.labelled_at,
            "machine_category": answer["category"],
        }
        answer.update(category=None if label.label == NONE_LABEL else label.label, confidence=1.0)
    for name, (field, its_confidence) in _OWN_FIELDS.items():
        if name in found and found[name]["category"] != row[field]:
            found[name].update(category=row[field], confidence=row[its_confidence] if its_confidence else None)
    return found


def read_records(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    return (unpack(row, row["packed"]) for row in read_rows(connection, *conditions))


def read_page(connection: Connection, *, after: str, size: int = 500) -> list[Record]:
    """The records that follow a name, in order."""
    names = select(_machine.domain).where(_machine.domain > after).order_by(_machine.domain).limit(size)
    while page := connection.scalars(names).all():
        if found := list(read_records(connection, current.c.domain.between(page[0], page[-1]))):
            return found
        names = names.where(_machine.domain > page[-1])  # They have all left the list.
    return []


def read_record(connection: Connection, domain: str) -> Record | None:
    found = list(read_records(connection, current.c.domain == domain))
    return found[0] if found else None


def read_stored(connection: Connection, domain: str, columns: Sequence[str]) -> dict[str, Any]:
    """Some columns of a name's row as they are stored, such as its registrant. Empty for an unknown name."""
    row = connection.execute(select(*_machine[tuple(columns)]).where(_machine.domain == domain)).first()
    return dict(zip(columns, row, strict=True)) if row else {}


def read_site(connection: Connection, domain: str) -> Site | None:
    packed = connection.scalar(select(sites.c.packed).where(sites.c.domain == domain))
    return unpack_site(packed) if packed else None


def read_packed_site(connection: Connection, domain: str, digest: str) -> bytes | None:
    """The stored site, if its home page has this digest."""
    query = select(sites.c.packed).join(records, records.c.domain == sites.c.domain)
    packed: bytes | None = connection.scalar(query.where(sites.c.domain == domain, records.c.digest == digest))
    return packed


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

"""Queries on people's labels.

A settlement is one act of labelling: it keeps the text that was judged, and has a row in `label_log` for each name
that it covers. The `labels` table holds the latest of those rows for each name and taxonomy.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, case, delete, exists, func, insert, or_, select, update

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.site import Site
from crawler.core.status import Status
from registry.core.packing import unpack_site
from registry.store.aliases import MIRROR_WORDS
from registry.store.database import in_chunks, upsert
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.same_site import SITE_COLUMNS, SiteRow
from registry.store.tables.records import labels, records, sites
from registry.store.tables.reports import audit_items, audits
from registry.store.tables.review import label_log, settlements

NO_CATEGORY = (PARKED_LABEL, CANNOT_TELL)
_log, _later = label_log.c, label_log.alias("later").c
_IS_LATEST = _log.settlement == (
    select(func.max(_later.settlement))
    .where(_later.domain == _log.domain, _later.taxonomy == _log.taxonomy)
    .scalar_subquery()
)
_LOG_OF_LABEL = and_(_log.domain == labels.c.domain, _log.taxonomy == labels.c.taxonomy, _IS_LATEST)


@dataclass(frozen=True)
class StoredLabel:
    domain: str
    taxonomy: str
    label: str  # A category, `parked` or `cannot-tell`.
    sector: str | None
    labelled_by: str
    labelled_at: str
    outdated: bool
    sector_chosen: bool
    note: str | None
    source: str
    settlement: int


@dataclass(frozen=True)
class LabelledSite:
    domain: str
    category: str
    site: Site


def _labels_query() -> Select[*tuple[Any, ...]]:
    logged = _log["sector_chosen", "note", "source", "settlement"]
    return select(labels, *logged).outerjoin_from(labels, label_log, _LOG_OF_LABEL).order_by(labels.c.domain)


def list_labels(
    connection: Connection, taxonomy: str = DEFAULT_TAXONOMY, *, after: str = "", limit: int | None = None
) -> Iterator[StoredLabel]:
    """Each name's label in a taxonomy, by name, as a stream. Outdated labels are included."""
    query = _labels_query().where(labels.c.taxonomy == taxonomy, labels.c.domain > after).limit(limit)
    with connection.execute(query.execution_options(yield_per=1000)) as rows:
        yield from (StoredLabel(**row) for row in rows.mappings())


def read_label(connection: Connection, domain: str, taxonomy: str = DEFAULT_TAXONOMY) -> StoredLabel | None:
    query = _labels_query().where(labels.c.domain == domain, labels.c.taxonomy == taxonomy)
    row = connection.execute(query).mappings().first()
    return StoredLabel(**row) if row else None


def standing_labels(connection: Connection, domains: Collection[str], taxonomy: str) -> dict[str, StoredLabel]:
    """The labels of these names that are not outdated."""
    query = _labels_query().where(labels.c.taxonomy == taxonomy, ~labels.c.outdated)
    return {
        row["domain"]: StoredLabel(**row)
        for some in in_chunks(domains)
        for row in connection.execute(query.where(labels.c.domain.in_(some))).mappings()
    }


def labelled_domains(connection: Connection, taxonomy: str) -> set[str]:
    """The names that need no label in this taxonomy: they have one, or are labelled `parked`."""
    return set(connection.scalars(select(labels.c.domain).where(settles(taxonomy))))


def settles(taxonomy: str) -> ColumnElement[bool]:
    """The condition on a row of `labels` for it to answer for its name in this taxonomy."""
    return and_(~labels.c.outdated, or_(labels.c.taxonomy == taxonomy, labels.c.label == PARKED_LABEL))


def past_labels(connection: Connection, domain: str, taxonomy: str | None = None) -> list[StoredLabel]:
    """Every label that the name was given, the latest first: in one taxonomy, or by default in all."""
    query = select(*_log[tuple(StoredLabel.__annotations__)]).where(_log.domain == domain)
    if taxonomy:
        query = query.where(_log.taxonomy == taxonomy)
    return [StoredLabel(**row) for row in connection.execute(query.order_by(_log.settlement.desc())).mappings()]


def labelled_text(connection: Connection, domain: str, settlement: int) -> Site | None:
    """The text on which one of this name's labels was given."""
    query = select(settlements.c.packed).join(label_log, _log.settlement == settlements.c.id)
    packed = connection.scalar(query.where(_log.domain == domain, settlements.c.id == settlement))
    return unpack_site(packed) if packed else None


def machine_statuses(connection: Connection, domains: Collection[str]) -> dict[str, str]:
    """The status that the crawl gave each of these names. Unknown names are left out."""
    query = select(records.c.domain, records.c.status).where(records.c.domain.in_(domains))
    return {row.domain: row.status for row in connection.execute(query)}


def machine_sector(connection: Connection, domain: str, category: str) -> str | None:
    """The machine's sector for a name, provided that the machine gave it this category."""
    query = select(records.c.sector).where(records.c.domain == domain, records.c.category == category)
    sector: str | None = connection.scalar(query)
    return sector


def add_settlement(connection: Connection, domain: str) -> int:
    """Start a settlement with a copy of the name's stored text, and return its number."""
    text = select(sites.c.packed).where(sites.c.domain == domain).scalar_subquery()
    made = insert(settlements).values(domain=domain, packed=text).returning(settlements.c.id)
    return int(connection.execute(made).scalar_one())


def save_label(connection: Connection, label: StoredLabel, names: Sequence[SiteRow]) -> None:
    """Give a label to these names, and log it with what each name's record says now."""
    rows = [
        asdict(label) | {"domain": row.domain, "status": row.status, "digest": row.digest, "title": row.title}
        for row in names
    ]
    if rows:
        connection.execute(insert(label_log), rows)
        upsert(connection, labels, [{column.name: row[column.name] for column in labels.c} for row in rows])


def covered_names(connection: Connection, settlement: int) -> list[str]:
    return list(connection.scalars(select(_log.domain).where(_log.settlement == settlement)))


def delete_settlement(connection: Connection, settlement: int) -> None:
    """Each name that it covered gets back the label that it would have had without it."""
    taxonomy = connection.scalar(select(_log.taxonomy).where(_log.settlement == settlement).limit(1))
    covered = select(_later.domain).where(_later.settlement == settlement)
    others = (
        select(*_log[tuple(labels.c.keys())])
        .where(_log.domain.in_(covered), _log.taxonomy == taxonomy, _log.settlement != settlement)
        .order_by(_log.settlement)
    )
    latest = {row["domain"]: dict(row) for row in connection.execute(others).mappings()}
    connection.execute(delete(labels).where(labels.c.domain.in_(covered), labels.c.taxonomy == taxonomy))
    upsert(connection, labels, list(latest.values()))
    connection.execute(delete(label_log).where(_log.settlement == settlement))
    connection.execute(delete(settlements).where(settlements.c.id == settlement))


def labels_to_recheck(connection: Connection) -> Sequence[SiteRow]:
    """A row for each standing label whose record has another status or text than when they were last compared.

    It also has one for each label that is `suspended`, because its name was registered anew.
    Besides the site's columns it has the record's `title`, `seen_at` and `listed`, the label's `taxonomy`,
    `settlement` and `label`, and the earlier `was_status`, `was_digest` and `was_title`.
    """
    record = records.c
    was = (_log[name].label(f"was_{name}") for name in ("status", "digest", "title"))
    query = (
        select(*SITE_COLUMNS, *record["title", "seen_at", "listed"], *_log["taxonomy", "settlement", "label"], *was)
        .add_columns(labels.c.outdated.label("suspended"))
        .join_from(label_log, records, record.domain == _log.domain)
        .join(labels, and_(labels.c.domain == _log.domain, labels.c.taxonomy == _log.taxonomy))
        .where(_IS_LATEST, ~_log.outdated, record.status.in_([Status.ACTIVE.value, Status.PARKED.value]))
        .where(or_(record.digest.is_distinct_from(_log.digest), record.status != _log.status, labels.c.outdated))
        .order_by(record.redirects_to.is_not(None), record.domain)
    )
    return connection.execute(query).all()


def mark_outdated(connection: Connection, row: SiteRow) -> None:
    """For a row of `labels_to_recheck` whose site has become another."""
    logged = update(label_log).where(_log.domain == row.domain, _log.settlement == row.settlement)
    connection.execute(logged.values(outdated=True))
    standing = update(labels).where(labels.c.domain == row.domain, labels.c.taxonomy == row.taxonomy)
    connection.execute(standing.values(outdated=True))


def mark_rechecked(connection: Connection, row: SiteRow) -> None:
    """For a row of `labels_to_recheck` whose site is the same. A label that kept no text takes today's."""
    logged = update(label_log).where(_log.domain == row.domain, _log.settlement == row.settlement)
    connection.execute(logged.values(status=row.status, digest=row.digest, title=row.title))
    if row.suspended:
        suspended = update(labels).where(labels.c.domain == row.domain, labels.c.taxonomy == row.taxonomy)
        connection.execute(suspended.values(outdated=False))
    bare = and_(settlements.c.id == row.settlement, settlements.c.domain == row.domain, settlements.c.packed.is_(None))
    text = select(sites.c.packed).where(sites.c.domain == row.domain).scalar_subquery()
    connection.execute(update(settlements).where(bare).values(packed=text))


def labels_with_new_aliases(connection: Connection) -> list[StoredLabel]:
    """The labels of sites that have a name with no label in that taxonomy, the latest first."""
    own, alias, its_label = records.c, records.alias("alias").c, labels.alias("its_label").c
    has_label = exists().where(its_label.domain == alias.domain, its_label.taxonomy == _log.taxonomy)
    unlabelled = (alias.status == Status.ACTIVE.value, ~has_label.correlate(alias.domain.table, label_log))
    relations = (
        alias.redirects_to == own.domain,
        alias.domain == own.redirects_to,
        and_(alias.digest == own.digest, own.words >= MIRROR_WORDS),
    )
    query = (
        select(*_log[tuple(StoredLabel.__annotations__)])
        .join(settlements, and_(_log.settlement == settlements.c.id, _log.domain == settlements.c.domain))
        .join(records, own.domain == settlements.c.domain)
        .where(_IS_LATEST, ~_log.outdated, own.status == Status.ACTIVE.value)
        .where(or_(*(exists().where(relation, *unlabelled) for relation in relations)))
        .order_by(_log.settlement.desc())
    )
    return [StoredLabel(**row) for row in connection.execute(query).mappings()]


def training_sites(connection: Connection, taxonomy: str = DEFAULT_TAXONOMY) -> Iterator[LabelledSite]:
    """Each labelled site once, by name, with the text that it was labelled on. Sites of its audits are left out.

    An outdated label is included, since it is still true of the text that it keeps.
    """
    covered = label_log.alias()
    audited = select(covered.c.settlement).where(covered.c.domain.in_(_audited(taxonomy)))
    text = func.coalesce(settlements.c.packed, case((~labels.c.outdated, sites.c.packed)))
    query = (
        select(labels.c.domain, labels.c.label, text)
        .outerjoin_from(labels, label_log, _LOG_OF_LABEL)
        .outerjoin(settlements, settlements.c.id == _log.settlement)
        .outerjoin(sites, sites.c.domain == labels.c.domain)
        .where(
            labels.c.taxonomy == taxonomy,
            labels.c.label.not_in(NO_CATEGORY),
            func.coalesce(settlements.c.domain, labels.c.domain) == labels.c.domain,
            labels.c.domain.not_in(_audited(taxonomy)),
            func.coalesce(_log.settlement, 0).not_in(audited),
        )
        .order_by(labels.c.domain)
    )
    return _with_text(connection, query)


def _audits_of(taxonomy: str) -> Select[Any]:
    return select(audits.c.id).where(audits.c.taxonomy == taxonomy)


def _audited(taxonomy: str) -> Select[Any]:
    return select(audit_items.c.domain).where(audit_items.c.audit.in_(_audits_of(taxonomy)))


def audited_names(connection: Connection, taxonomy: str) -> set[str]:
    """The names in any audit of a taxonomy, and those that they forward to."""
    query = select(records.c.domain, records.c.redirects_to).where(records.c.domain.in_(_audited(taxonomy)))
    return {name for row in connection.execute(query) for name in row if name}


def audit_sites(connection: Connection, taxonomy: str = DEFAULT_TAXONOMY) -> Iterator[LabelledSite]:
    """The audited names whose latest audit answer is a category, by name, with the text that was judged."""
    answered = audit_items.alias().c
    latest = select(func.max(answered.audit)).where(
        answered.domain == audit_items.c.domain, answered.answer.is_not(None), answered.audit.in_(_audits_of(taxonomy))
    )
    kept = (
        select(settlements.c.packed)
        .join(label_log, _log.settlement == settlements.c.id)
        .where(_log.domain == audit_items.c.domain, _log.taxonomy == taxonomy, _log.source == "audit")
        .order_by(settlements.c.id.desc())
        .limit(1)
    )
    query = (
        select(audit_items.c.domain, audit_items.c.answer, func.coalesce(kept.scalar_subquery(), sites.c.packed))
        # Text that was stored after the answer may be another site's.
        .outerjoin(sites, and_(sites.c.domain == audit_items.c.domain, sites.c.stored_at <= audit_items.c.answered_at))
        .where(audit_items.c.audit == latest.scalar_subquery(), audit_items.c.answer.not_in(NO_CATEGORY))
        .order_by(audit_items.c.domain)
    )
    return _with_text(connection, query)


def _with_text(connection: Connection, query: Select[Any, Any, Any]) -> Iterator[LabelledSite]:
    with connection.execute(query.execution_options(yield_per=100)) as rows:
        for domain, category, packed in rows:
            if packed:
                yield LabelledSite(domain, category, unpack_site(packed))

"""Queries for keeping a labelled name's category, sector, industry and activity in agreement."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Connection, and_, delete, insert, select

from classify.taxonomy import ACTIVITY, DEFAULT_TAXONOMY, INDUSTRY
from registry.store.database import in_chunks
from registry.store.records import CANNOT_TELL
from registry.store.tables.records import labels, records
from registry.store.tables.review import label_log
from registry.store.tables.taxonomies import reconciled


@dataclass(frozen=True)
class LinkedFields:
    category: str | None
    confidence: float | None
    sector: str | None
    industry: str | None
    industry_confidence: float | None
    activity: str | None


@dataclass(frozen=True)
class LinkedLabel:
    taxonomy: str
    label: str
    sector: str | None
    sector_chosen: bool


def linked_labels(
    connection: Connection, domains: Collection[str] | None
) -> Iterator[tuple[str, LinkedFields, list[LinkedLabel]]]:
    """For each labelled name, of all or of some: the machine's answers, and the standing labels, the latest first."""
    log = label_log.c
    chosen = select(log.sector_chosen).where(and_(log.domain == labels.c.domain, log.taxonomy == labels.c.taxonomy))
    machine = records.c[tuple(LinkedFields.__annotations__)]
    query = (
        select(*labels.c["domain", "taxonomy", "label", "sector"])
        .add_columns(chosen.order_by(log.settlement.desc()).limit(1).scalar_subquery(), *machine)
        .join(records, records.c.domain == labels.c.domain)
        .where(labels.c.taxonomy.in_([DEFAULT_TAXONOMY, INDUSTRY, ACTIVITY]))
        .where(~labels.c.outdated, labels.c.label != CANNOT_TELL)
        .order_by(labels.c.domain, labels.c.labelled_at.desc(), labels.c.taxonomy)
    )
    for part in [query] if domains is None else [query.where(labels.c.domain.in_(some)) for some in in_chunks(domains)]:
        for domain, group in groupby(connection.execute(part).all(), lambda row: row[0]):
            rows = list(group)
            yield domain, LinkedFields(*rows[0][5:]), [LinkedLabel(*row[1:5]) for row in rows]


def replace_reconciled(
    connection: Connection, domains: Collection[str] | None, fields: Mapping[str, LinkedFields]
) -> None:
    """Replace the rows of all names, or of some, with these."""
    if domains is None:
        connection.execute(delete(reconciled))
    for some in in_chunks(domains or ()):
        connection.execute(delete(reconciled).where(reconciled.c.domain.in_(some)))
    if fields:
        connection.execute(insert(reconciled), [{"domain": domain, **vars(row)} for domain, row in fields.items()])

"""Write and read the machine's answers in the taxonomies other than the default one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select

from classify.taxonomy import DEFAULT_TAXONOMY
from registry.core.packing import PackedAnswer, unpack_details
from registry.store.database import in_chunks, upsert
from registry.store.tables.records import records
from registry.store.tables.taxonomies import answer_details, answers


def machine_answers(taxonomy: str) -> tuple[Any, list[ColumnElement[bool]]]:
    """The columns that hold a taxonomy's answers, and the conditions that join them to `records`.

    The columns are `category`, `confidence`, `dictionary_category`, `svm_category` and `agreement`.
    """
    if taxonomy == DEFAULT_TAXONOMY:
        return records.c, []
    return answers.c, [answers.c.domain == records.c.domain, answers.c.taxonomy == taxonomy]


def save_answers(connection: Connection, found: Sequence[tuple[str, PackedAnswer]]) -> None:
    """Store (domain, answer) pairs. A name's answers in other taxonomies stay."""
    columns = ("taxonomy", "category", "confidence", "dictionary_category", "svm_category", "agreement")
    rows = [{"domain": domain, **{name: getattr(answer, name) for name in columns}} for domain, answer in found]
    upsert(connection, answers, rows)
    details = [{"domain": domain, "taxonomy": answer.taxonomy, "packed": answer.details} for domain, answer in found]
    upsert(connection, answer_details, details)


def delete_answers(connection: Connection, domains: Collection[str]) -> None:
    """Drop every answer of names that no longer have a site."""
    for some in in_chunks(domains):
        for table in (answers, answer_details):
            connection.execute(delete(table).where(table.c.domain.in_(some)))


def delete_taxonomy_answers(connection: Connection, taxonomy: str) -> None:
    for table in (answers, answer_details):
        connection.execute(delete(table).where(table.c.taxonomy == taxonomy))


def read_answers(connection: Connection, domains: Collection[str]) -> Mapping[str, dict[str, dict[str, Any]]]:
    """By domain and taxonomy, each whole answer as the record gives it."""
    found = defaultdict[str, dict[str, dict[str, Any]]](dict)
    query = select(answer_details).where(answer_details.c.domain.in_(domains)).order_by(*answer_details.primary_key)
    for domain, taxonomy, packed in connection.execute(query):
        found[domain][taxonomy] = unpack_details(packed)
    return found

"""Queries on topics. A topic's answers, labels, batches and audits are stored as any taxonomy's are."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from registry.store.database import upsert
from registry.store.labels import NO_CATEGORY
from registry.store.saving import erased_among
from registry.store.tables.records import labels
from registry.store.tables.reports import audit_items, audits
from registry.store.tables.review import batches, decisions, holds, items, label_log, pairs, settlements
from registry.store.tables.taxonomies import answer_details, answers, topic_examples, topics

_BY_TAXONOMY = (answers, answer_details, labels, label_log, batches, audits, topic_examples)


@dataclass(frozen=True)
class Topic:
    id: str
    description: str
    added_at: str
    applied_at: str | None  # When its answers were last brought up to date. None until it has been applied in full.
    applied_labels: int | None  # The value of `labels` when it was applied.
    labels: int  # The names labelled yes or no, and the examples carried from another store.


@dataclass(frozen=True)
class TopicExample:
    """A label from another store, with the profile of the text that it was given on."""

    domain: str
    label: str
    profile: bytes


def list_topics(connection: Connection) -> list[Topic]:
    own = select(func.count()).where(labels.c.taxonomy == topics.c.id, labels.c.label.not_in(NO_CATEGORY))
    carried = select(func.count()).where(topic_examples.c.taxonomy == topics.c.id)
    about = topics.c["id", "description", "added_at", "applied_at", "applied_labels"]
    query = select(*about, (own.scalar_subquery() + carried.scalar_subquery()).label("labels"))
    return [Topic(**row) for row in connection.execute(query.order_by(topics.c.id)).mappings()]


def insert_topic(connection: Connection, name: str, description: str, at: str) -> None:
    connection.execute(insert(topics).values(id=name, description=description, added_at=at))


def save_topic_model(connection: Connection, name: str, model: bytes, labels_learnt: int) -> None:
    """Store a new model, which has yet to be applied to any site."""
    changed = update(topics).where(topics.c.id == name)
    connection.execute(changed.values(model=model, applied_at=None, applied_labels=labels_learnt))


def read_topic_model(connection: Connection, name: str) -> bytes | None:
    model: bytes | None = connection.scalar(select(topics.c.model).where(topics.c.id == name))
    return model


def mark_applied(connection: Connection, name: str, at: str) -> None:
    connection.execute(update(topics).where(topics.c.id == name).values(applied_at=at))


def save_examples(connection: Connection, name: str, examples: Sequence[TopicExample]) -> None:
    """The examples of names that were erased from this store are left out."""
    erased = erased_among(connection, (example.domain for example in examples))
    upsert(connection, topic_examples, [{"taxonomy": name, **vars(it)} for it in examples if it.domain not in erased])


def read_examples(connection: Connection, name: str) -> list[TopicExample]:
    query = select(*topic_examples.c["domain", "label", "profile"]).where(topic_examples.c.taxonomy == name)
    return [TopicExample(*row) for row in connection.execute(query.order_by(topic_examples.c.domain))]


def change_topic_name(connection: Connection, old: str, new: str) -> None:
    connection.execute(update(topics).where(topics.c.id == old).values(id=new))
    titled = update(batches).where(batches.c.taxonomy == old)
    connection.execute(titled.values(title=func.replace(batches.c.title, f" · {old}", f" · {new}")))
    for table in _BY_TAXONOMY:
        connection.execute(update(table).where(table.c.taxonomy == old).values(taxonomy=new))


def delete_topic(connection: Connection, name: str) -> None:
    """Delete a topic with its answers, labels, batches and audits."""
    its_batches = select(batches.c.id).where(batches.c.taxonomy == name)
    its_items = select(items.c.id).where(items.c.batch.in_(its_batches))
    for key, owned in (
        (decisions.c.item, its_items),
        (holds.c.item, its_items),
        (pairs.c.item, its_items),
        (items.c.batch, its_batches),
        (audit_items.c.audit, select(audits.c.id).where(audits.c.taxonomy == name)),
        (settlements.c.id, select(label_log.c.settlement).where(label_log.c.taxonomy == name)),
    ):
        connection.execute(delete(key.table).where(key.in_(owned)))
    for table in _BY_TAXONOMY:
        connection.execute(delete(table).where(table.c.taxonomy == name))
    connection.execute(delete(topics).where(topics.c.id == name))

"""The taxonomies that a store knows: the shipped ones, those of an analyst's dictionaries, and topics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from sqlalchemy import Connection, delete, select

from classify.taxonomy import NACE, Category, DecisionRule, Taxonomy, load_taxonomies
from classify.topics import NO, YES
from crawler.core.errors import InputError
from registry.store.answers import delete_taxonomy_answers
from registry.store.database import upsert
from registry.store.tables.taxonomies import classifier_inputs, own_taxonomies, topics


@dataclass(frozen=True)
class ClassifierInput:
    option: str  # `dictionaries` or `model`.
    path: str
    used_at: str


@cache
def shipped_taxonomies() -> Mapping[str, Taxonomy]:
    return load_taxonomies()


@lru_cache(100)
def _decode(definition: str) -> Taxonomy:
    return msgspec.json.decode(definition, type=Taxonomy)


def remembered_taxonomies(connection: Connection) -> dict[str, Taxonomy]:
    """Those that an analyst's own dictionaries added or changed."""
    query = select(own_taxonomies).order_by(own_taxonomies.c.id)
    return {row.id: _decode(row.definition) for row in connection.execute(query)}


def topic_taxonomy(name: str, description: str) -> Taxonomy:
    categories = {
        YES: Category("Yes", f"The site is about this: {description}", key="y"),
        NO: Category("No", "It is about something else.", key="n"),
    }
    return Taxonomy(id=name, name=name, default=NO, rule=DecisionRule(), categories=categories)


def known_taxonomies(connection: Connection, dictionaries: Path | None = None) -> dict[str, Taxonomy]:
    """Every taxonomy by its id. One keeps the categories that the store remembers, even without their dictionaries."""
    known = dict(load_taxonomies(dictionaries) if dictionaries else shipped_taxonomies())
    for name, remembered in remembered_taxonomies(connection).items():
        loaded = known.get(name, remembered)
        categories = loaded.categories | {k: v for k, v in remembered.categories.items() if k not in loaded.categories}
        known[name] = replace(loaded, categories=dict(sorted(categories.items(), key=lambda c: c[0] == loaded.default)))
    for name, description in connection.execute(select(topics.c.id, topics.c.description).order_by(topics.c.id)):
        known[name] = topic_taxonomy(name, description)
    return known


def find_taxonomy(connection: Connection, name: str, dictionaries: Path | None = None) -> Taxonomy:
    """Raise InputError for a name that is no taxonomy with answers of its own."""
    known = known_taxonomies(connection, dictionaries)
    del known[NACE]  # Sectors follow from the other answers.
    if name not in known:
        raise InputError(f"unknown taxonomy {name[:60]!r}; use one of {', '.join(known)}")
    return known[name]


def remember_taxonomies(connection: Connection, taxonomies: Mapping[str, Taxonomy]) -> None:
    """Keep the definitions of those that differ from the shipped ones."""
    own = [taxonomy for name, taxonomy in taxonomies.items() if taxonomy != shipped_taxonomies().get(name)]
    upsert(connection, own_taxonomies, [{"id": t.id, "definition": msgspec.json.encode(t).decode()} for t in own])


def forget_taxonomy(connection: Connection, name: str) -> None:
    """Drop what an analyst's dictionaries defined for it and, unless it is a shipped one, its answers."""
    connection.execute(delete(own_taxonomies).where(own_taxonomies.c.id == name))
    if name not in shipped_taxonomies():
        delete_taxonomy_answers(connection, name)


def list_classifier_inputs(connection: Connection) -> list[ClassifierInput]:
    rows = connection.execute(select(classifier_inputs).order_by(classifier_inputs.c.option)).mappings()
    return [ClassifierInput(**row) for row in rows]


def remember_classifier_input(connection: Connection, used: ClassifierInput) -> None:
    upsert(connection, classifier_inputs, [vars(used)])


def forget_classifier_input(connection: Connection, option: str) -> None:
    connection.execute(delete(classifier_inputs).where(classifier_inputs.c.option == option))


def topic_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(topics.c.id)))

"""Add, find, rename and remove a store's topics."""

import re

from sqlalchemy import Connection

from classify.profiles import unpack_profiles
from crawler.core.errors import InputError
from registry.core.terminal import plain
from registry.review.labels import MissingError
from registry.review.locking import reviewing
from registry.store import Store, topics
from registry.store.taxonomies import known_taxonomies
from registry.store.topics import Topic
from registry.topics.profiles import description_profile, shipped_reader

MAX_DESCRIPTION = 300
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


def find_topic(connection: Connection, name: str) -> Topic:
    known = {topic.id: topic for topic in topics.list_topics(connection)}
    if name not in known:
        hint = f"there are {', '.join(known)}" if known else "this store has none yet"
        raise MissingError(f"there is no topic {name[:60]!r}; {hint}")
    return known[name]


def check_new_name(connection: Connection, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"a topic's name may hold only letters, digits, - and _, up to 40, unlike {name[:60]!r}")
    if name in known_taxonomies(connection):
        raise InputError(f"there is already a taxonomy or a topic called {name}")


def clean_description(description: str) -> str:
    if len(description) > MAX_DESCRIPTION:
        raise InputError(f"a topic's description has up to {MAX_DESCRIPTION} characters")
    description = " ".join(plain(description).split())
    readings = (description_profile(description, language)[0] for language in shipped_reader().lemmatisers)
    if not all(len(unpack_profiles([profile]).lemmas) for profile in readings):
        raise InputError("describe the topic in a few words that its sites would use")
    return description


def add_topic(store: Store, name: str, description: str, *, at: str) -> None:
    description = clean_description(description)
    with reviewing(store) as connection:
        check_new_name(connection, name)
        topics.insert_topic(connection, name, description, at)


def rename_topic(store: Store, old: str, new: str) -> None:
    with reviewing(store) as connection:
        find_topic(connection, old)
        check_new_name(connection, new)
        topics.change_topic_name(connection, old, new)


def remove_topic(store: Store, name: str) -> None:
    """Delete a topic with its answers, labels, batches and audits. Frozen reports stay."""
    with reviewing(store) as connection:
        find_topic(connection, name)
        topics.delete_topic(connection, name)

"""Carry a topic to another store: its description and its examples, as one JSON file."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from sqlalchemy import Connection

from classify.profiles import is_profile
from crawler.core.errors import InputError
from crawler.core.textfile import read_text
from registry.formats.lists import domain_of
from registry.review.locking import reviewing
from registry.store import Store, topics
from registry.store.topics import TopicExample
from registry.topics.catalogue import check_new_name, clean_description, find_topic
from registry.topics.learning import MAX_EXAMPLES, topic_examples
from registry.topics.profiles import shipped_reader


class _Example(msgspec.Struct):
    domain: str
    label: Literal["yes", "no"]
    profile: bytes


class _TopicFile(msgspec.Struct):
    format: Literal[1]
    name: str
    description: str
    examples: Annotated[list[_Example], msgspec.Meta(max_length=MAX_EXAMPLES)]


def export_topic(connection: Connection, name: str) -> bytes:
    description, (examples, _) = find_topic(connection, name).description, topic_examples(connection, name)
    carried = msgspec.convert(examples, list[_Example], from_attributes=True)
    return msgspec.json.format(msgspec.json.encode(_TopicFile(1, name, description, carried))) + b"\n"


def import_topic(store: Store, path: Path, name: str | None, *, at: str) -> tuple[str, int]:
    """Add the file's topic, under its own name unless one is given. Returns the name, and the examples' number."""
    try:
        file = msgspec.json.decode(read_text(path), type=_TopicFile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a file that `tld-census topic export` wrote: {error}") from None
    if not all(is_profile(example.profile, shipped_reader().lexicon) for example in file.examples):
        raise InputError(f"{path}: an example's profile is damaged")
    examples = {(domain := domain_of(it.domain)): TopicExample(domain, it.label, it.profile) for it in file.examples}
    name, description = name or file.name, clean_description(file.description)
    with reviewing(store) as connection:
        check_new_name(connection, name)
        topics.insert_topic(connection, name, description, at)
        topics.save_examples(
            connection, name, [TopicExample(key, it.label, it.profile) for key, it in examples.items()]
        )
    return name, len(examples)

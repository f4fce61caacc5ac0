"""Serialise reviewers' writes, so that two answers to one item cannot interleave."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, select

from registry.store import Store

_REVIEW_LOCK = 0x746C6440


def lock_reviews(connection: Connection) -> None:
    """Take the review lock until the transaction ends. SQLite needs none, since it has one writer."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_REVIEW_LOCK)))


@contextmanager
def reviewing(store: Store) -> Iterator[Connection]:
    """A write transaction that holds the review lock."""
    with store.write() as connection:
        lock_reviews(connection)
        yield connection

"""Reviewers' writes run one at a time. People are slow enough for that, and no two can then cross."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, select

from registry.store import Store

_REVIEW_LOCK = 0x746C6440


def lock_reviews(connection: Connection) -> None:
    """Until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_REVIEW_LOCK)))


@contextmanager
def reviewing(store: Store) -> Iterator[Connection]:
    with store.write() as connection:
        lock_reviews(connection)
        yield connection

"""Read and write the row of a night: its start, counts, troubles and end."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, insert, inspect, select, update

from registry.store.tables.nights import nights


def find_night(connection: Connection, night: int | None = None) -> Any:
    """The row of this night, or by default of the latest. None if there is none."""
    query = select(nights).order_by(nights.c.id.desc()).limit(1)
    return connection.execute(query if night is None else query.where(nights.c.id == night)).first()


def has_nights_table(connection: Connection) -> bool:
    return inspect(connection).has_table(nights.name)


def any_finished(connection: Connection, *, from_night: int | None, after: str) -> bool:
    """Whether this night or a later one has ended. Without a night, whether any has ended after this time."""
    ours = nights.c.id >= from_night if from_night else nights.c.finished_at > after
    return bool(connection.scalar(select(nights.c.id).where(nights.c.ending != "abandoned", ours).limit(1)))


def add_night(connection: Connection, **columns: Any) -> None:
    connection.execute(insert(nights).values(troubles=[], **columns))


def update_night(connection: Connection, night: int, **columns: Any) -> None:
    connection.execute(update(nights).where(nights.c.id == night).values(columns))


def add_counts(connection: Connection, night: int, counts: Mapping[str, int]) -> None:
    if counts:
        update_night(connection, night, **{name: nights.c[name] + count for name, count in counts.items()})


def add_trouble(connection: Connection, night: int, kind: str, message: str) -> None:
    """Note a trouble. The first of each kind is kept, but `blocking` ones are joined, since each names hosts."""
    troubles = connection.execute(select(nights.c.troubles).where(nights.c.id == night).with_for_update()).scalar_one()
    messages = {trouble["kind"]: trouble["message"] for trouble in troubles}
    if kind == "blocking" and message not in messages.get(kind, message):
        messages[kind] += f"; {message}"
    messages.setdefault(kind, message)
    update_night(connection, night, troubles=[{"kind": kind, "message": text} for kind, text in messages.items()])


def trouble_kinds(connection: Connection, night: int) -> set[str]:
    troubles = connection.execute(select(nights.c.troubles).where(nights.c.id == night)).scalar_one()
    return {trouble["kind"] for trouble in troubles}

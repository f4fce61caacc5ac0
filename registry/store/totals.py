"""Store and read the totals that each night leaves, from which trends are drawn."""

import msgspec
from sqlalchemy import Connection, select

from registry.store.database import upsert
from registry.store.tables.nights import night_totals

COUNTED, ESTIMATED, HISTORY = "counted", "estimated", "history"


class Adopted(msgspec.Struct):
    count: int
    of: int


class Totals(msgspec.Struct):
    """The whole list as it stood when a night ended, in names."""

    basis: str  # COUNTED, ESTIMATED from the names reached, or rebuilt from the HISTORY for those names alone.
    listed: int
    not_reached: int
    statuses: dict[str, int]
    categories: dict[str, int]  # Of the active names, as are the industries. A site with a caveat is under that.
    industries: dict[str, int] = {}
    uses: dict[str, int] = {}
    adoption: dict[str, Adopted] = {}


def save_totals(connection: Connection, night: int, totals: Totals) -> None:
    upsert(connection, night_totals, [{"night": night, "totals": msgspec.to_builtins(totals)}])


def read_totals(connection: Connection, only: int | None = None) -> dict[int, Totals]:
    """By night. `only` names the one to read."""
    query = select(night_totals) if only is None else select(night_totals).where(night_totals.c.night == only)
    return {night: msgspec.convert(totals, Totals) for night, totals in connection.execute(query)}

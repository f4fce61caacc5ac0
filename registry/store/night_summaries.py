"""Read the nights as reports describe them."""

import msgspec
from sqlalchemy import Connection, select

from registry.store.tables.nights import nights


class NightSummary(msgspec.Struct):
    id: int
    started_at: str
    finished_at: str | None
    ending: str | None
    part: str | None
    names: int
    bad_lines: int
    tried: int
    done: int
    active: int
    parked: int
    no_site: int
    unseen: int
    unchanged: int
    troubles: list[dict[str, str]]
    full_addresses: list[dict[str, int | str | None]]
    list_name: str
    list_digest: str
    version: str
    release: str


def read_night_summaries(connection: Connection) -> list[NightSummary]:
    """Every night, the earliest first."""
    query = select(*nights.c[NightSummary.__struct_fields__]).order_by(nights.c.id)
    found = [NightSummary(*row) for row in connection.execute(query)]
    for night in found:
        night.full_addresses = night.full_addresses or []
    return found

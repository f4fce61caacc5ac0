"""Store the network that holds each name's first address."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Connection, MetaData, Table, Text, insert, or_, select, update

from registry.store.database import in_chunks
from registry.store.tables import Name
from registry.store.tables.records import records

_FIELDS = ("asn", "network_name", "network_country")
_found = Table(
    "found_networks",
    MetaData(),
    Column("address", Name, primary_key=True),
    Column("asn", BigInteger),
    Column("network_name", Text),
    Column("network_country", Text),
    prefixes=["TEMPORARY"],
)


class Network(NamedTuple):
    asn: int | None = None
    name: str | None = None
    country: str | None = None


def save_networks(connection: Connection, network_of: Callable[[str], Network] | None) -> None:
    """Look up each listed name's address, and write the records that differ. With no table, all become null."""
    has_network = or_(*(records.c[name].is_not(None) for name in _FIELDS))
    if network_of is None:
        connection.execute(update(records).where(has_network).values(dict.fromkeys(_FIELDS)))
        return
    connection.execute(update(records).where(has_network, records.c.address.is_(None)).values(dict.fromkeys(_FIELDS)))
    _found.create(connection)
    query = select(records.c.address).where(records.c.listed, records.c.address.is_not(None)).distinct()
    for some in in_chunks(connection.scalars(query).all()):
        rows = [dict(zip(_found.c.keys(), (address, *network_of(address)), strict=True)) for address in some]
        connection.execute(insert(_found), rows)
    differs = or_(*(records.c[name].is_distinct_from(_found.c[name]) for name in _FIELDS))
    changed = update(records).where(records.c.address == _found.c.address, differs)
    connection.execute(changed.values({name: _found.c[name] for name in _FIELDS}))
    _found.drop(connection)

"""Find and delete all that the store holds on some domains. Every table with a `domain` column counts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import zstandard
from sqlalchemy import Column, Connection, Table, delete, or_, select

from crawler.core.clock import stamp
from crawler.warc.captures import unpack_times
from registry.store.database import in_chunks, upsert
from registry.store.tables import OF_REGISTRATION, all_tables
from registry.store.tables.archive import archive_urls
from registry.store.tables.nights import work
from registry.store.tables.records import erased, records


def _tables() -> list[Table]:
    return [table for table in reversed(all_tables()) if "domain" in table.c]


def domains_of_registrants(connection: Connection, registrants: Collection[str]) -> dict[str, str]:
    """Each domain with its registrant. Letter case and spacing are folded here, as the two databases differ in that."""
    if not (wanted := {tuple(registrant.casefold().split()) for registrant in registrants}):
        return {}
    query = select(records.c.domain, records.c.registrant).where(records.c.registrant.is_not(None))
    rows = connection.execute(query.execution_options(yield_per=10_000))
    return {domain: registrant for domain, registrant in rows if tuple(registrant.casefold().split()) in wanted}


def held_rows(connection: Connection, domains: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Each row about these domains, with its table as `held_in`."""
    for table in _tables():
        for some in in_chunks(domains):
            for row in connection.execute(select(table).where(table.c.domain.in_(some))).mappings():
                yield {"held_in": str(table.name), **{str(c.name): _readable(c, row[c]) for c in table.c}}


def _readable(column: Column[Any], value: Any) -> Any:
    """Stored text is shown as text. Other bytes come out in Base64."""
    if column is archive_urls.c.times:
        return list(map(stamp, unpack_times(value)))
    if isinstance(value, bytes):
        with suppress(zstandard.ZstdError, msgspec.DecodeError):
            plain = value if column.table is work else zstandard.decompress(value)
            return (msgspec.json if plain.startswith(b"{") else msgspec.msgpack).decode(plain)
    return value


def forwarders(connection: Connection, domains: Sequence[str]) -> list[str]:
    """Other names whose records hold these domains' pages, because they forward there."""
    queries = (select(records.c.domain).where(records.c.redirects_to.in_(some)) for some in in_chunks(domains))
    return sorted({domain for query in queries for domain in connection.scalars(query)}.difference(domains))


def delete_rows(connection: Connection, domains: Sequence[str], *, keep_listing: bool = False) -> int:
    """Delete these domains' rows, and count them. With `keep_listing`, only what belongs to their registration goes."""
    tables = [table for table in _tables() if table.info == OF_REGISTRATION or not keep_listing]
    statements = (delete(table).where(table.c.domain.in_(some)) for table in tables for some in in_chunks(domains))
    return sum(connection.execute(statement).rowcount for statement in statements)


def mark_erased(connection: Connection, digests: Mapping[str, str | None], at: str) -> None:
    """Keep each digest, with that of the registrant by whom its domain was found."""
    upsert(connection, erased, [{"digest": key, "registrant": by, "erased_at": at} for key, by in digests.items()])


def unmark_erased(connection: Connection, digests: Collection[str], registrants: Collection[str]) -> int:
    """Forget these digests, and those that were erased as belonging to the registrants with these."""
    lifted = or_(erased.c.digest.in_(digests), erased.c.registrant.in_(registrants))
    return connection.execute(delete(erased).where(lifted)).rowcount

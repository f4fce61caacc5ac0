"""Show or erase all that is held on some domains. Every table with a `domain` column counts, whoever added it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from sqlalchemy import Column, Connection, Table, delete, or_, select

from crawler.core.clock import stamp
from crawler.core.names import registered_domain
from crawler.core.site import Site
from crawler.core.status import Reason
from crawler.core.urls import host_of
from crawler.politeness import requestlog
from crawler.warc.captures import unpack_times
from registry.engine.analysis import describe
from registry.store import Store, saving, search_index
from registry.store.database import upsert
from registry.store.packing import pack
from registry.store.saving import erasure_digest
from registry.store.tables import OF_REGISTRATION, all_tables
from registry.store.tables.archive import archive_urls
from registry.store.tables.nights import work
from registry.store.tables.records import erased, records

BATCH = 1000


@dataclass(frozen=True)
class Subject:
    """Whom a request is about."""

    domains: tuple[str, ...] = ()
    registrants: tuple[str, ...] = ()


@dataclass(frozen=True)
class Erased:
    domains: int
    items: int  # Rows and log lines.
    forwarders: list[str]


def domains_of(connection: Connection, subject: Subject) -> dict[str, str | None]:
    """Each domain, with the registrant that it was found by.

    A registrant matches in any letter case and spacing, which the two databases would fold differently.
    """
    domains: dict[str, str | None] = {}
    if wanted := {tuple(registrant.casefold().split()) for registrant in subject.registrants}:
        query = select(records.c.domain, records.c.registrant).where(records.c.registrant.is_not(None))
        rows = connection.execute(query.execution_options(yield_per=10_000))
        domains = {domain: registrant for domain, registrant in rows if tuple(registrant.casefold().split()) in wanted}
    return dict(sorted((domains | dict.fromkeys(subject.domains)).items()))


def _tables() -> list[Table]:
    return [table for table in reversed(all_tables()) if "domain" in table.c]


def _batches(domains: Sequence[str]) -> Iterator[Sequence[str]]:
    return (domains[start : start + BATCH] for start in range(0, len(domains), BATCH))


def held(connection: Connection, domains: Sequence[str], request_log: Path | None) -> Iterator[dict[str, Any]]:
    """Each row and log line, with the place that holds it."""
    for table in _tables():
        for batch in _batches(domains):
            for row in connection.execute(select(table).where(table.c.domain.in_(batch))).mappings():
                yield {"held_in": str(table.name), **{str(c.name): _readable(c, row[c]) for c in table.c}}
    if request_log and (wanted := set(domains)):
        for entry in requestlog.read_log(request_log, domain=domains[0] if len(domains) == 1 else None):
            if entry.domain in wanted or registered_domain(host_of(entry.url)) in wanted:
                yield {"held_in": "request log", **msgspec.to_builtins(entry)}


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
    queries = (select(records.c.domain).where(records.c.redirects_to.in_(batch)) for batch in _batches(domains))
    return sorted({domain for query in queries for domain in connection.scalars(query)}.difference(domains))


def erase(store: Store, subject: Subject, request_log: Path | None, at: str) -> Erased:
    with store.night_lock():
        with store.read() as connection:
            found = domains_of(connection, subject)
        domains = list(found)
        # The log first: if this is cut short, the registrant's rows still say whose lines to erase.
        count = requestlog.erase(request_log, *domains) if request_log and domains else 0
        with store.write() as connection:
            others = forwarders(connection, domains)
            count += _delete(connection, _tables(), domains) + _blank(connection, others, at)
            search_index.compact(connection)
            marks = [("domain", domain, registrant) for domain, registrant in found.items()]
            marks += [("registrant", registrant, None) for registrant in subject.registrants]
            owners = {erasure_digest(kind, name): by and erasure_digest("registrant", by) for kind, name, by in marks}
            upsert(
                connection, erased, [{"digest": key, "registrant": by, "erased_at": at} for key, by in owners.items()]
            )
        store.empty_journal()
    return Erased(len(domains), count, others)


def _delete(connection: Connection, tables: Sequence[Table], domains: Sequence[str]) -> int:
    statements = (delete(table).where(table.c.domain.in_(batch)) for table in tables for batch in _batches(domains))
    return sum(connection.execute(statement).rowcount for statement in statements)


def _blank(connection: Connection, domains: Sequence[str], at: str) -> int:
    """Names that forward to an erased site stay listed, with nothing of that site."""
    night = saving.night_of_a_change(connection)
    for batch in _batches(domains):
        before = saving.read_before(connection, batch)
        rows = [pack(describe(Site(domain, Reason.OPTED_OUT))).row | {"read_at": None} for domain in batch]
        saving.update_records(connection, rows)
        pairs = ((before[domain], row) for domain, row in zip(batch, rows, strict=True) if before[domain]["night"])
        saving.save_changes(connection, pairs, night=night, at=at, cause="web")
    return _delete(connection, [table for table in _tables() if table.info == OF_REGISTRATION], domains)


def lift(connection: Connection, subject: Subject) -> int:
    """Let later lists bring the subject back: a registrant, with the domains that were erased as theirs."""
    registrants = [erasure_digest("registrant", registrant) for registrant in subject.registrants]
    digests = [*registrants, *(erasure_digest("domain", domain) for domain in subject.domains)]
    lifted = or_(erased.c.digest.in_(digests), erased.c.registrant.in_(registrants))
    return connection.execute(delete(erased).where(lifted)).rowcount

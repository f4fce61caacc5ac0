"""Show or erase all that is held on some domains. Every table with a `domain` column counts, whoever added it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from sqlalchemy import Connection, Table, delete, select

from crawler.manners import requestlog
from registry.store import Store
from registry.store.database import upsert
from registry.store.saving import erasure_digest
from registry.store.tables import all_tables
from registry.store.tables.records import erased, records

BATCH = 1000


@dataclass(frozen=True)
class Subject:
    """Whom a request is about."""

    domains: tuple[str, ...] = ()
    registrants: tuple[str, ...] = ()

    def digests(self, domains: Sequence[str]) -> list[str]:
        of_registrants = (erasure_digest("registrant", registrant) for registrant in self.registrants)
        return sorted({*(erasure_digest("domain", domain) for domain in domains), *of_registrants})


def domains_of(connection: Connection, subject: Subject) -> list[str]:
    """A registrant matches in any letter case and spacing, which the two databases would fold differently."""
    domains = set(subject.domains)
    if wanted := {tuple(registrant.casefold().split()) for registrant in subject.registrants}:
        query = select(records.c.domain, records.c.registrant).where(records.c.registrant.is_not(None))
        rows = connection.execute(query.execution_options(yield_per=10_000))
        domains.update(domain for domain, registrant in rows if tuple(registrant.casefold().split()) in wanted)
    return sorted(domains)


def _tables() -> list[Table]:
    return [table for table in reversed(all_tables()) if "domain" in table.c]


def _batches(domains: Sequence[str]) -> Iterator[Sequence[str]]:
    return (domains[start : start + BATCH] for start in range(0, len(domains), BATCH))


def held(connection: Connection, domains: Sequence[str], request_log: Path | None) -> Iterator[dict[str, Any]]:
    """Each row and log line, with the place that holds it."""
    for table in _tables():
        for batch in _batches(domains):
            for row in connection.execute(select(table).where(table.c.domain.in_(batch))).mappings():
                yield {"held_in": table.name, **{str(name): _readable(value) for name, value in row.items()}}
    if request_log and domains:
        for entry in requestlog.read_log(request_log, domain=domains[0] if len(domains) == 1 else None):
            if any(map(entry.concerns, domains)):
                yield {"held_in": "request log", **msgspec.to_builtins(entry)}


def _readable(value: Any) -> Any:
    """Stored text is shown as text. Other bytes come out in Base64."""
    if isinstance(value, bytes):
        with suppress(zstandard.ZstdError, msgspec.DecodeError):
            plain = zstandard.decompress(value)
            return (msgspec.json if plain.startswith(b"{") else msgspec.msgpack).decode(plain)
    return value


def forwarders(connection: Connection, domains: Sequence[str]) -> list[str]:
    """Other names whose records hold these domains' pages, because they forward there."""
    wanted = set(domains)
    rows = connection.execute(
        select(records.c.domain, records.c.redirects_to).where(records.c.redirects_to.is_not(None))
    )
    return sorted(domain for domain, target in rows if target in wanted and domain not in wanted)


def erase(store: Store, subject: Subject, request_log: Path | None, at: str) -> tuple[list[str], int]:
    """The domains, and how many rows and log lines went."""
    with store.night_lock():
        with store.read() as connection:
            domains = domains_of(connection, subject)
        # The log first: if this is cut short, the registrant's rows still say whose lines to erase.
        count = requestlog.erase(request_log, *domains) if request_log and domains else 0
        with store.write() as connection:
            for table in _tables():
                for batch in _batches(domains):
                    count += connection.execute(delete(table).where(table.c.domain.in_(batch))).rowcount
            upsert(connection, erased, [{"digest": digest, "erased_at": at} for digest in subject.digests(domains)])
        store.empty_journal()
    return domains, count


def lift(connection: Connection, subject: Subject) -> int:
    """Let later lists bring the subject back."""
    return connection.execute(delete(erased).where(erased.c.digest.in_(subject.digests(subject.domains)))).rowcount

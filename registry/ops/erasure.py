"""Show or erase all that is held on some domains. That is in the store, and in the request log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection

from crawler.core.names import registered_domain
from crawler.core.site import Site
from crawler.core.status import Reason
from crawler.core.urls import host_of
from crawler.politeness import requestlog
from registry.core.packing import pack
from registry.engine.analysis import describe
from registry.store import Store, erasure, saving, search_index
from registry.store.database import in_chunks
from registry.store.saving import erasure_digest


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
    """Each domain, with the registrant that it was found by."""
    found = erasure.domains_of_registrants(connection, subject.registrants)
    return dict(sorted({**found, **dict.fromkeys(subject.domains)}.items()))


def held(connection: Connection, domains: Sequence[str], request_log: Path | None) -> Iterator[dict[str, Any]]:
    """Each row and log line, with the place that holds it."""
    yield from erasure.held_rows(connection, domains)
    if request_log and (wanted := set(domains)):
        for entry in requestlog.read_log(request_log, domain=domains[0] if len(domains) == 1 else None):
            if entry.domain in wanted or registered_domain(host_of(entry.url)) in wanted:
                yield {"held_in": "request log", **msgspec.to_builtins(entry)}


def erase(store: Store, subject: Subject, request_log: Path | None, at: str) -> Erased:
    with store.night_lock():
        with store.read() as connection:
            found = domains_of(connection, subject)
        domains = list(found)
        # The log first: if this is cut short, the registrant's rows still say whose lines to erase.
        count = requestlog.erase(request_log, *domains) if request_log and domains else 0
        with store.write() as connection:
            others = erasure.forwarders(connection, domains)
            count += erasure.delete_rows(connection, domains) + _blank(connection, others, at)
            search_index.compact(connection)
            marks = [("domain", domain, registrant) for domain, registrant in found.items()]
            marks += [("registrant", registrant, None) for registrant in subject.registrants]
            owners = {erasure_digest(kind, name): by and erasure_digest("registrant", by) for kind, name, by in marks}
            erasure.mark_erased(connection, owners, at)
        store.empty_journal()
    return Erased(len(domains), count, others)


def _blank(connection: Connection, domains: Sequence[str], at: str) -> int:
    """Names that forward to an erased site stay listed, with nothing of that site."""
    night = saving.night_of_a_change(connection)
    for batch in in_chunks(domains):
        before = saving.read_before(connection, batch)
        rows = [pack(describe(Site(domain, Reason.OPTED_OUT))).row | {"read_at": None} for domain in batch]
        saving.update_records(connection, rows)
        pairs = ((before[domain], row) for domain, row in zip(batch, rows, strict=True) if before[domain]["night"])
        saving.save_changes(connection, pairs, night=night, at=at, cause="web")
    return erasure.delete_rows(connection, domains, keep_listing=True)


def lift(connection: Connection, subject: Subject) -> int:
    """Let later lists bring the subject back: a registrant, with the domains that were erased as theirs."""
    registrants = [erasure_digest("registrant", registrant) for registrant in subject.registrants]
    digests = [*registrants, *(erasure_digest("domain", domain) for domain in subject.domains)]
    return erasure.unmark_erased(connection, digests, registrants)

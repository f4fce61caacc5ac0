"""Add the staged captures to the store. Captures are sets, so reading a file twice adds nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, select

from crawler.core.clock import stamp
from registry.archive.staging import Staging, Url, batches, merge
from registry.store import Store
from registry.store.database import upsert
from registry.store.tables.archive import archive_domains, archive_urls

_ARCHIVE_LOCK = 0x746C6432
_BATCH = 5_000


@contextmanager
def write_alone(store: Store) -> Iterator[Connection]:
    """A transaction that no other `archive` command runs beside, as is already so in SQLite."""
    with store.write() as connection:
        if store.path is None:
            connection.execute(select(func.pg_advisory_xact_lock(_ARCHIVE_LOCK)))
        yield connection


def merge_into(store: Store, staging: Staging) -> None:
    for spans in batches(staging.domains(), _BATCH):
        with write_alone(store) as connection:
            _merge_domains(connection, spans)
        staging.counts["domains"] += len(spans)
    for urls in batches(staging.urls(), _BATCH):
        with write_alone(store) as connection:
            _merge_urls(connection, urls)
        kept = [url for url in urls if url.succeeded]
        staging.counts.update({"kept urls": len(kept), "kept captures": sum(len(url.times) // 4 for url in kept)})


def _merge_domains(connection: Connection, spans: list[tuple[str, int, int]]) -> None:
    column = archive_domains.c
    query = select(column.domain, column.first_capture, column.last_capture)
    known = {name: span for name, *span in connection.execute(query.where(column.domain.in_([s[0] for s in spans])))}
    rows = []
    for domain, first, last in spans:
        times = [stamp(first), stamp(last), *known.get(domain, ())]
        rows.append({"domain": domain, "first_capture": min(times), "last_capture": max(times), "summarised": False})
    upsert(connection, archive_domains, rows)


def _merge_urls(connection: Connection, urls: list[Url]) -> None:
    column, domains = archive_urls.c, sorted({url.domain for url in urls})
    known: dict[tuple[str, int], Url] = {}
    # Few domains to a query, or the database would try every id with every domain.
    for some in batches(urls, 200):
        wanted = column.domain.in_({url.domain for url in some}), column.id.in_([url.id for url in some])
        known |= {(row.domain, row.id): Url(*row) for row in connection.execute(select(archive_urls).where(*wanted))}
    rows = []
    for url in urls:
        before = known.get(url[:2])
        if (merged := merge([before, url]) if before else url) != before:
            rows.append(merged._asdict())
    upsert(connection, archive_urls, rows)
    # Again, in case another run has summarised them since.
    connection.execute(archive_domains.update().where(archive_domains.c.domain.in_(domains)).values(summarised=False))

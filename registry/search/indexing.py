"""Index the stored sites that no night of this release has indexed."""

from collections.abc import Iterator

from registry.core.packing import pack_terms, unpack_site
from registry.core.search_terms import term_reader
from registry.store import Store, search_index

BATCH = 500


def index_sites(store: Store) -> Iterator[tuple[int, int]]:
    """Yield how many sites are indexed and how many are stored, at the start and after each batch.

    Each batch is a short transaction, so it can run beside a night, and be stopped at any point.
    """
    reader, after = term_reader(), ""
    with store.read() as connection:
        done, total = search_index.count_indexed(connection, reader.version)
    while True:
        yield done, total
        with store.read() as connection:
            batch = search_index.unindexed_sites(connection, reader.version, after, BATCH)
        if not batch:
            return
        packed = {site.domain: pack_terms(unpack_site(site.packed)) for site in batch}
        with store.write() as connection:
            unchanged = search_index.still_stored(connection, batch)
            search_index.save_terms(connection, {domain: packed[domain] for domain in sorted(unchanged)})
        done, after = min(total, done + len(batch)), batch[-1].domain

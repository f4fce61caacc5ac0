"""What the archive tables hold of a domain, and its removal."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, select

from registry.archive.captures import unpack_times
from registry.archive.merging import batches
from registry.clock import stamp
from registry.finding import unpack_details
from registry.store.tables.archive import archive_domains, archive_mentions, archive_urls, archive_years


def erase(connection: Connection, domains: Sequence[str]) -> int:
    """The number of rows deleted."""
    return sum(
        connection.execute(delete(table).where(table.c.domain.in_(some))).rowcount
        for table in (archive_domains, archive_urls, archive_years, archive_mentions)
        for some in batches(domains, 5_000)
    )


def held(connection: Connection, domain: str) -> dict[str, Any]:
    """Ready for JSON. Empty when nothing is held."""
    summary = connection.execute(select(archive_domains).where(archive_domains.c.domain == domain)).first()
    if summary is None:
        return {}
    url, mention = archive_urls.c, archive_mentions.c
    urls = select(url.url, url.times).where(url.domain == domain).order_by(url.url)
    entities = select(mention.name, mention.kind).where(mention.domain == domain).distinct()
    return {
        "first_capture": summary.first_capture,
        "last_capture": summary.last_capture,
        "from_urls": unpack_details(summary.from_urls) or None,
        "urls": [
            {"url": text, "captures": list(map(stamp, unpack_times(times)))} for text, times in connection.execute(urls)
        ],
        "entities": [row._asdict() for row in connection.execute(entities.order_by(mention.name, mention.kind))],
    }

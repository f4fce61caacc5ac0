"""All that a page shows of one domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from crawler.core.site import Site
from crawler.core.status import Reason, Status
from registry.app.excerpts import Excerpt, excerpts
from registry.core.record import Record
from registry.formats.lists import domain_of
from registry.review.labels import MissingError
from registry.store.labels import StoredLabel, read_label
from registry.store.records import read_record, read_site
from registry.store.same_site import same_site
from registry.store.tables.records import history, records

MAX_ALIASES, MAX_HISTORY = 8, 200


@dataclass(frozen=True)
class DomainDetail:
    record: Record
    digest: str  # Of the text, so that an answer can say which one it was given on.
    text: list[Excerpt]
    aliases: list[str]
    label: StoredLabel | None

    @property
    def live_url(self) -> str:
        url = self.record.final_url or ""
        return url if url.startswith(("http://", "https://")) else f"http://{self.record.domain}/"


def read_domain_detail(connection: Connection, domain: str, *, blind: bool = False) -> DomainDetail:
    """A `blind` one has no word of what the machine, or anyone else, made of the site."""
    # A name in a batch may have left the list since.
    record = read_record(connection, domain) or Record(domain, Status.UNSEEN.value, Reason.NOT_REACHED.value)
    site = read_site(connection, domain)
    if blind:
        seen = {name: getattr(record, name) for name in ("final_url", "title", "language", "redirects_to", "read_at")}
        record = Record(domain, "", "", structure=record.structure or _pages_as_sitemap(site), **seen)
    return DomainDetail(
        record,
        text_digest(connection, domain),
        excerpts(site, record.verdicts) if site else [],
        [row.domain for row in same_site(connection, domain, MAX_ALIASES)[1 : MAX_ALIASES + 1]],
        None if blind else read_label(connection, domain),
    )


def _pages_as_sitemap(site: Site | None) -> dict[str, Any] | None:
    """Only active sites have a sitemap, so the lack of one would give the machine's verdict away."""
    nodes = [{"url": page.url, "title": page.title, "children": []} for page in (site.pages if site else ())]
    return {"sitemap": nodes[0] | {"children": nodes[1:]}} if nodes else None


def text_digest(connection: Connection, domain: str) -> str:
    return connection.scalar(select(records.c.digest).where(records.c.domain == domain)) or ""


def find_record(connection: Connection, typed: str) -> Record:
    """By a name or URL in any spelling."""
    domain = domain_of(typed)
    if (record := read_record(connection, domain)) is None:
        raise MissingError(f"{domain} is not in the store")
    return record


def read_history(connection: Connection, domain: str) -> Sequence[Row[Any]]:
    """The machine's changes, the latest first."""
    columns = history.c["night", "at", "cause", "status", "reason", "category", "sector", "version"]
    query = select(*columns).where(history.c.domain == domain).order_by(history.c.id.desc())
    return connection.execute(query.limit(MAX_HISTORY)).all()

"""All that a page shows of one domain."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.site import Site
from crawler.core.status import Reason, Status
from registry.app.excerpts import Excerpt, excerpts
from registry.core.record import Record
from registry.formats.lists import domain_of
from registry.review.labels import MissingError
from registry.store.labels import StoredLabel, read_label
from registry.store.records import read_record, read_site, read_stored
from registry.store.same_site import same_site

MAX_ALIASES = 8


@dataclass(frozen=True)
class DomainDetail:
    record: Record
    digest: str  # Of the text, so that an answer can say which one it was given on.
    verdicts: dict[str, Any]  # By classifier, in the taxonomy asked for.
    text: list[Excerpt]
    aliases: list[str]
    label: StoredLabel | None

    @property
    def live_url(self) -> str:
        url = self.record.final_url or ""
        return url if url.startswith(("http://", "https://")) else f"http://{self.record.domain}/"


def read_domain_detail(connection: Connection, domain: str, taxonomy: str, *, blind: bool = False) -> DomainDetail:
    """With `blind`, every verdict and label is left out."""
    # A name in a batch may have left the list since.
    record = read_record(connection, domain) or Record(domain, Status.UNSEEN.value, Reason.NOT_REACHED.value)
    site = read_site(connection, domain)
    if blind:
        seen = {name: getattr(record, name) for name in ("final_url", "title", "language", "redirects_to", "read_at")}
        record = Record(domain, "", "", structure=record.structure or _pages_as_sitemap(site), **seen)
    verdicts = verdicts_of(record, taxonomy)
    return DomainDetail(
        record,
        text_digest(connection, domain),
        verdicts,
        excerpts(site, verdicts) if site else [],
        [row.domain for row in same_site(connection, domain, MAX_ALIASES)[1 : MAX_ALIASES + 1]],
        None if blind else read_label(connection, domain, taxonomy),
    )


def verdicts_of(record: Record, taxonomy: str) -> dict[str, Any]:
    if taxonomy == DEFAULT_TAXONOMY:
        return record.verdicts or {}
    verdicts: dict[str, Any] = (record.taxonomies or {}).get(taxonomy, {}).get("verdicts", {})
    return verdicts


def _pages_as_sitemap(site: Site | None) -> dict[str, Any] | None:
    """Only active sites have a sitemap, so the lack of one would give the machine's verdict away."""
    nodes = [{"url": page.url, "title": page.title, "children": []} for page in (site.pages if site else ())]
    return {"sitemap": nodes[0] | {"children": nodes[1:]}} if nodes else None


def text_digest(connection: Connection, domain: str) -> str:
    return read_stored(connection, domain, ["digest"]).get("digest") or ""


def find_record(connection: Connection, typed: str) -> Record:
    """The record of a name or URL in any spelling. Raises MissingError if there is none."""
    domain = domain_of(typed)
    if (record := read_record(connection, domain)) is None:
        raise MissingError(f"{domain} is not in the store")
    return record

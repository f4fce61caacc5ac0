"""What the census says of one domain. docs/record.md describes each field."""

from dataclasses import dataclass, fields
from typing import Any

NIGHT, ARCHIVE = "night", "archive"


@dataclass(frozen=True, slots=True)
class Record:
    domain: str
    status: str
    reason: str
    final_url: str | None = None
    title: str | None = None
    language: str | None = None
    redirects_to: str | None = None
    pages: tuple[str, ...] = ()
    category: str | None = None
    secondary: str | None = None
    sector: str | None = None
    confidence: float | None = None
    caveat: str | None = None
    agrifood_score: float | None = None
    verdicts: dict[str, Any] | None = None
    agreement: bool | None = None
    taxonomies: dict[str, Any] | None = None
    label: dict[str, Any] | None = None
    structure: dict[str, Any] | None = None
    addresses: tuple[str, ...] = ()
    name_servers: tuple[str, ...] = ()
    certificate: str | None = None
    generator: str | None = None
    cms: str | None = None
    shop: bool | None = None
    postcode: str | None = None
    province: str | None = None
    region: str | None = None
    vat_number: str | None = None
    from_urls: dict[str, Any] | None = None
    version: str | None = None
    source: str = NIGHT
    night: int | None = None
    seen_at: str | None = None
    read_at: str | None = None
    unseen_nights: int = 0
    unseen_reason: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS}


FIELDS = tuple(field.name for field in fields(Record))

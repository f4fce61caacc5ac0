"""What the census says of one domain. docs/record.md describes each field.

The store's columns, the exports' types and the API's schema all follow from the annotations of `Record`.
"""

from dataclasses import dataclass, fields
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

NIGHT, ARCHIVE = "night", "archive"


class Kept(Enum):
    """Where the store keeps a field."""

    COLUMN = auto()  # In a column of `records`, which queries can use. A list is joined by spaces.
    WHEN_SAVED = auto()  # The same, but its value is set by the save and not by the visit.
    DETAILS = auto()  # In compressed JSON, apart from the narrow row.
    ELSEWHERE = auto()  # In tables of its own, which are joined when a record is read.


@dataclass(frozen=True, slots=True)
class Record:
    domain: str
    status: str
    reason: str
    final_url: str | None = None
    title: str | None = None
    language: str | None = None
    redirects_to: str | None = None
    pages: Annotated[tuple[str, ...], Kept.DETAILS] = ()
    partial: bool | None = None
    category: str | None = None
    secondary: str | None = None
    sector: str | None = None
    confidence: float | None = None
    caveat: str | None = None
    agrifood_score: float | None = None
    verdicts: Annotated[dict[str, Any] | None, Kept.DETAILS] = None
    agreement: bool | None = None
    industry: str | None = None
    industry_confidence: float | None = None
    activity: str | None = None
    taxonomies: Annotated[dict[str, Any] | None, Kept.ELSEWHERE] = None
    label: Annotated[dict[str, Any] | None, Kept.ELSEWHERE] = None
    structure: Annotated[dict[str, Any] | None, Kept.DETAILS] = None
    site_kind: str | None = None
    addresses: tuple[str, ...] = ()
    name_servers: tuple[str, ...] = ()
    certificate: str | None = None
    mail: Annotated[bool | None, Kept.WHEN_SAVED] = None
    spf: Annotated[bool | None, Kept.WHEN_SAVED] = None
    dmarc: Annotated[str | None, Kept.WHEN_SAVED] = None
    dnssec: Annotated[bool | None, Kept.WHEN_SAVED] = None
    ipv6: Annotated[bool | None, Kept.WHEN_SAVED] = None
    dns_read_at: Annotated[str | None, Kept.WHEN_SAVED] = None
    asn: Annotated[int | None, Kept.WHEN_SAVED] = None
    network_name: Annotated[str | None, Kept.WHEN_SAVED] = None
    network_country: Annotated[str | None, Kept.WHEN_SAVED] = None
    registrar: Annotated[str | None, Kept.WHEN_SAVED] = None
    generator: str | None = None
    cms: str | None = None
    shop: bool | None = None
    postcode: str | None = None
    province: str | None = None
    region: str | None = None
    vat_number: str | None = None
    login_form: bool | None = None
    flags: tuple[str, ...] | None = ()
    flag_evidence: Annotated[dict[str, Any] | None, Kept.DETAILS] = None
    from_urls: Annotated[dict[str, Any] | None, Kept.ELSEWHERE] = None
    version: str | None = None
    source: Annotated[str, Kept.WHEN_SAVED] = NIGHT
    night: Annotated[int | None, Kept.WHEN_SAVED] = None
    seen_at: Annotated[str | None, Kept.WHEN_SAVED] = None
    read_at: Annotated[str | None, Kept.WHEN_SAVED] = None
    unseen_nights: Annotated[int, Kept.WHEN_SAVED] = 0
    unseen_reason: Annotated[str | None, Kept.WHEN_SAVED] = None

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS}


@dataclass(frozen=True)
class FieldType:
    base: type  # str, int, float, bool, tuple (of texts) or dict.
    nullable: bool
    kept: Kept


def _field_type(annotation: Any) -> FieldType:
    annotation, kept = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, Kept.COLUMN)
    options = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    return FieldType(get_origin(options[0]) or options[0], NoneType in options, kept)


FIELD_TYPES = {field.name: _field_type(field.type) for field in fields(Record)}
FIELDS = tuple(FIELD_TYPES)


def fields_kept(*places: Kept) -> tuple[str, ...]:
    return tuple(name for name, field in FIELD_TYPES.items() if field.kept in places)


def same_named(source: object) -> dict[str, Any]:
    """The attributes of `source` that are named as fields of the record."""
    return {name: getattr(source, name) for name in FIELDS if hasattr(source, name)}

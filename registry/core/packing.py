"""A record in the parts that are stored apart: a narrow row, its bulky details, its further answers, and the Site."""

from collections.abc import Mapping
from typing import Any

import msgspec
import zstandard

from crawler.core.site import Site, Validators
from registry.core.record import FIELD_TYPES, Kept, Record, fields_kept

_DETAILS, _FROM_VISIT, _WHEN_SAVED = map(fields_kept, (Kept.DETAILS, Kept.COLUMN, Kept.WHEN_SAVED))
_LISTS = tuple(name for name in _FROM_VISIT if FIELD_TYPES[name].base is tuple)
_site_decoder = msgspec.msgpack.Decoder(Site)


class PackedAnswer(msgspec.Struct, frozen=True, array_like=True):
    """A site's answer in one taxonomy: the columns of the answers table, and the whole of it as compressed JSON."""

    taxonomy: str
    category: str | None
    confidence: float | None
    dictionary_category: str | None
    svm_category: str | None
    agreement: bool | None
    details: bytes


class PackedRecord(msgspec.Struct, frozen=True, array_like=True):
    row: dict[str, Any]  # Columns of the records table.
    details: bytes | None = None
    site: bytes | None = None
    answers: tuple[PackedAnswer, ...] = ()
    terms: bytes | None = None  # For the search index. It comes with `site`.
    profile: bytes | None = None  # For topics.


def pack_answer(taxonomy: str, answer: Mapping[str, Any]) -> PackedAnswer:
    """Pack one entry of a record's `taxonomies`."""
    verdicts = answer.get("verdicts", {})
    return PackedAnswer(
        taxonomy,
        answer["category"],
        answer.get("confidence"),
        verdicts.get("dictionary", answer)["category"],
        verdicts.get("svm", {}).get("category"),
        answer.get("agreement"),
        zstandard.compress(msgspec.json.encode(answer), 3),
    )


def pack_site(site: Site) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(site), 3)


def unpack_site(packed: bytes) -> Site:
    return _site_decoder.decode(zstandard.decompress(packed))


def pack_terms(site: Site) -> bytes:
    """The site's terms for the search index."""
    from registry.core.search_terms import term_reader  # Only a process that reads sites pays for the lexicon.

    return zstandard.compress(msgspec.msgpack.encode(term_reader().read(site)), 3)


def unpack_details(packed: bytes | None) -> dict[str, Any]:
    return msgspec.json.decode(zstandard.decompress(packed), type=dict[str, Any]) if packed else {}


def unpack_validators(text: str | None) -> Validators | None:
    return msgspec.json.decode(text, type=Validators) if text else None


def hosting_columns(site: Site | Record) -> dict[str, Any]:
    return {
        "address": site.addresses[0] if site.addresses else None,
        "addresses": " ".join(site.addresses),
        "name_servers": " ".join(site.name_servers).replace("\0", ""),
        "certificate": site.certificate,
    }


def pack_validators(site: Site | None) -> str | None:
    return msgspec.json.encode(site.validators).decode() if site and site.validators else None


def pack(record: Record, site: Site | None = None, *, already_stored: bool = False) -> PackedRecord:
    """The record as it is stored, with its site unless that is `already_stored`."""
    row = {name: getattr(record, name) for name in _FROM_VISIT}
    row.update({name: " ".join(row[name]) for name in _LISTS if row[name] is not None})
    for name, value in row.items():
        if isinstance(value, str) and "\0" in value:  # PostgreSQL refuses NUL in text.
            row[name] = value.replace("\0", "")
    verdicts = record.verdicts or {}
    row.update(
        hosting_columns(record),
        dictionary_category=verdicts.get("dictionary", {}).get("category"),
        svm_category=verdicts.get("svm", {}).get("category"),
        further_categories=" ".join(f"{k}={v['category']}" for k, v in (record.taxonomies or {}).items()) or None,
        pages_read=len(record.pages),
        pages_known=_pages_known(record.structure) if record.structure else None,
        words=sum(page.words for page in site.pages) if site else 0,
        digest=site.pages[0].digest if site and site.pages else None,
        validators=pack_validators(site),
    )
    details = {name: value for name in _DETAILS if (value := getattr(record, name))}
    new_site = site if site and site.pages and not already_stored else None
    return PackedRecord(
        row,
        zstandard.compress(msgspec.json.encode(details), 3) if details else None,
        pack_site(new_site) if new_site else None,
        tuple(pack_answer(name, answer) for name, answer in (record.taxonomies or {}).items()),
        pack_terms(new_site) if new_site else None,
    )


def _pages_known(structure: Mapping[str, Any]) -> int:
    """The sitemap leaves some pages out, so the summary's own count holds where there is one."""
    return int(structure.get("coverage", {}).get("pages_seen") or _count_pages(structure["sitemap"]))


def _count_pages(node: Mapping[str, Any] | None) -> int:
    return 1 + sum(map(_count_pages, node["children"])) if node else 0


def unpack(row: Mapping[Any, Any], details: bytes | None) -> Record:
    """The record of a row of `records` or `current`, and its packed details."""
    values = {name: row[name] for name in _FROM_VISIT}
    values.update({name: row[name] for name in _WHEN_SAVED if name in row})
    for name in _LISTS:
        values[name] = None if row[name] is None and FIELD_TYPES[name].nullable else tuple((row[name] or "").split())
    values.update(unpack_details(details))
    values["pages"] = tuple(values.get("pages", ()))
    values["taxonomies"] = row.get("taxonomies")
    values["from_urls"] = unpack_details(row.get("from_urls")) or None
    if row.get("label"):
        values["label"] = {
            "answer": row["label"],
            "by": row["labelled_by"],
            "at": row["labelled_at"],
            "machine_status": row["machine_status"],
            "machine_category": row["machine_category"],
        }
    return Record(**values)

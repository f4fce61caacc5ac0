"""Write records, and the history of what they changed."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from crawler.core.site import Flag
from crawler.core.status import Reason, Status
from registry.core.packing import PackedRecord, unpack_validators
from registry.core.record import ARCHIVE
from registry.store.answers import delete_answers, save_answers
from registry.store.database import insert_into, upsert
from registry.store.profiles import expire_profiles, save_profiles
from registry.store.search_index import save_terms
from registry.store.tables.nights import nights
from registry.store.tables.records import details, erased, history, records, sites

SHUFFLE_PRIME = 2**31 - 1
TRACKED = ("status", "reason", "category", "sector", "industry", "flags", "shop", "login_form")


def shuffle_of(domain: str) -> int:
    return zlib.crc32(domain.encode()) % SHUFFLE_PRIME


def erasure_digest(kind: str, value: str) -> str:
    """`kind` is domain or registrant. The digest recognises the value without spelling it out."""
    return hashlib.sha256(f"{kind} {' '.join(value.casefold().split())}".encode()).hexdigest()


def erased_digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(erased.c.digest)))


def erased_among(connection: Connection, domains: Iterable[str | None]) -> set[str]:
    by_digest = {erasure_digest("domain", domain): domain for domain in domains if domain}
    query = select(erased.c.digest).where(erased.c.digest.in_(by_digest))
    return {by_digest[digest] for digest in connection.scalars(query)} if by_digest else set()


def update_records(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has a `domain`, and all have the same columns."""
    if rows:
        changes = [{("key" if name == "domain" else name): value for name, value in row.items()} for row in rows]
        connection.execute(update(records).where(records.c.domain == bindparam("key")), changes)


def save_details(connection: Connection, packed_records: Sequence[PackedRecord]) -> None:
    upsert(connection, details, [{"domain": p.row["domain"], "packed": p.details} for p in packed_records if p.details])
    if bare := [p.row["domain"] for p in packed_records if not p.details]:
        connection.execute(delete(details).where(details.c.domain.in_(bare)))
    save_profiles(connection, {p.row["domain"]: p.profile for p in packed_records})
    save_answers(connection, [(p.row["domain"], answer) for p in packed_records for answer in p.answers])
    delete_answers(connection, [p.row["domain"] for p in packed_records if p.row["status"] != Status.ACTIVE])


def save_sites(connection: Connection, packed_records: Sequence[PackedRecord], at: str) -> None:
    rows = [{"domain": p.row["domain"], "stored_at": at, "packed": p.site} for p in packed_records if p.site]
    upsert(connection, sites, rows)
    save_terms(connection, {p.row["domain"]: p.terms for p in packed_records if p.terms})
    if bare := [p.row["domain"] for p in packed_records if not p.site]:
        connection.execute(delete(sites).where(sites.c.domain.in_(bare)))


def expire_sites(connection: Connection, before: str) -> int:
    """Delete the text that was stored before this time, with the profiles made from it, and count the sites."""
    expire_profiles(connection, before)
    return connection.execute(delete(sites).where(sites.c.stored_at < before)).rowcount


def night_of_a_change(connection: Connection) -> int:
    """For a change that no night makes: the unfinished night, or else the next."""
    last = connection.execute(select(nights.c.id, nights.c.finished_at).order_by(nights.c.id.desc())).first()
    return int(last.id + bool(last.finished_at)) if last else 1


def save_changes(
    connection: Connection,
    pairs: Iterable[tuple[Mapping[Any, Any], Mapping[str, Any]]],
    *,
    night: int,
    at: str,
    cause: str,
) -> None:
    """A history row for each (before, after) that differ."""
    rows = [
        {"night": night, "at": at, "cause": "model" if _only_lists_differ(before, after) else cause}
        | {name: after[name] for name in ("domain", *TRACKED, "version")}
        for before, after in pairs
        if before["source"] == ARCHIVE or any(before[name] != after[name] for name in TRACKED)
    ]
    if rows:
        connection.execute(insert(history), rows)


def _only_lists_differ(before: Mapping[Any, Any], after: Mapping[str, Any]) -> bool:
    """Whether new word lists, and not the site, explain its other flags. Hidden links leave a site looking the same."""
    same = ("title", *(name for name in TRACKED if name != "flags"))
    if before["source"] == ARCHIVE or any(before[name] != after[name] for name in same):
        return False
    old, new = (unpack_validators(row.get("validators")) for row in (before, after))
    is_explained = old.signals != new.signals if old and new else before["digest"] == after["digest"]
    return is_explained and Flag.HIDDEN_LINKS not in f"{before['flags']} {after['flags']}".split()


def read_before(connection: Connection, domains: Sequence[str]) -> dict[str, Mapping[Any, Any]]:
    """What saving needs to know of the records that it may replace. It locks them."""
    names = (
        *("domain", "source", "night", "seen_at", "unseen_nights", "unseen_reason", "doubt_nights", *TRACKED),
        *("partial", "pages_read", "words", "digest", "title", "redirects_to", "addresses", "validators"),
    )
    query = select(*(records.c[name] for name in names)).where(records.c.domain.in_(domains))
    rows = connection.execute(query.order_by(records.c.domain).with_for_update()).mappings()
    return {row["domain"]: row for row in rows}


def read_outdated(connection: Connection, version: str, after: str, limit: int) -> Sequence[Any]:
    """The next active sites, by name, that another version classified: `domain`, `category`, `sector` and `packed`."""
    query = (
        select(records.c.domain, records.c.category, records.c.sector, sites.c.packed)
        .outerjoin(sites, sites.c.domain == records.c.domain)
        .where(records.c.status == Status.ACTIVE.value, func.coalesce(records.c.version, "") != version)
    )
    return connection.execute(query.where(records.c.domain > after).order_by(records.c.domain).limit(limit)).all()


def save_reclassified(connection: Connection, packed_records: Sequence[PackedRecord], *, night: int, at: str) -> None:
    """New answers for stored text. When and where the site was seen stays as it is."""
    before = read_before(connection, [packed.row["domain"] for packed in packed_records])
    packed_records = [packed for packed in packed_records if packed.row["domain"] in before]
    seen_later = ("address", "addresses", "name_servers", "certificate", "validators")
    update_records(connection, [{k: v for k, v in p.row.items() if k not in seen_later} for p in packed_records])
    save_details(connection, packed_records)
    pairs = ((before[p.row["domain"]], p.row) for p in packed_records)
    save_changes(connection, (p for p in pairs if p[0]["source"] != ARCHIVE), night=night, at=at, cause="model")


def read_archived_visits(connection: Connection, domains: Sequence[str]) -> dict[tuple[str, str], Mapping[Any, Any]]:
    """The records that came from these domains' archived pages, by domain and time of capture."""
    query = select(*records.c["domain", "seen_at", "status", "pages_read", "version"]).where(
        records.c.source == ARCHIVE, records.c.reason != Reason.URLS_ONLY.value, records.c.domain.in_(domains)
    )
    return {(row["domain"], row["seen_at"]): row for row in connection.execute(query).mappings()}


def save_archived(connection: Connection, captures: Sequence[tuple[PackedRecord, str]], *, at: str) -> int:
    """Store (record, capture time) pairs, one a domain, and say how many were kept.

    A capture never replaces what a night saw, nor a later capture. One that could not tell never replaces one that
    could.
    """
    gone = erased_among(connection, (p.row[name] for p, _ in captures for name in ("domain", "redirects_to")))
    captures = [(p, when) for p, when in captures if gone.isdisjoint((p.row["domain"], p.row["redirects_to"]))]
    if not captures:
        return 0
    domains = [packed.row["domain"] for packed, _ in captures]
    blank = [{"domain": domain, "listed": False, "shuffle": shuffle_of(domain)} for domain in domains]
    connection.execute(insert_into(connection, records).on_conflict_do_nothing(), blank)
    before = read_before(connection, domains)
    kept = [(p, when) for p, when in captures if _capture_wins(before[p.row["domain"]], p.row, when)]
    update_records(connection, [{**p.row, "source": ARCHIVE, "seen_at": when, "read_at": when} for p, when in kept])
    save_details(connection, [packed for packed, _ in kept])
    save_sites(connection, [packed for packed, _ in kept], at)
    return len(kept)


def _capture_wins(before: Mapping[Any, Any], row: Mapping[str, Any], when: str) -> bool:
    def worth(answer: Mapping[Any, Any]) -> tuple[bool, bool]:
        return answer["status"] != "unseen", answer["reason"] not in (Reason.URLS_ONLY, Reason.NOT_REACHED)

    return before["night"] is None and (worth(row), when) >= (worth(before), before["seen_at"] or "")

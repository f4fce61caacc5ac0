"""Store tonight's answers, leaving the old record standing where the new one tells less."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from crawler.core.status import ANSWERED, DNS_FAULTS, Reason, Status
from registry.core.packing import PackedRecord, unpack_site
from registry.core.record import NIGHT
from registry.review.recheck import SAME_SITE, likeness
from registry.store import saving
from registry.store.records import read_site

Stored = Mapping[str, Any]  # A row of `saving.read_before`.
_HOSTING = ("domain", "address", "addresses", "name_servers", "certificate")


class RecordUpdate(NamedTuple):
    record: PackedRecord
    unchanged: bool = False
    excused: bool = False  # An `unseen` that never replaces a known record, however long it has lasted.


def save_records(
    connection: Connection,
    updates: Sequence[RecordUpdate],
    before: Mapping[str, Stored],
    *,
    night: int,
    patience: int,
    at: str,
) -> None:
    """Write records and their history. An `unseen` replaces a known record once it has lasted `patience` nights."""
    seen = {"night": night, "seen_at": at, "unseen_nights": 0, "unseen_reason": None, "doubt_nights": 0}
    unchanged, fuller, standing, replaced = [], [], [], []
    packed_records: list[PackedRecord] = []
    for update in updates:
        row, old = update.record.row, before[update.record.row["domain"]]
        times: dict[str, Any] = {**seen, "read_at": at}
        if update.unchanged:
            unchanged.append({**row, **seen})
            continue
        if row["partial"] and _is_fuller(connection, old, update.record):
            # Without validators the next visit reads the site in full.
            fuller.append({**{name: row[name] for name in _HOSTING}, **seen, "validators": None})
            continue
        if row["status"] == Status.UNSEEN:
            reason = Reason(row["reason"])
            times = {"night": night, "unseen_nights": old["unseen_nights"] + 1, "unseen_reason": row["reason"]}
            # A night of DNS failure is counted after the verdict, and only if the resolver was sound.
            times["doubt_nights"] = _doubt_nights(old, reason) + (reason is Reason.HOST_NOTICE)
            if _stands(old, reason, patience, update.excused):
                standing.append({"domain": row["domain"], **times})
                continue
            times.update(seen_at=old["seen_at"] if old["source"] == NIGHT else None, read_at=None)
        replaced.append({**row, **times, "source": NIGHT})
        packed_records.append(update.record)
    for rows in (unchanged, fuller, standing, replaced):
        saving.update_records(connection, rows)
    saving.save_details(connection, packed_records)
    saving.save_sites(connection, packed_records, at)
    pairs = [(before[packed.row["domain"]], packed.row) for packed in packed_records]
    saving.save_changes(connection, (p for p in pairs if not _is_new_reading(*p)), night=night, at=at, cause="web")
    saving.save_changes(connection, (p for p in pairs if _is_new_reading(*p)), night=night, at=at, cause="model")


def is_last_doubtful_night(old: Stored, reason: Reason, patience: int) -> bool:
    """Whether a DNS failure or a host's notice has lasted long enough, with tonight, to be believed."""
    return _doubt_nights(old, reason) + 1 >= patience


def _doubt_nights(old: Stored, reason: Reason) -> int:
    alike = DNS_FAULTS if reason in DNS_FAULTS else (reason,)
    return int(old["doubt_nights"]) if old["unseen_reason"] in alike else 0


def _stands(old: Stored, reason: Reason, patience: int, excused: bool) -> bool:
    if old["source"] != NIGHT:
        return False
    if old["status"] != Status.UNSEEN:
        return bool(excused or old["unseen_nights"] + 1 < patience)
    # One night without DNS says less than what the site itself last did, such as showing an error page.
    return reason in DNS_FAULTS and old["unseen_reason"] not in (None, *DNS_FAULTS)


def _is_new_reading(old: Stored, new: Stored) -> bool:
    """Whether a change comes from our reading of the same home page: new parking signals, or more of the site."""
    if old["source"] != NIGHT or not {old["status"], new["status"]} <= {*ANSWERED}:
        return False
    if not (old["digest"] and new["digest"]) or any(old[name] != new[name] for name in ("addresses", "redirects_to")):
        return False
    if old["reason"] == new["reason"]:
        return bool(old["partial"] and old["digest"] == new["digest"])
    return bool(old["digest"].partition("+")[0] == new["digest"].partition("+")[0])  # New lists may flag it too.


def is_same_site(connection: Connection, old: Stored, new: PackedRecord) -> bool:
    """Compare tonight's text with the stored text, or the titles where that has expired."""
    if old["digest"] == new.row["digest"]:
        return True
    if new.site and (stored := read_site(connection, old["domain"])):
        return likeness(stored, unpack_site(new.site)) >= SAME_SITE
    return bool(old["title"] == new.row["title"])


def _is_fuller(connection: Connection, old: Stored, new: PackedRecord) -> bool:
    """Whether the stored record is of the same site as a partial visit, and holds more of it."""
    if old["source"] != NIGHT or old["status"] != Status.ACTIVE:
        return False
    pages, new_pages = old["pages_read"] or 0, new.row["pages_read"]
    has_more = pages > new_pages or (pages == new_pages and not old["partial"] and old["words"] >= new.row["words"])
    return has_more and is_same_site(connection, old, new)

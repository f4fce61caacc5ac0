"""End a night: settle what still waits, check its health, expire old text, and note what it could not finish."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection

from crawler.core.clock import DAY, seconds_of, stamp
from crawler.core.status import DENIALS, Reason
from registry.core.job import Job
from registry.core.packing import PackedRecord
from registry.engine.night.health import check_health
from registry.engine.night.totals import keep_totals
from registry.engine.writing.batch_writer import BatchWriter
from registry.engine.writing.notices import HostNotice, find_notices
from registry.engine.writing.outcomes import Outcome, save_outcomes, unvisited, without_erased_targets
from registry.engine.writing.replacing import RecordUpdate, save_records
from registry.review.recheck import recheck_labels
from registry.store import dns_facts, nights, saving, search_index, tries

FEWEST_LEFT = 4  # An address with fewer names left was only being visited when the night ended.


def finish_night(
    connection: Connection,
    writer: BatchWriter,
    ending: str,
    counters: Mapping[str, int],
    stalled: Mapping[str, float] | None = None,
) -> None:
    """Close the night's row. `stalled` gives the seconds that each address spent paused or dead."""
    now = writer.clock()
    seconds = now - seconds_of(nights.find_night(connection, writer.night).started_at)
    full, held_up = _unfinished(connection, seconds, stalled or {}) if ending == "deadline" else ([], [])
    _settle_retries(connection, writer)
    tries.doubt_refusals(connection)
    notices = find_notices(connection, writer.settings.unseen_nights)
    troubles = check_health(connection, writer.night, notices)
    _drop_notice_pages(connection, writer, notices)
    _settle_deferred(connection, writer, troubles, {domain for notice in notices for domain in notice.held})
    if "resolver" not in troubles:
        tries.add_lame_night(connection)
        dns_facts.clear_dead_names(connection, writer.night, stamp(now))
        recheck_labels(connection)  # A filter's own page in place of a site must not cost that site its label.
    if saving.expire_sites(connection, stamp(max(0, now - writer.settings.keep_text_days * DAY))):
        search_index.compact(connection)
    keep_totals(connection, writer.night)
    nights.update_night(
        connection,
        writer.night,
        finished_at=stamp(writer.clock()),
        ending=ending,
        full_addresses=full,
        stalled_addresses=held_up,
        counters=dict(sorted(counters.items())),
    )


def _settle_retries(connection: Connection, writer: BatchWriter) -> None:
    for rows in tries.waiting_retries(connection):
        # One refusal that the night had no time to try again is no proof that there is no site.
        reasons = [Reason.CONNECTION_FAILED if row.reason == Reason.REFUSED else Reason(row.reason) for row in rows]
        outcomes = [
            unvisited(Job(row.domain, row.tries, row.address), reason, final=True)
            for row, reason in zip(rows, reasons, strict=True)
        ]
        save_outcomes(connection, outcomes, writer.night, writer.settings, writer.clock())


def _settle_deferred(connection: Connection, writer: BatchWriter, troubles: set[str], held: set[str]) -> None:
    """Store each record that waited for the verdict: as it is, or as `unseen` if the trouble was ours."""
    doubts: dict[str, Reason] = {}
    if "resolver" in troubles:
        doubts |= dict.fromkeys(DENIALS, Reason.DNS_FAILURE)
    if "network" in troubles:
        doubts[Reason.REFUSED] = Reason.CONNECTION_FAILED
    patience = writer.settings.unseen_nights
    for rows in tries.deferred_work(connection):
        first = [
            Outcome(Job(r.domain, 0, r.address), msgspec.msgpack.decode(r.deferred, type=PackedRecord)) for r in rows
        ]
        updates = []
        for row, outcome in zip(rows, without_erased_targets(connection, first), strict=True):
            if row.domain in held or outcome.record.row["redirects_to"] in held:
                update = RecordUpdate(unvisited(outcome.job, Reason.HOST_NOTICE).record, excused=True)
            elif outcome.failed_lookup and "resolver" in troubles:
                update = RecordUpdate(outcome.record, excused=patience > 1)
            elif outcome.failed_lookup:
                update = RecordUpdate(_with_reason(outcome.record, Reason.LAME))
            elif row.reason in doubts or row.reason == Reason.BLOCKED:
                update = RecordUpdate(_with_reason(outcome.record, doubts.get(row.reason, Reason.BLOCKED)))
            else:
                update = RecordUpdate(outcome.record)
            updates.append(update)
        _save_verdicts(connection, writer, [outcome.reason for outcome in first], updates, patience)


def _with_reason(packed: PackedRecord, reason: Reason) -> PackedRecord:
    return PackedRecord({**packed.row, "status": reason.status.value, "reason": reason.value})


def _drop_notice_pages(connection: Connection, writer: BatchWriter, notices: Sequence[HostNotice]) -> None:
    """Make `unseen` the names that had no site to keep, and were stored with a host's notice as their page."""
    for notice in notices:
        for address in notice.addresses:
            rows = tries.newcomers_with_page(connection, address, sorted(notice.digests)[: tries.BATCH])
            for start in range(0, len(rows), tries.BATCH):
                some = rows[start : start + tries.BATCH]
                updates = [RecordUpdate(unvisited(Job(r.domain, 0, address), Reason.HOST_NOTICE).record) for r in some]
                _save_verdicts(connection, writer, [Reason(row.reason) for row in some], updates, patience=1)


def _save_verdicts(
    connection: Connection,
    writer: BatchWriter,
    counted: Sequence[Reason],
    updates: Sequence[RecordUpdate],
    patience: int,
) -> None:
    """Store these records, and correct the night's counts, which took them with the reasons in `counted`."""
    rows = [update.record.row for update in updates]
    before = saving.read_before(connection, [row["domain"] for row in rows])
    save_records(connection, updates, before, night=writer.night, patience=patience, at=stamp(writer.clock()))
    tries.update_tries(connection, [{"key": row["domain"], "reason": row["reason"], "deferred": None} for row in rows])
    counts = Counter(Reason(row["reason"]).status.name.lower() for row in rows)
    counts.subtract(reason.status.name.lower() for reason in counted)
    nights.add_counts(connection, writer.night, counts)


def _unfinished(
    connection: Connection, seconds: float, stalled: Mapping[str, float]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The addresses too full for a night of this length, and those that were left only because they were stalled."""
    full, held_up = [], []
    for progress in tries.unfinished_addresses(connection, FEWEST_LEFT):
        address, domains, reached = progress[:3]
        entry = {"address": address, "domains": domains, "reached": reached}
        paused = min(seconds, stalled.get(address, 0.0))
        working = seconds - paused
        if reached > 1 and (span := (progress.last_done or 0) - (progress.first_done or 0)) > 0:
            working = min(working, span * reached / (reached - 1))  # It may have waited its turn, or stopped answering.
        if reached and domains * working / reached > seconds:
            in_a_night = reached * seconds / (seconds - paused)
            full.append(entry | {"nights": math.ceil(domains / in_a_night)})
        elif paused:
            held_up.append(entry | {"seconds": round(paused)})
    return full, held_up

"""Decide what follows a try: its record is stored, waits for the night's verdict, or the name is tried again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
from sqlalchemy import Connection

from crawler.core.clock import stamp
from crawler.core.status import ANSWERED, DENIALS, DNS_FAULTS, Reason
from registry.core.job import UNRESOLVED, Job
from registry.core.packing import PackedRecord
from registry.core.record import NIGHT
from registry.core.settings import NightSettings
from registry.engine.analysis import unvisited_record
from registry.engine.writing.notices import may_be_notice
from registry.engine.writing.replacing import RecordUpdate, Stored, is_last_doubtful_night, save_records
from registry.store import nights, saving, tries
from registry.store.robots import save_robots_answers
from registry.store.work import WorkState

MAX_TRIES = 3
_TRIED_TWICE = (Reason.REFUSED, Reason.BLOCKED)  # A server that is restarting refuses connections for a moment.
_RESOLVER_REASONS = (*DNS_FAULTS, Reason.OUTSIDE_NETWORKS)  # A filter may answer 0.0.0.0.


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of one try."""

    job: Job
    record: PackedRecord  # For an unchanged site, only the columns that tonight's one request can tell.
    unchanged: bool = False
    reclassified: PackedRecord | None = None  # Tonight's model on the stored text.
    final: bool = False  # No further try, whatever the reason.
    robots_answers: dict[str, bool] = field(default_factory=dict)  # As in `Site`.
    deepens: bool = False  # It is no try, but a fuller reading of a site whose home page was stored tonight.

    @property
    def reason(self) -> Reason:
        return Reason.READ if self.unchanged else Reason(self.record.row["reason"])

    @property
    def is_partial(self) -> bool:
        return bool(self.record.row.get("partial"))

    @property
    def failed_lookup(self) -> bool:
        """Whether DNS failed for the name itself, and not for one that it forwards to."""
        return self.reason in DNS_FAULTS and self.job.address == UNRESOLVED

    @property
    def is_settled(self) -> bool:
        """Whether this is the name's last try tonight."""
        may_improve = self.reason.is_transient or self.is_partial
        may_improve |= self.reason in _TRIED_TWICE and self.job.tries == 0
        return self.final or not may_improve or self.job.tries + 1 >= MAX_TRIES


def unvisited(job: Job, reason: Reason, *, final: bool = False) -> Outcome:
    """The outcome of a try that read no page."""
    return Outcome(job, unvisited_record(job, reason), final=final)


def save_outcomes(
    connection: Connection, outcomes: Sequence[Outcome], night: int, settings: NightSettings, now: float
) -> None:
    """Store the records and mark them done, together. A try that was stored before is ignored."""
    made = _not_yet_stored(connection, [outcome for outcome in outcomes if not outcome.deepens])
    if made:
        _save_tries(connection, without_erased_targets(connection, made), night, settings, now)
    if fuller := [outcome for outcome in outcomes if outcome.deepens]:
        _save_deepened(connection, without_erased_targets(connection, fuller), night, stamp(now))


def _save_deepened(connection: Connection, outcomes: Sequence[Outcome], night: int, at: str) -> None:
    """Store each fuller reading. If the site failed or turned into something else, tonight's home page stands."""
    packed_records = {outcome.job.domain: outcome.record for outcome in outcomes if outcome.reason is Reason.READ}
    before, updates, rows = saving.read_before(connection, list(packed_records)), [], []
    for domain, deferred in tries.read_done(connection, packed_records):
        packed = packed_records[domain]
        if deferred is None and not may_be_notice(before[domain], packed):
            updates.append(RecordUpdate(packed))
        elif deferred and msgspec.msgpack.decode(deferred, type=PackedRecord).row["digest"] == packed.row["digest"]:
            rows.append({"key": domain, "deferred": msgspec.msgpack.encode(packed)})
    save_records(connection, updates, before, night=night, patience=1, at=at)
    tries.update_tries(connection, rows)


def _save_tries(
    connection: Connection, outcomes: Sequence[Outcome], night: int, settings: NightSettings, now: float
) -> None:
    at, patience = stamp(now), settings.unseen_nights
    save_robots_answers(connection, {outcome.job.domain: outcome.robots_answers for outcome in outcomes}, at)
    if reclassified := [outcome.reclassified for outcome in outcomes if outcome.reclassified]:
        saving.save_reclassified(connection, reclassified, night=night, at=at)
    before = saving.read_before(connection, [outcome.job.domain for outcome in outcomes])
    resolver_failed = "resolver" in nights.trouble_kinds(connection, night)
    updates, rows, counts = [], [], Counter[str]()
    for outcome in (_with_lasting_faults(outcome, before[outcome.job.domain]) for outcome in outcomes):
        job, settled = outcome.job, outcome.is_settled
        deferred = _needs_verdict(outcome, before[job.domain], patience) if settled else outcome.is_partial
        if settled and not deferred:
            excused = outcome.failed_lookup or (resolver_failed and outcome.reason in _RESOLVER_REASONS)
            updates.append(RecordUpdate(outcome.record, outcome.unchanged, excused and patience > 1))
        rows.append(
            {
                "key": job.domain,
                "state": WorkState.DONE if settled else WorkState.RETRY,
                "tries": job.tries + 1,
                "reason": outcome.reason.value,
                "not_before": now if settled else now + settings.retry_after * (job.tries + 1),
                "deferred": msgspec.msgpack.encode(outcome.record) if deferred else None,
                "resolution": None,
            }
        )
        counts["tried"] += job.tries == 0
        counts["done"] += settled
        counts["unchanged"] += outcome.unchanged
        counts[outcome.reason.status.name.lower()] += settled
    save_records(connection, updates, before, night=night, patience=patience, at=at)
    tries.update_tries(connection, rows)
    nights.add_counts(connection, night, counts)


def _not_yet_stored(connection: Connection, outcomes: Sequence[Outcome]) -> list[Outcome]:
    by_try = {(outcome.job.domain, outcome.job.tries): outcome for outcome in outcomes}
    rows = tries.lock_tries(connection, [domain for domain, _ in by_try])
    return [_best_try(by_try[key], row.deferred) for row in rows if (key := (row.domain, row.tries)) in by_try]


def _best_try(outcome: Outcome, earlier: bytes | None) -> Outcome:
    """Keep a partial read from earlier tonight, unless this try read more."""
    if earlier is None or outcome.unchanged or outcome.reason is Reason.OPTED_OUT:
        return outcome
    kept, pages = msgspec.msgpack.decode(earlier, type=PackedRecord), outcome.record.row["pages_read"]
    is_better = pages >= kept.row["pages_read"] if outcome.is_partial else pages > 0
    return outcome if is_better else replace(outcome, record=kept)


def without_erased_targets(connection: Connection, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Turn names that forward to an erased domain into `opted-out`, or they would bring its pages back."""
    targets = [outcome.record.row.get("redirects_to") for outcome in outcomes]
    gone = saving.erased_among(connection, targets)
    return [
        unvisited(outcome.job, Reason.OPTED_OUT) if target in gone else outcome
        for outcome, target in zip(outcomes, targets, strict=True)
    ]


def _with_lasting_faults(outcome: Outcome, old: Stored) -> Outcome:
    """Spend no retries on a fault that the stored record already has: a lame name, or a page that always fails."""
    if outcome.failed_lookup and old["reason"] == Reason.LAME:
        return unvisited(outcome.job, Reason.LAME)
    if outcome.is_partial and old["partial"] and old["pages_read"] == outcome.record.row["pages_read"] > 1:
        return replace(outcome, final=True)
    return outcome


def _needs_verdict(outcome: Outcome, old: Stored, patience: int) -> bool:
    """Whether the rest of the night may yet show that this answer comes from our own trouble."""
    if outcome.failed_lookup:
        return is_last_doubtful_night(old, outcome.reason, patience)
    if outcome.reason in DENIALS:
        return old["source"] == NIGHT and old["status"] in ANSWERED
    return outcome.reason is Reason.REFUSED or (not outcome.unchanged and may_be_notice(old, outcome.record))

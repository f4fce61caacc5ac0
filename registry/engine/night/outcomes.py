"""What a try means for the store: a new record, an old one that stands, or another try later."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from crawler.core.clock import stamp
from crawler.core.site import Site
from crawler.core.status import Reason, Status
from registry.core.record import NIGHT
from registry.core.settings import NightSettings
from registry.engine.analysis import describe
from registry.review.recheck import SAME_SITE, likeness
from registry.store import saving
from registry.store.packing import PackedRecord, hosting_columns, pack, pack_validators, unpack_site
from registry.store.records import read_site
from registry.store.robots import save_robots_answers
from registry.store.tables.nights import nights, work
from registry.store.work import Job, WorkState

MAX_TRIES = 3
DENIALS = (Reason.NO_SUCH_NAME, Reason.NO_ADDRESS)
DNS_FAULTS = (Reason.DNS_FAILURE, Reason.DNS_TIMEOUT)
_OUR_RESOLVERS = (*DNS_FAULTS, Reason.OUTSIDE_NETWORKS)  # A filter may answer 0.0.0.0.
_HOSTING = ("address", "addresses", "name_servers", "certificate")
ANSWERED = (Status.ACTIVE, Status.PARKED)


@dataclass(frozen=True, slots=True)
class Outcome:
    job: Job
    finding: PackedRecord  # For an unchanged site, only the columns that tonight's one request can tell.
    unchanged: bool = False
    reclassified: PackedRecord | None = None  # Tonight's model on the stored text.
    final: bool = False  # No further try, whatever the reason.
    robots_answers: dict[str, bool] = field(default_factory=dict)  # As in `Site`.

    @property
    def reason(self) -> Reason:
        return Reason.READ if self.unchanged else Reason(self.finding.row["reason"])

    @property
    def is_partial(self) -> bool:
        return bool(self.finding.row.get("partial"))


def unchanged_finding(job: Job, site: Site) -> PackedRecord:
    return PackedRecord(
        {"domain": job.domain, **hosting_columns(site), "validators": pack_validators(site) or job.validators}
    )


def unvisited(job: Job, reason: Reason, *, final: bool = False) -> Outcome:
    site = Site(job.domain, reason, addresses=(job.address,) if job.address else ())
    return Outcome(job, pack(describe(site)), final=final)


def save_outcomes(
    connection: Connection, outcomes: Sequence[Outcome], night: int, settings: NightSettings, now: float
) -> None:
    """Store the records and mark them done, together. A try that was stored before is ignored."""
    outcomes, had_site = _not_yet_stored(connection, outcomes)
    if not outcomes:
        return
    outcomes = _without_erased_targets(connection, outcomes)
    at = stamp(now)
    save_robots_answers(connection, {outcome.job.domain: outcome.robots_answers for outcome in outcomes}, at)
    if reclassified := [outcome.reclassified for outcome in outcomes if outcome.reclassified]:
        saving.save_reclassified(connection, reclassified, night=night, at=at)
    settled = [outcome for outcome in outcomes if _is_settled(outcome)]
    # The rest of the night may yet show that these are our trouble, so their records wait for its verdict.
    deferred = {
        outcome.job.domain: msgspec.msgpack.encode(outcome.finding)
        for outcome in settled
        if outcome.reason is Reason.REFUSED or (outcome.reason in DENIALS and outcome.job.domain in had_site)
    }
    due = [outcome for outcome in settled if outcome.job.domain not in deferred]
    deferred |= {
        outcome.job.domain: msgspec.msgpack.encode(outcome.finding)
        for outcome in outcomes
        if outcome.is_partial and not _is_settled(outcome)
    }
    excused = _OUR_RESOLVERS if settings.unseen_nights > 1 and _resolver_has_failed(connection, night) else ()
    save_records(connection, due, night, settings.unseen_nights, at, excused)
    rows = [
        {
            "key": outcome.job.domain,
            "state": WorkState.DONE if _is_settled(outcome) else WorkState.RETRY,
            "tries": outcome.job.tries + 1,
            "reason": outcome.reason.value,
            "not_before": now + settings.retry_after * (outcome.job.tries + 1),
            "deferred": deferred.get(outcome.job.domain),
        }
        for outcome in outcomes
    ]
    connection.execute(update(work).where(work.c.domain == bindparam("key")).values(resolution=None), rows)
    counts = Counter(outcome.reason.status.name.lower() for outcome in settled)
    counts.update(
        tried=sum(outcome.job.tries == 0 for outcome in outcomes),
        done=len(settled),
        unchanged=sum(outcome.unchanged for outcome in settled),
    )
    add_counts(connection, night, counts)


def add_counts(connection: Connection, night: int, counts: Mapping[str, int]) -> None:
    sums = {name: nights.c[name] + count for name, count in counts.items()}
    connection.execute(update(nights).where(nights.c.id == night).values(sums))


def _resolver_has_failed(connection: Connection, night: int) -> bool:
    troubles = connection.execute(select(nights.c.troubles).where(nights.c.id == night)).scalar_one()
    return any(trouble["kind"] == "resolver" for trouble in troubles)


def _is_settled(outcome: Outcome) -> bool:
    may_improve = outcome.reason.is_transient or outcome.is_partial
    return outcome.final or not may_improve or outcome.job.tries + 1 >= MAX_TRIES


def _best_try(outcome: Outcome, earlier: bytes | None) -> Outcome:
    """A partial read earlier tonight is kept until a later try reads more."""
    if earlier is None or outcome.unchanged or outcome.reason is Reason.OPTED_OUT:
        return outcome
    kept, pages = msgspec.msgpack.decode(earlier, type=PackedRecord), outcome.finding.row["pages_read"]
    is_better = pages >= kept.row["pages_read"] if outcome.is_partial else pages > 0
    return outcome if is_better else replace(outcome, finding=kept)


def is_same_site(connection: Connection, old: Mapping[str, Any], new: PackedRecord) -> bool:
    """Compare tonight's text with the stored text, or the titles where that has expired."""
    if old["digest"] == new.row["digest"]:
        return True
    if new.site and (stored := read_site(connection, old["domain"])):
        return likeness(stored, unpack_site(new.site)) >= SAME_SITE
    return bool(old["title"] == new.row["title"])


def _is_fuller(connection: Connection, old: Mapping[str, Any], new: PackedRecord) -> bool:
    if old["source"] != NIGHT or old["status"] != Status.ACTIVE:
        return False
    pages, new_pages = old["pages_read"] or 0, new.row["pages_read"]
    has_more = pages > new_pages or (pages == new_pages and not old["partial"] and old["words"] >= new.row["words"])
    return has_more and is_same_site(connection, old, new)


def _not_yet_stored(connection: Connection, outcomes: Sequence[Outcome]) -> tuple[list[Outcome], set[str]]:
    """Those outcomes, and which of their domains had a site before tonight."""
    by_try = {(outcome.job.domain, outcome.job.tries): outcome for outcome in outcomes}
    columns = work.c["domain", "tries", "state", "was", "deferred"]
    query = select(*columns).where(work.c.domain.in_([key[0] for key in by_try]))
    rows = connection.execute(query.order_by(work.c.domain).with_for_update()).all()
    new = [
        _best_try(by_try[key], row.deferred)
        for row in rows
        if row.state != WorkState.DONE and (key := (row.domain, row.tries)) in by_try
    ]
    return new, {row.domain for row in rows if row.was in ANSWERED}


def _without_erased_targets(connection: Connection, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A name that forwards to an erased domain would bring that domain's pages back."""
    targets = [outcome.finding.row.get("redirects_to") for outcome in outcomes]
    gone = saving.erased_among(connection, targets)
    return [
        unvisited(outcome.job, Reason.OPTED_OUT) if target in gone else outcome
        for outcome, target in zip(outcomes, targets, strict=True)
    ]


def _stands(old: Mapping[str, Any], reason: Reason, patience: int) -> bool:
    if old["status"] != Status.UNSEEN:
        return bool(old["unseen_nights"] + 1 < patience)
    # One night without DNS says less than what the site itself last did, such as showing an error page.
    return reason in DNS_FAULTS and old["unseen_reason"] not in (None, *DNS_FAULTS)


def save_records(
    connection: Connection,
    outcomes: Sequence[Outcome],
    night: int,
    patience: int,
    at: str,
    excused: Sequence[Reason] = (),
) -> None:
    """An `unseen` leaves a known record standing until it has lasted `patience` nights.

    One for an `excused` reason always does, or a few runs with a broken resolver would empty the store.
    """
    before = saving.read_before(connection, [outcome.job.domain for outcome in outcomes])
    seen = {"night": night, "seen_at": at, "unseen_nights": 0, "unseen_reason": None}
    unchanged, fuller, standing, replaced = [], [], [], []
    findings: list[PackedRecord] = []
    for outcome in outcomes:
        row, old = outcome.finding.row, before[outcome.job.domain]
        if outcome.unchanged:
            unchanged.append({**row, **seen})
            continue
        if outcome.is_partial and _is_fuller(connection, old, outcome.finding):
            # Without validators the next visit reads the site in full.
            fuller.append({"domain": row["domain"], **{k: row[k] for k in _HOSTING}, **seen, "validators": None})
            continue
        times: dict[str, Any] = {**seen, "read_at": at}
        if outcome.reason.status is Status.UNSEEN:
            times = {"night": night, "unseen_nights": old["unseen_nights"] + 1, "unseen_reason": row["reason"]}
            from_night = old["source"] == NIGHT
            is_ours = outcome.reason in excused and old["status"] != Status.UNSEEN
            if from_night and (is_ours or _stands(old, outcome.reason, patience)):
                standing.append({"domain": row["domain"], **times})
                continue
            times.update(seen_at=old["seen_at"] if from_night else None, read_at=None)
        replaced.append({**row, **times, "source": NIGHT})
        findings.append(outcome.finding)
    for rows in (unchanged, fuller, standing, replaced):
        saving.update_records(connection, rows)
    saving.save_details(connection, findings)
    saving.save_sites(connection, findings, at)
    pairs = ((before[finding.row["domain"]], finding.row) for finding in findings)
    saving.save_changes(connection, pairs, night=night, at=at, cause="web")

"""End a night: settle what still waits, judge it, expire old text, and note what it could not finish."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, case, delete, func, select, update

from crawler.core.clock import DAY, stamp
from crawler.core.status import Reason, Status
from registry.engine.night.batch_writer import BATCH, BatchWriter
from registry.engine.night.health import judge
from registry.engine.night.outcomes import DENIALS, Outcome, add_counts, save_outcomes, save_records, unvisited
from registry.review.recheck import recheck_labels
from registry.store import search_index
from registry.store.packing import PackedRecord
from registry.store.profiles import expire_profiles
from registry.store.tables.nights import nights, work
from registry.store.tables.records import sites
from registry.store.work import REPLIES, UNRESOLVED, Job, WorkState

_LEFT_BY_CHANCE = 3  # An address with so few left was only being visited when the night ended.


def finish_night(connection: Connection, writer: BatchWriter, ending: str, counters: Mapping[str, int]) -> None:
    _settle_retries(connection, writer)
    _doubt_refusals(connection)
    troubles = judge(connection, writer.night)
    _settle_deferred(connection, writer, troubles)
    if "resolver" not in troubles:  # A filter's own page in place of a site must not cost that site its label.
        recheck_labels(connection)
    oldest = stamp(max(0, writer.clock() - writer.settings.keep_text_days * DAY))
    expire_profiles(connection, oldest)
    if connection.execute(delete(sites).where(sites.c.stored_at < oldest)).rowcount:
        search_index.compact(connection)
    connection.execute(
        update(nights)
        .where(nights.c.id == writer.night)
        .values(
            finished_at=stamp(writer.clock()),
            ending=ending,
            full_addresses=unfinished_addresses(connection) if ending == "deadline" else [],
            counters=dict(sorted(counters.items())),
        )
    )


def _batches(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Sequence[Row[Any]]]:
    """One pass over the work, whatever is done to its rows meanwhile."""
    query, last = select(work).where(*conditions).order_by(work.c.domain).limit(BATCH), ""
    while rows := connection.execute(query.where(work.c.domain > last)).all():
        yield rows
        last = rows[-1].domain


def _settle_retries(connection: Connection, writer: BatchWriter) -> None:
    for rows in _batches(connection, work.c.state != WorkState.DONE, work.c.tries > 0):
        outcomes = [unvisited(Job(row.domain, row.tries, row.address), Reason(row.reason), final=True) for row in rows]
        save_outcomes(connection, outcomes, writer.night, writer.settings, writer.clock())


def _doubt_refusals(connection: Connection) -> None:
    """A refusal proves nothing if the address answered later in the night, which its visit could not know."""
    served = [reason.value for reason in REPLIES]
    answered = select(work.c.address).where(work.c.reason.in_(served), work.c.address != UNRESOLVED).correlate(None)
    doubtful = update(work).where(work.c.reason == Reason.REFUSED.value, work.c.address.in_(answered))
    connection.execute(doubtful.values(reason=Reason.BLOCKED.value))


def _settle_deferred(connection: Connection, writer: BatchWriter, troubles: set[str]) -> None:
    """Store each "nothing there" that waited: as it is, or as `unseen` if the trouble was ours."""
    doubts: dict[str, Reason] = {}
    if "resolver" in troubles:
        doubts |= dict.fromkeys(DENIALS, Reason.DNS_FAILURE)
    if "network" in troubles:
        doubts[Reason.REFUSED] = Reason.CONNECTION_FAILED
    for rows in _batches(connection, work.c.deferred.is_not(None)):
        outcomes = []
        for row in rows:
            reason = doubts.get(row.reason) or Reason(row.reason)
            found = msgspec.msgpack.decode(row.deferred, type=PackedRecord)
            found.row.update(status=reason.status.value, reason=reason.value)
            outcomes.append(Outcome(Job(row.domain, row.tries, row.address), found))
        save_records(connection, outcomes, writer.night, writer.settings.unseen_nights, stamp(writer.clock()))
        connection.execute(update(work).where(work.c.domain.in_([row.domain for row in rows])).values(deferred=None))
        doubted = sum(outcome.reason.status is Status.UNSEEN for outcome in outcomes)
        add_counts(connection, writer.night, {"no_site": -doubted, "unseen": doubted})


def unfinished_addresses(connection: Connection) -> list[dict[str, Any]]:
    """The fullest first, each with the nights that a round takes at what tonight has reached."""
    reached = func.sum(case((work.c.state == WorkState.DONE, 1), else_=0))
    query = (
        select(work.c.address, func.count(), reached)
        .where(work.c.address != UNRESOLVED)
        .group_by(work.c.address)
        .having(reached > 0, func.count() - reached > _LEFT_BY_CHANCE)
        .order_by(func.count().desc(), work.c.address)
    )
    return [
        {"address": address, "domains": domains, "reached": int(done), "nights": math.ceil(domains / done)}
        for address, domains, done in connection.execute(query)
    ]

"""End a night: settle what still waits for a retry, judge it, expire old text, and note what it could not finish."""

import math
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, and_, case, delete, func, select, update

from crawler.status import Reason, Status
from registry.clock import DAY, stamp
from registry.night.health import judge
from registry.night.ledger import BATCH, Ledger
from registry.night.outcomes import add_counts, save_outcomes, unvisited
from registry.night.work import UNRESOLVED, Job, State
from registry.store.tables.nights import nights, work
from registry.store.tables.records import history, records, sites

_UNFINISHED = [state for state in State if state is not State.DONE]
_LEFT_BY_CHANCE = 3  # An address with so few left was only being visited when the night ended.


def finish_night(connection: Connection, ledger: Ledger, ending: str, counters: Mapping[str, int]) -> None:
    _settle_retries(connection, ledger)
    _doubt_refusals(connection, ledger.night)
    judge(connection, ledger.night)
    expired = sites.c.stored_at < stamp(max(0, ledger.clock() - ledger.settings.keep_text_days * DAY))
    connection.execute(delete(sites).where(expired))
    connection.execute(
        update(nights)
        .where(nights.c.id == ledger.night)
        .values(
            finished_at=stamp(ledger.clock()),
            ending=ending,
            full_addresses=unfinished_addresses(connection) if ending == "deadline" else [],
            counters=dict(sorted(counters.items())),
        )
    )


def _settle_retries(connection: Connection, ledger: Ledger) -> None:
    query = select(work.c.domain, work.c.tries, work.c.address, work.c.reason)
    query = query.where(work.c.state.in_(_UNFINISHED), work.c.tries > 0).limit(BATCH)
    while rows := connection.execute(query).all():
        outcomes = [unvisited(Job(row.domain, row.tries, row.address), Reason(row.reason), final=True) for row in rows]
        save_outcomes(connection, outcomes, ledger.night, ledger.settings, ledger.clock())


def _doubt_refusals(connection: Connection, night: int) -> None:
    """A refusal proves nothing if the address answered later in the night, which its visit could not know."""
    served = [reason.value for reason in Reason if reason.status in (Status.ACTIVE, Status.PARKED)]
    answered = select(work.c.address).where(work.c.reason.in_(served)).correlate(None)
    doubtful = and_(work.c.reason == Reason.REFUSED.value, work.c.address.in_(answered))
    domains = select(work.c.domain).where(doubtful)
    blocked = {"status": Status.UNSEEN.value, "reason": Reason.BLOCKED.value}
    unseen = update(records).where(records.c.domain.in_(domains))
    if count := connection.execute(unseen.values(unseen_nights=1, unseen_reason=blocked["reason"], **blocked)).rowcount:
        tonight = and_(history.c.night == night, history.c.reason == Reason.REFUSED.value)
        connection.execute(update(history).where(tonight, history.c.domain.in_(domains)).values(blocked))
        connection.execute(update(work).where(doubtful).values(reason=blocked["reason"]))
        add_counts(connection, night, {"no_site": -count, "unseen": count})


def unfinished_addresses(connection: Connection) -> list[dict[str, Any]]:
    """The fullest first, each with the nights that a round takes at what tonight has reached."""
    reached = func.sum(case((work.c.state == State.DONE, 1), else_=0))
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

"""The night's work as the database holds it. Memory holds only what has been taken from here."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from sqlalchemy import Connection, and_, bindparam, func, or_, select, update

from crawler.core.clock import DAY, seconds_of
from crawler.core.status import Reason, Status
from registry.core.job import UNRESOLVED, Job
from registry.core.record import NIGHT
from registry.store.robots import overdue_origins
from registry.store.tables.nights import nights, work
from registry.store.tables.records import records, sites

# The reasons that only a web server's reply can give.
REPLIES = (
    *(reason for reason in Reason if reason.status in (Status.ACTIVE, Status.PARKED)),
    *(Reason.NO_HOME_PAGE, Reason.BAD_REDIRECT, Reason.SERVER_ERROR, Reason.RATE_LIMITED, Reason.ERROR_PAGE),
    *(Reason.BOT_WALL, Reason.NEEDS_JAVASCRIPT, Reason.NOT_HTML, Reason.ROBOTS, Reason.CRAWL_DELAY),
    Reason.HOST_NOTICE,
)


class WorkState(IntEnum):
    NEW = 0
    RESOLVING = 1
    READY = 2
    TAKEN = 3
    RETRY = 4
    DONE = 5


_next_up = (
    select(work.c.domain)
    .where(work.c.state == bindparam("state"), work.c.address == bindparam("address"))
    .order_by(work.c.rank)
    .limit(bindparam("limit"))
)


def _move(connection: Connection, domains: Sequence[str], state: WorkState) -> None:
    connection.execute(update(work).where(work.c.domain.in_(domains)).values(state=state))


def take_unresolved(connection: Connection, limit: int) -> list[Job]:
    place = {"state": WorkState.NEW, "address": UNRESOLVED, "limit": limit}
    rows = connection.execute(_next_up.add_columns(work.c.tries), place).all()
    if rows:
        _move(connection, [row.domain for row in rows], WorkState.RESOLVING)
    return [Job(*row) for row in rows]


def save_resolved(connection: Connection, jobs: Sequence[Job]) -> None:
    if jobs:
        rows = [{"key": job.domain, "address": job.address, "resolution": job.resolution} for job in jobs]
        connection.execute(update(work).where(work.c.domain == bindparam("key")).values(state=WorkState.READY), rows)


def take_ready(connection: Connection, wanted: Mapping[str, int]) -> list[str]:
    """Up to so many of each address's next domains, marked as taken."""
    domains = [
        domain
        for address, limit in wanted.items()
        for domain in connection.scalars(_next_up, {"state": WorkState.READY, "address": address, "limit": limit})
    ]
    if domains:
        _move(connection, domains, WorkState.TAKEN)
    return domains


def read_jobs(
    connection: Connection, domains: Sequence[str], *, version: str, reread_days: int, now: float
) -> list[Job]:
    """The jobs of those domains that are still taken, in their order."""
    is_active = and_(records.c.status == Status.ACTIVE.value, records.c.source == NIGHT)
    outdated = and_(sites.c.domain == work.c.domain, is_active, records.c.version != version)
    query = (
        select(work, is_active.label("active"), sites.c.packed)
        .add_columns(records.c.validators, records.c.version, records.c.read_at, records.c.shuffle)
        .add_columns(records.c.partial)
        .select_from(work.join(records, records.c.domain == work.c.domain).outerjoin(sites, outdated))
        .where(work.c.domain.in_(domains))
    )
    jobs, overdue = [], overdue_origins(connection, domains, now)
    for row in sorted(connection.execute(query), key=lambda row: row.rank):
        if row.state == WorkState.TAKEN:
            is_current = row.active and (row.version == version or row.packed)
            usable = is_current and not is_due(row.read_at, row.shuffle, reread_days, now)
            validators = row.validators if usable and not row.partial else None
            visit = (row.domain, row.tries, row.address, row.resolution, validators, row.packed, overdue[row.domain])
            read_in_full_at = row.read_at if row.active and not row.partial else None
            jobs.append(Job(*visit, row.was is None, bool(row.active), read_in_full_at))
    return jobs


def is_due(read_at: str, shuffle: int, days: int, now: float) -> bool:
    """Each domain has its own day in the cycle, so that a list first read in one night is not re-read in one."""
    if days == 0:
        return True
    then = seconds_of(read_at)
    return (now // DAY + shuffle) // days > (then // DAY + shuffle) // days and now - then > DAY / 2


def release_retries(connection: Connection, now: float, *, sooner: float = 0.0) -> int:
    """Send back to the resolver the domains whose wait is over, shortening it by `sooner` for each try."""
    due = and_(work.c.state == WorkState.RETRY, work.c.not_before - work.c.tries * sooner <= now)
    return connection.execute(update(work).where(due).values(state=WorkState.NEW, address=UNRESOLVED)).rowcount


def recover(connection: Connection) -> dict[str, int]:
    """Give back what a dead process had taken, and count the domains that wait at each address."""
    connection.execute(update(work).where(work.c.state == WorkState.RESOLVING).values(state=WorkState.NEW))
    connection.execute(update(work).where(work.c.state == WorkState.TAKEN).values(state=WorkState.READY))
    waiting = select(work.c.address, func.count()).where(work.c.state == WorkState.READY).group_by(work.c.address)
    return dict(connection.execute(waiting).all())


def answered_addresses(connection: Connection, night: int) -> set[str]:
    """Those that replied tonight or on the last whole night, even with an error."""
    last = connection.scalar(select(func.max(nights.c.id)).where(nights.c.id < night, nights.c.part.is_(None)))
    replies = [reason.value for reason in REPLIES]
    is_fresh = or_(records.c.unseen_nights == 0, and_(records.c.unseen_nights == 1, records.c.night == night))
    query = select(records.c.address).where(
        records.c.night >= (last or 0),
        or_(and_(records.c.reason.in_(replies), is_fresh), records.c.unseen_reason.in_(replies)),
    )
    return set(filter(None, connection.scalars(query.distinct())))

"""Store the result of each try in the night's work, and count those results for the night's verdict."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, case, func, or_, select, update

from crawler.core.status import ANSWERED, DNS_FAULTS, Reason, Status
from registry.core.job import UNRESOLVED
from registry.store.tables.nights import work
from registry.store.tables.records import records
from registry.store.work import REPLIES, WorkState

BATCH = 1000
_work = work.c
_is_done = _work.state == WorkState.DONE
_has_address = _work.address != UNRESOLVED
_had_site = func.coalesce(_work.was, "").in_([status.value for status in ANSWERED])


def _among(reasons: Collection[Reason], column: ColumnElement[Any] = _work.reason) -> ColumnElement[bool]:
    return column.in_([reason.value for reason in reasons])


def _count(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((condition, 1)))


def lock_tries(connection: Connection, domains: Collection[str]) -> Sequence[Row[Any]]:
    """Lock these names' work, and return `domain`, `tries` and `deferred` for those that are not done."""
    query = select(*_work["domain", "tries", "state", "deferred"]).where(_work.domain.in_(domains))
    rows = connection.execute(query.order_by(_work.domain).with_for_update())
    return [row for row in rows if row.state != WorkState.DONE]


def read_done(connection: Connection, domains: Collection[str]) -> Sequence[Row[str, bytes | None]]:
    """Those of the names whose work is done, each with any record that waits for the night's verdict."""
    return connection.execute(select(_work.domain, _work.deferred).where(_work.domain.in_(domains), _is_done)).all()


def update_tries(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has the name as `key`, and all have the same columns."""
    if rows:
        connection.execute(update(work).where(_work.domain == bindparam("key")), rows)


def _batches(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Sequence[Row[Any]]]:
    """One pass over the work, which the caller may change meanwhile."""
    query, last = select(work).where(*conditions).order_by(_work.domain).limit(BATCH), ""
    while rows := connection.execute(query.where(_work.domain > last)).all():
        yield rows
        last = rows[-1].domain


def waiting_retries(connection: Connection) -> Iterator[Sequence[Row[Any]]]:
    """Batches of the work that was tried and waits for another try."""
    return _batches(connection, ~_is_done, _work.tries > 0)


def deferred_work(connection: Connection) -> Iterator[Sequence[Row[Any]]]:
    """Batches of the work whose record waits for the night's verdict."""
    return _batches(connection, _work.deferred.is_not(None))


def read_deferred(connection: Connection, domain: str) -> bytes:
    packed: bytes = connection.execute(select(_work.deferred).where(_work.domain == domain)).scalar_one()
    return packed


def deferred_replies(connection: Connection) -> Sequence[Row[Any]]:
    """The `domain`, `address` and `reason` of each deferred record that a web server's reply gave."""
    query = select(*_work["domain", "address", "reason"]).where(_work.deferred.is_not(None), _among(REPLIES))
    return connection.execute(query.where(_has_address).order_by(_work.domain)).all()


def count_known_sites(connection: Connection) -> Iterator[tuple[str, int]]:
    """For each address, how many of the names tried there had a working site before tonight."""
    query = select(_work.address, func.count()).where(_is_done, _has_address, _work.was == Status.ACTIVE.value)
    yield from connection.execute(query.group_by(_work.address))


def newcomers_with_page(connection: Connection, address: str, digests: Collection[str]) -> Sequence[Row[str, str]]:
    """The `domain` and `reason` of this address's names that had no site, and tonight gave one of these pages."""
    query = select(_work.domain, _work.reason).join(records, records.c.domain == _work.domain)
    here = (_is_done, _work.address == address, _among(REPLIES))
    is_new = or_(~_had_site, and_(_work.was == Status.PARKED.value, _work.reason == Reason.READ.value))
    return connection.execute(query.where(*here, is_new, records.c.digest.in_(digests))).all()


def doubt_refusals(connection: Connection) -> None:
    """Change `refused` to `blocked` at each address that also replied tonight."""
    answered = select(_work.address).where(_among(REPLIES), _has_address).correlate(None)
    doubtful = update(work).where(_work.reason == Reason.REFUSED.value, _work.address.in_(answered))
    connection.execute(doubtful.values(reason=Reason.BLOCKED.value))


def add_lame_night(connection: Connection) -> None:
    """Count tonight for each name whose own lookup failed."""
    failed = select(_work.domain).where(_is_done, ~_has_address, _among(DNS_FAULTS))
    connection.execute(
        update(records).where(records.c.domain.in_(failed)).values(doubt_nights=records.c.doubt_nights + 1)
    )


class ResultCount(NamedTuple):
    had_site: bool
    failed_dns_before: bool
    reason: str
    names: int


def count_results(connection: Connection) -> list[ResultCount]:
    keys = (_had_site, _among(DNS_FAULTS, func.coalesce(_work.last_reason, "")), _work.reason)
    done = select(*(key.label(f"key{n}") for n, key in enumerate(keys))).where(_is_done).subquery()
    return [ResultCount._make(row) for row in connection.execute(select(*done.c, func.count()).group_by(*done.c))]


class WaitingCount(NamedTuple):
    had_site: bool
    address_works: bool  # Another name on its address was read tonight.
    names: int


def count_resolved_waiting(connection: Connection) -> list[WaitingCount]:
    """The names that were resolved, and not visited."""
    read = [reason for reason in Reason if reason.status in ANSWERED]
    working = select(_work.address).where(_is_done, _among(read)).distinct().subquery()
    waiting = (
        select(_had_site.label("had_site"), working.c.address.is_not(None).label("works"))
        .outerjoin_from(work, working, working.c.address == _work.address)
        .where(~_is_done, _has_address)
        .subquery()
    )
    return list(map(WaitingCount._make, connection.execute(select(*waiting.c, func.count()).group_by(*waiting.c))))


def addresses_that_fail(
    connection: Connection, failures: Collection[Reason], pushback: Collection[Reason], fewest: float, share: float
) -> Sequence[Row[str, int, int]]:
    """(address, names lost, names tried) where at least `fewest` are lost and over `share`, the most lost first.

    A name is lost if it had a site and one of the `failures` tonight, or was never tried before and met `pushback`.
    """
    lost = _count(or_(and_(_had_site, _among(failures)), and_(_work.was.is_(None), _among(pushback))))
    query = select(_work.address, lost, func.count()).where(_is_done, _has_address).group_by(_work.address)
    query = query.having(lost >= fewest, lost > share * func.count())
    return connection.execute(query.order_by(lost.desc(), _work.address)).all()


class AddressProgress(NamedTuple):
    address: str
    domains: int
    reached: int
    first_done: float | None  # Seconds since the epoch.
    last_done: float | None


def unfinished_addresses(connection: Connection, fewest_left: int = 1) -> list[AddressProgress]:
    """The addresses where at least so many names are left, the fullest first."""
    reached, done_at = _count(_is_done), case((_is_done, _work.not_before))
    query = (
        select(_work.address, func.count(), reached, func.min(done_at), func.max(done_at))
        .where(_has_address)
        .group_by(_work.address)
        .having(func.count() - reached >= fewest_left)
        .order_by(func.count().desc(), _work.address)
    )
    return [AddressProgress(*row) for row in connection.execute(query)]


def known_sites(connection: Connection, limit: int) -> Sequence[Row[str, str]]:
    """(domain, address) of some of tonight's names that have a working site, at random. Recent failures come last."""
    query = (
        select(records.c.domain, records.c.address)
        .join(work, _work.domain == records.c.domain)
        .where(_work.was == Status.ACTIVE.value, records.c.address.is_not(None))
        .order_by(records.c.unseen_nights, records.c.shuffle)
    )
    return connection.execute(query.limit(limit)).all()

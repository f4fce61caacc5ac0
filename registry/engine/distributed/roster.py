"""The shift, its members and their domains, as the database holds them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from registry.engine.distributed.link import SILENCE_SECONDS
from registry.engine.night.batch_writer import BATCH
from registry.store.tables.cluster import members, shifts
from registry.store.tables.nights import work
from registry.store.work import WorkState, take_ready


class Shift(NamedTuple):
    id: str
    night: int
    redis: str
    terms: dict[str, Any]


class Taken(NamedTuple):
    domain: str
    address: str
    tries: int
    deaths: int  # Of workers, while they had it.


def read_shift(connection: Connection) -> Shift | None:
    row = connection.execute(select(shifts)).first()
    return Shift(*row) if row else None


def open_shift(connection: Connection, shift: Shift) -> dict[str, int]:
    """Give back all that was taken, and count the domains that wait at each address."""
    connection.execute(insert(shifts).values(shift._asdict()))
    connection.execute(update(work).where(work.c.state == WorkState.TAKEN).values(state=WorkState.READY))
    waiting = select(work.c.address, func.count()).where(work.c.state == WorkState.READY).group_by(work.c.address)
    return dict(connection.execute(waiting).all())


def close_shift(connection: Connection) -> Shift | None:
    """Nobody joins after this."""
    shift = read_shift(connection)
    connection.execute(delete(shifts))
    return shift


def join(connection: Connection, shift: Shift, member: str) -> bool:
    if not connection.scalar(select(shifts.c.id).where(shifts.c.id == shift.id).with_for_update(read=True)):
        return False
    connection.execute(insert(members).values(id=member, redis=shift.redis))
    return True


def read_members(connection: Connection) -> dict[str, str]:
    """Each with the life of Redis that it knew."""
    return dict(connection.execute(select(members)).all())


def is_member(connection: Connection, member: str) -> bool:
    """If so, it stays one until this transaction ends. So nothing is stored by a process that was given up."""
    if connection.dialect.name == "postgresql":
        # Or a machine that freezes here would keep every other from storing.
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {int(SILENCE_SECONDS * 1000)}")
    return bool(connection.scalar(select(members.c.id).where(members.c.id == member).with_for_update(read=True)))


def strike_off(connection: Connection, member: str) -> bool:
    """Whether it was still listed. One that leaves in good order strikes itself off."""
    return bool(connection.execute(delete(members).where(members.c.id == member)).rowcount)


def take(connection: Connection, wanted: Mapping[str, int]) -> list[Taken]:
    query = select(work.c.domain, work.c.address, work.c.tries, work.c.deliveries)
    query = query.where(work.c.domain.in_(take_ready(connection, wanted))).order_by(work.c.rank)
    return [Taken(*row) for row in connection.execute(query)]


def count_deliveries(connection: Connection, domains: Iterable[str], change: int) -> None:
    """One up before a visit and one down after it, so that only a death leaves a count."""
    for some in _in_parts(domains):
        unfinished = update(work).where(work.c.domain.in_(some), work.c.state != WorkState.DONE)
        connection.execute(unfinished.values(deliveries=work.c.deliveries + change))


def give_back(connection: Connection, tries: Mapping[str, int]) -> Counter[str]:
    """Make ready again those whose try was not stored, and count them by address."""
    returned = Counter[str]()
    for some in _in_parts(tries):
        found = connection.execute(
            select(*work.c["domain", "address", "tries", "state"]).where(work.c.domain.in_(some))
        )
        rows = [row for row in found if row.state == WorkState.TAKEN and row.tries == tries[row.domain]]
        connection.execute(
            update(work).where(work.c.domain.in_([row.domain for row in rows])).values(state=WorkState.READY)
        )
        returned.update(row.address for row in rows)
    return returned


def _in_parts(domains: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(domains)
    while some := list(islice(rest, BATCH)):
        yield some

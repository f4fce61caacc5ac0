"""Start a night from a list, or find the one to resume. It is one transaction, so a kill leaves no half."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version as release_of

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    and_,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    true,
    update,
)

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.engine.night.outcomes import DNS_FAULTS
from registry.engine.night.staging import ListSelection, names, shuffled, stage
from registry.store import Store
from registry.store.database import insert_into
from registry.store.reach import keep_waiting_addresses
from registry.store.saving import TRACKED
from registry.store.tables import OF_REGISTRATION, all_tables
from registry.store.tables.nights import nights, work
from registry.store.tables.records import history, records
from registry.store.work import UNRESOLVED, WorkState

log = logging.getLogger(__name__)

FEW_LEAVING = 3  # So few may always leave, however short the list.
FEW_ANEW = 100  # Likewise for names whose registration date moves on.
_FROM_LIST = ("registrant", "list_region", "registered_on")


@dataclass(frozen=True)
class Night:
    id: int
    names: int
    resumed: bool


@dataclass(frozen=True)
class Guards:
    """What stops a night that is probably a mistake."""

    max_shrink: float = 0.1  # The share of the listed names that may leave, or be registered anew, at once.
    max_names: int | None = None  # Set where the crawler would be anonymous on the public web.


def start_night(
    store: Store, selection: ListSelection, guards: Guards, *, version: Callable[[], str], at: str
) -> Night:
    with store.write() as connection:
        staged = stage(connection, selection)
        if guards.max_names is not None and staged.names > guards.max_names:
            raise InputError(f"a night of over {guards.max_names:,} names on public addresses needs --contact URL")
        last = connection.execute(select(nights).order_by(nights.c.id.desc()).limit(1)).first()
        if last and not last.finished_at:
            # An erasure that was lifted again has taken names out of the work, and the night would wait for them.
            if (
                last.list_digest == staged.digest
                and connection.scalar(select(func.count()).select_from(work)) == last.names
            ):
                connection.execute(update(nights).where(nights.c.id == last.id).values(version=version()))
                names.drop(connection)
                return Night(last.id, last.names, resumed=True)
            log.warning("night %d was left unfinished on another list; its records are kept", last.id)
            connection.execute(update(nights).where(nights.c.id == last.id).values(finished_at=at, ending="abandoned"))
        night = last.id + 1 if last else 1
        if last:
            if not selection.part:
                _drop_unlisted(connection, guards.max_shrink, night, at)
            _forget_earlier_registrations(connection, max(FEW_ANEW, guards.max_shrink * staged.names), night, at)
            _note_returns(connection, night, at)
        _list_names(connection, night)
        _fill_work(connection, selection.seed + night)
        connection.execute(
            insert(nights).values(
                id=night,
                started_at=at,
                list_name=selection.path.name.encode(errors="replace").decode(),
                list_digest=staged.digest,
                part=selection.part,
                bad_lines=staged.bad_lines,
                version=version(),
                release=release_of("tld-census"),
                names=staged.names,
                troubles=[],
            )
        )
        names.drop(connection)
        return Night(night, staged.names, resumed=False)


def _note(
    connection: Connection, which: ColumnElement[bool], cause: str, night: int, at: str, kept: tuple[str, ...] = ()
) -> int:
    rows = select(records.c.domain, literal(night), literal(at), literal(cause), *(records.c[name] for name in kept))
    statement = insert(history).from_select(["domain", "night", "at", "cause", *kept], rows.where(which))
    return connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount


def _drop_unlisted(connection: Connection, max_shrink: float, night: int, at: str) -> None:
    gone = and_(records.c.listed, ~exists().where(names.c.domain == records.c.domain))
    if not (leaving := _note(connection, gone, "left", night, at)):
        return
    listed = connection.scalar(select(func.count()).where(records.c.listed)) or 0
    if leaving > max(FEW_LEAVING, max_shrink * listed):
        raise InputError(
            f"the list has shrunk: it lacks {leaving:,} of the {listed:,} names listed before. "
            "Give --confirm-shrink if that is right, or --only to crawl part of a list"
        )
    left = select(history.c.domain).where(history.c.night == night, history.c.cause == "left")
    connection.execute(update(records).where(records.c.domain.in_(left)).values(listed=False))


def _forget_earlier_registrations(connection: Connection, most: float, night: int, at: str) -> None:
    """A name is registered anew when its date moves on or, with no dates to go by, when it left and is back."""
    dated = and_(names.c.registered_on.is_not(None), records.c.registered_on.is_not(None))
    later = names.c.registered_on > records.c.registered_on
    known = and_(names.c.domain == records.c.domain, records.c.listed_since.is_not(None))
    if count := _note(connection, and_(known, case((dated, later), else_=~records.c.listed)), "anew", night, at):
        # A list that gave renewal dates by mistake would wipe out every record and label.
        if count > most and (moved := connection.execute(select(func.count()).where(known, later)).scalar_one()) > most:
            raise InputError(
                f"{moved:,} names have a later registration date than before, and would lose their records and labels. "
                "Give --confirm-shrink if that is right"
            )
        noted = select(history.c.domain).where(history.c.night == night, history.c.cause == "anew")
        for table in (*(table for table in reversed(all_tables()) if table.info == OF_REGISTRATION), records):
            connection.execute(delete(table).where(table.c.domain.in_(noted)))


def _note_returns(connection: Connection, night: int, at: str) -> None:
    """A name that is back under its old registration is again what it was."""
    back = and_(names.c.domain == records.c.domain, ~records.c.listed, records.c.listed_since.is_not(None))
    _note(connection, back, "back", night, at, kept=(*TRACKED, "version"))


def _list_names(connection: Connection, night: int) -> None:
    # SQLite needs a WHERE to tell ON CONFLICT from a join's ON.
    rows = select(*names.c, true(), literal(night)).where(true())
    statement = insert_into(connection, records).from_select([*names.c.keys(), "listed", "listed_since"], rows)
    new = statement.excluded
    # A list that lacks a column leaves what an earlier one said.
    changes = {name: func.coalesce(new[name], records.c[name]) for name in _FROM_LIST}
    differs = or_(~records.c.listed, *(value.is_distinct_from(records.c[name]) for name, value in changes.items()))
    changes |= {"listed": new.listed, "listed_since": func.coalesce(records.c.listed_since, new.listed_since)}
    connection.execute(statement.on_conflict_do_update(index_elements=["domain"], set_=changes, where=differs))


def _fill_work(connection: Connection, seed: int) -> None:
    keep_waiting_addresses(connection)
    connection.execute(delete(work))
    # A record that stood through a DNS failure has not had its turn, so one bad night does not shuffle the rotation.
    stood = and_(
        records.c.unseen_reason.in_([fault.value for fault in DNS_FAULTS]), records.c.status != Status.UNSEEN.value
    )
    seen = select(nights.c.id).where(nights.c.started_at <= records.c.seen_at).order_by(nights.c.id.desc()).limit(1)
    turn = case((stood, seen.scalar_subquery()), else_=records.c.night)
    rank = func.coalesce(turn, 0).cast(BigInteger) * 2**31 + shuffled(records.c.shuffle, seed)
    was = case((records.c.night.is_not(None), records.c.status))
    rows = select(names.c.domain, literal(int(WorkState.NEW)), literal(UNRESOLVED), rank, was).join(
        records, records.c.domain == names.c.domain
    )
    # Sorting once is far quicker than keeping the index in order through millions of inserts.
    for index in work.indexes:
        index.drop(connection)
    connection.execute(insert(work).from_select(["domain", "state", "address", "rank", "was"], rows))
    for index in work.indexes:
        index.create(connection)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"ANALYZE {work.name}")

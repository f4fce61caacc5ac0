"""Load a list into a temporary table, bring the records in line with it, and make the night's work from it."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    MetaData,
    Table,
    Text,
    and_,
    case,
    cast,
    delete,
    exc,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    true,
    update,
)

from crawler.core.status import DNS_FAULTS, Status
from registry.core.job import UNRESOLVED
from registry.store.database import insert_into, upsert
from registry.store.reach import keep_waiting_addresses
from registry.store.saving import SHUFFLE_PRIME, TRACKED
from registry.store.tables import OF_REGISTRATION, Name, all_tables
from registry.store.tables.nights import nights, work
from registry.store.tables.records import history, kept_columns, labels, records
from registry.store.tables.review import decisions, items, label_log, settlements
from registry.store.work import WorkState

_FROM_LIST = ("registrant", "list_region", "registered_on", "registrar", "list_columns")
# The domain, those columns and the shuffle. "" stands for null, which sqlite3 binds several times slower.
ListRow = tuple[str, str, str, str, str, str, int]
_PEOPLES_WORK = (labels, label_log, settlements, items, decisions)
_temporary = MetaData()


def _table(name: str, *, unique: bool) -> Table:
    return Table(
        name,
        _temporary,
        Column("domain", Name, primary_key=unique),
        *(Column(name, Text) for name in _FROM_LIST),
        Column("shuffle", BigInteger),
        prefixes=["TEMPORARY"],
        sqlite_with_rowid=not unique,
        postgresql_on_commit="DROP",
    )


_lines, _names = _table("list_lines", unique=False), _table("list_names", unique=True)
_in_list = _names.c.domain == records.c.domain


def _shuffled(shuffle: ColumnElement[Any], seed: int) -> ColumnElement[Any]:
    """A place in a random order that the seed alone decides. The product stays within 64 bits."""
    return shuffle.cast(BigInteger) * pow(1_583_458_089, seed + 1, SHUFFLE_PRIME) % SHUFFLE_PRIME


def stage_rows(connection: Connection, rows: Iterable[ListRow]) -> int:
    """Load the list for this transaction, merging duplicates, and count its names."""
    _temporary.drop_all(connection)
    _temporary.create_all(connection, checkfirst=False)
    _copy(connection, rows)
    details = (func.nullif(func.max(column), "") for column in _lines.c[_FROM_LIST])
    merged = select(_lines.c.domain, *details, func.max(_lines.c.shuffle)).group_by(_lines.c.domain)
    connection.execute(insert(_names).from_select(_names.c.keys(), merged))
    _lines.drop(connection)
    _analyse(connection, _names)
    return connection.execute(select(func.count()).select_from(_names)).scalar_one()


def _copy(connection: Connection, rows: Iterable[ListRow]) -> None:
    """Insert through the driver itself, which is several times faster than SQLAlchemy."""
    cursor: Any = connection.connection.cursor()
    try:
        if connection.dialect.name == "sqlite":
            cursor.executemany(f"INSERT INTO {_lines.name} VALUES ({', '.join('?' * len(_lines.c))})", rows)
        else:
            with cursor.copy(f"COPY {_lines.name} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        raise exc.OperationalError(None, None, error) from error
    finally:
        cursor.close()


def _analyse(connection: Connection, table: Table) -> None:
    if connection.dialect.name == "postgresql":  # It would plan the next queries on no statistics.
        connection.exec_driver_sql(f"ANALYZE {table.name}")


def keep_sample(connection: Connection, size: int, seed: int) -> None:
    """Cut the staged list down to a random sample."""
    order = (_shuffled(_names.c.shuffle, seed), _names.c.domain)
    chosen = select(_names.c.domain).order_by(*order).limit(size).correlate(None)
    connection.execute(delete(_names).where(_names.c.domain.not_in(chosen)))
    _analyse(connection, _names)


def staged_digest(connection: Connection) -> tuple[int, str]:
    """The number of staged names, and a digest of their set."""
    count, total = connection.execute(select(func.count(), func.sum(_names.c.shuffle))).one()
    return count, f"{count}-{int(total or 0):x}"


def staged_domains(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_names.c.domain)))


def drop_staged(connection: Connection) -> None:
    _names.drop(connection)


def count_work(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(work)).scalar_one()


def count_listed(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(records.c.listed)).scalar_one()


def _add_history(
    connection: Connection, which: ColumnElement[bool], cause: str, night: int, at: str, kept: tuple[str, ...] = ()
) -> int:
    rows = select(records.c.domain, literal(night), literal(at), literal(cause), *(records.c[name] for name in kept))
    statement = insert(history).from_select(["domain", "night", "at", "cause", *kept], rows.where(which))
    return connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount


def _noted(night: int, cause: str) -> Any:
    return select(history.c.domain).where(history.c.night == night, history.c.cause == cause)


def unlist_missing(connection: Connection, night: int, at: str) -> int:
    """Unlist the names that the staged list lacks, and count them."""
    if count := _add_history(connection, and_(records.c.listed, ~exists().where(_in_list)), "left", night, at):
        connection.execute(update(records).where(records.c.domain.in_(_noted(night, "left"))).values(listed=False))
    return count


_was_listed = and_(_in_list, records.c.listed_since.is_not(None))
_has_later_date = _names.c.registered_on > records.c.registered_on


def note_new_registrations(connection: Connection, night: int, at: str) -> int:
    """Count the names whose date has moved on or, with no dates to go by, that left and are back."""
    dated = and_(_names.c.registered_on.is_not(None), records.c.registered_on.is_not(None))
    anew = case((dated, _has_later_date), else_=~records.c.listed)
    return _add_history(connection, and_(_was_listed, anew), "anew", night, at)


def count_later_dates(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_was_listed, _has_later_date)).scalar_one()


def forget_earlier_registrations(connection: Connection, night: int) -> None:
    """Delete what the machine knew of the names noted as registered anew, and suspend their labels.

    A suspended label is outdated in `labels` and not in `label_log`, until its name's site is read and compared.
    """
    anew = _noted(night, "anew")
    connection.execute(update(labels).where(labels.c.domain.in_(anew)).values(outdated=True))
    for table in (*(table for table in reversed(all_tables()) if table.info == OF_REGISTRATION), records):
        if table not in _PEOPLES_WORK:
            connection.execute(delete(table).where(table.c.domain.in_(anew)))


def note_returns(connection: Connection, night: int, at: str) -> None:
    """Add history for the names that are back under their old registration."""
    _add_history(connection, and_(_was_listed, ~records.c.listed), "back", night, at, kept=(*TRACKED, "version"))


def list_staged(connection: Connection, night: int) -> None:
    """Give each staged name a listed record with the list's columns. An empty cell leaves what an earlier list said."""
    # SQLite needs a WHERE to tell ON CONFLICT from a join's ON.
    rows = select(*_names.c, true(), literal(night)).where(true())
    statement = insert_into(connection, records).from_select([*_names.c.keys(), "listed", "listed_since"], rows)
    new, old = statement.excluded, records.c
    changes = {name: func.coalesce(new[name], old[name]) for name in _FROM_LIST}
    merged = _merge_json(connection, old.list_columns, new.list_columns)
    changes["list_columns"] = func.coalesce(merged, new.list_columns, old.list_columns)
    differs = or_(~old.listed, *(value.is_distinct_from(old[name]) for name, value in changes.items()))
    changes |= {"listed": new.listed, "listed_since": func.coalesce(old.listed_since, new.listed_since)}
    connection.execute(statement.on_conflict_do_update(index_elements=["domain"], set_=changes, where=differs))


def _merge_json(connection: Connection, old: ColumnElement[Any], new: ColumnElement[Any]) -> ColumnElement[Any]:
    """The keys of both objects, as text. Null if either is null."""
    if connection.dialect.name == "sqlite":
        return func.json_patch(old, new)
    from sqlalchemy.dialects.postgresql import JSONB

    return cast(cast(old, JSONB).op("||")(cast(new, JSONB)), Text)


def save_kept_columns(connection: Connection, headings: Mapping[str, str]) -> None:
    """Remember the list's further columns, given as each one's name and its heading."""
    upsert(connection, kept_columns, [{"name": name, "heading": heading} for name, heading in headings.items()])


def fill_work(connection: Connection, seed: int) -> None:
    """Replace the work with the staged names: the untried first, then the oldest records, each in random order."""
    keep_waiting_addresses(connection)
    connection.execute(delete(work))
    record = records.c
    # A record that stood through a DNS failure has not had its turn, so one bad night does not shuffle the rotation.
    stood = and_(record.unseen_reason.in_([fault.value for fault in DNS_FAULTS]), record.status != Status.UNSEEN.value)
    seen = select(nights.c.id).where(nights.c.started_at <= record.seen_at).order_by(nights.c.id.desc()).limit(1)
    turn = case((stood, seen.scalar_subquery()), else_=record.night)
    columns = {
        "domain": _names.c.domain,
        "state": literal(int(WorkState.NEW)),
        "address": literal(UNRESOLVED),
        "rank": func.coalesce(turn, 0).cast(BigInteger) * 2**31 + _shuffled(record.shuffle, seed),
        "was": case((record.night.is_not(None), record.status)),
        "last_reason": record.unseen_reason,
    }
    # Sorting once is far quicker than keeping the index in order through millions of inserts.
    for index in work.indexes:
        index.drop(connection)
    connection.execute(insert(work).from_select(list(columns), select(*columns.values()).join(records, _in_list)))
    for index in work.indexes:
        index.create(connection)
    _analyse(connection, work)

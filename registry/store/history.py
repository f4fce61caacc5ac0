"""Read the history of changes between two nights."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import CompoundSelect, Connection, case, exists, func, select, union_all

from registry.core.packing import unpack_details
from registry.store.database import in_chunks
from registry.store.tables.records import details, history, records

_row = history.c


class HistoryRow(NamedTuple):
    domain: str
    night: int
    cause: str
    status: str | None
    category: str | None
    industry: str | None
    flags: str | None
    shop: bool | None
    login_form: bool | None
    listed_since: int | None  # Of the domain's record, as is the date.
    registered_on: str | None


class SiteNow(NamedTuple):
    """What a list of changes shows of a name's current record."""

    title: str | None = None
    url: str | None = None
    flag_evidence: dict[str, Any] | None = None


def has_history_after(connection: Connection, night: int) -> bool:
    return bool(connection.scalar(select(exists().where(_row.night > night))))


def read_changed(connection: Connection, start: int, end: int) -> Iterator[list[HistoryRow]]:
    """The history up to night `end` of each domain that changed after night `start`."""
    changed = select(_row.domain).where(_row.night.between(start + 1, end)).correlate(None)
    query = (
        select(*_row[HistoryRow._fields[:-2]], *records.c[HistoryRow._fields[-2:]])
        .outerjoin(records, records.c.domain == _row.domain)
        .where(_row.domain.in_(changed), _row.night <= end)
        .order_by(_row.domain, _row.id)
    )
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        yield from (list(steps) for _, steps in groupby(map(HistoryRow._make, rows), attrgetter("domain")))


def read_sites_now(connection: Connection, domains: Collection[str]) -> dict[str, SiteNow]:
    is_flagged = (details.c.domain == records.c.domain) & (records.c.flags != "")
    columns = (records.c.domain, records.c.title, records.c.final_url, details.c.packed)
    query = select(*columns).outerjoin(details, is_flagged)
    return {
        domain: SiteNow(title, url, unpack_details(packed).get("flag_evidence"))
        for some in in_chunks(domains)
        for domain, title, url, packed in connection.execute(query.where(records.c.domain.in_(some)))
    }


def count_new_names(connection: Connection, start: int, end: int) -> int:
    return connection.scalar(select(func.count()).select_from(_new_names(start, end).subquery())) or 0


def read_new_names(connection: Connection, start: int, end: int) -> dict[str, int]:
    """Each name first listed after night `start` and up to night `end`, with that night."""
    return dict(connection.execute(_new_names(start, end)).all())


def _new_names(start: int, end: int) -> CompoundSelect[Any, Any]:
    """Names not yet reached have no history, so this goes by `listed_since`, which a new registration resets.

    For a name that was registered anew, the start of its history stands for the night that first listed it.
    """
    renewed = select(_row.domain).where(_row.night > start, _row.cause == "anew").correlate(None)
    joined = select(*records.c["domain", "listed_since"]).where(records.c.listed_since.between(start + 1, end))
    first, first_anew = func.min(_row.night), func.min(case((_row.cause == "anew", _row.night)))
    new_then_anew = select(_row.domain, first).where(_row.domain.in_(renewed)).group_by(_row.domain)
    return union_all(
        joined.where(records.c.domain.not_in(renewed)),
        new_then_anew.having(first.between(start + 1, end), first < first_anew),
    )


MAX_HISTORY = 200


class MachineChange(NamedTuple):
    night: int
    at: str
    cause: str
    status: str | None
    reason: str | None
    category: str | None
    sector: str | None
    version: str | None


def read_history(connection: Connection, domain: str, limit: int = MAX_HISTORY) -> list[MachineChange]:
    """The changes in the machine's answers for one name, the latest first."""
    query = select(*_row[MachineChange._fields]).where(_row.domain == domain).order_by(_row.id.desc())
    return list(map(MachineChange._make, connection.execute(query.limit(limit))))

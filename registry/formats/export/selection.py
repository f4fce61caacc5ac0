"""Which records to export, and which of their fields."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.core.record import FIELDS
from registry.store.packing import unpack
from registry.store.records import current, current_in, read_rows
from registry.store.tables.nights import nights
from registry.store.tables.records import history

VERDICT_FIELDS = ("dictionary_category", "svm_category")
REGISTRANT_FIELDS = ("registrant", "list_region", "registered_on")
HISTORY_FIELDS = ("domain", "status", "reason", "category", "sector", "version")
_EXTRA = (*VERDICT_FIELDS, *REGISTRANT_FIELDS)
# These are read straight from their columns, which is several times quicker than making each record.
_PLAIN = frozenset(current.c.keys()) - {"label", "addresses", "name_servers"}


@dataclass(frozen=True)
class ExportSelection:
    statuses: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    disagreement: bool = False
    taxonomy: str = DEFAULT_TAXONOMY  # Of `categories` and `disagreement`.
    night: int | None = None  # The last that tried the name.
    source: str | None = None
    as_of: int | None = None  # A night, whose answers are read from the history.
    registrants: bool = False
    chosen: tuple[str, ...] = ()

    def fields(self, *, flat: bool) -> tuple[str, ...]:
        """A `flat` format also has each classifier's category in a column of its own."""
        known: tuple[str, ...]
        usual: tuple[str, ...]
        if self.as_of is not None:
            if self.disagreement or self.night or self.source or self.registrants or self.taxonomy != DEFAULT_TAXONOMY:
                raise InputError("--as-of reads the history, which only --status, --category and --fields can narrow")
            known = usual = HISTORY_FIELDS
        else:
            asked = REGISTRANT_FIELDS * self.registrants
            known, usual = (*FIELDS, *VERDICT_FIELDS, *asked), (*FIELDS, *VERDICT_FIELDS * flat, *asked)
        for name in self.chosen:
            if name not in known:
                hint = "it needs --registrants" if name in REGISTRANT_FIELDS else f"there are {', '.join(known)}"
                raise InputError(f"no field {name!r}; {hint}")
        return tuple(dict.fromkeys(self.chosen)) or usual


def check_night(connection: Connection, night: int | None) -> None:
    if night is not None and not connection.scalar(select(nights.c.id).where(nights.c.id == night)):
        raise InputError(f"there is no night {night}")


def read(
    connection: Connection, selection: ExportSelection, fields: tuple[str, ...]
) -> Generator[dict[str, Any], None, None]:
    """In order of domain, as a stream."""
    if selection.as_of is not None:
        last = select(func.max(history.c.id)).where(history.c.night <= selection.as_of).group_by(history.c.domain)
        then = [history.c.id.in_(last.correlate(None)), history.c.status.is_not(None)]
        yield from _columns(connection, history, fields, then + _by_answer(history, selection))
        return
    view = current_in(selection.taxonomy)
    conditions = _by_answer(view, selection)
    if selection.disagreement:
        conditions.append(~view.c.agreement)
    if conditions and view is not current:
        conditions = [current.c.domain.in_(select(view.c.domain).where(*conditions))]
    if selection.night is not None:
        conditions.append(current.c.night == selection.night)
    if selection.source:
        conditions.append(current.c.source == selection.source)
    if _PLAIN.issuperset(fields):
        yield from _columns(connection, current, fields, conditions)
        return
    for row in read_rows(connection, *conditions):
        record = unpack(row, row["packed"])
        yield {name: row[name] if name in _EXTRA else getattr(record, name) for name in fields}


def _by_answer(table: FromClause, selection: ExportSelection) -> list[ColumnElement[bool]]:
    wanted = {"status": selection.statuses, "category": selection.categories}
    return [table.c[name].in_(values) for name, values in wanted.items() if values]


def _columns(
    connection: Connection, table: FromClause, fields: tuple[str, ...], conditions: list[ColumnElement[bool]]
) -> Iterator[dict[str, Any]]:
    query = select(*(table.c[name] for name in fields)).where(*conditions).order_by(table.c.domain)
    with connection.execute(query.execution_options(yield_per=2000)) as rows:
        yield from (dict(zip(fields, row, strict=True)) for row in rows)

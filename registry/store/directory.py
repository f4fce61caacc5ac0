"""List and count the records that pass a filter, in the order of their names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, select

from registry.core.record import Kept, fields_kept
from registry.core.record_filter import RecordFilter
from registry.store.filters import conditions_of, view_of
from registry.store.tables.records import records

NEARBY = 20_000  # Names that are tried in order before the whole table is.
SUMMARY_FIELDS = (
    *("domain", "status", "reason", "title", "language", "redirects_to", "category", "sector", "confidence"),
    *("caveat", "agreement", "region", "source", "seen_at", "labelled_by", "industry", "activity"),
)
FLAT_FIELDS = (*fields_kept(Kept.COLUMN, Kept.WHEN_SAVED), "dictionary_category", "svm_category", "labelled_by")


@dataclass(frozen=True)
class ResultPage:
    rows: Sequence[Row[Any]]  # Of SUMMARY_FIELDS.
    next: str | None  # The `after` of the next page.


class Listing:
    """The records that pass a filter. Their category, confidence and label are those of the filter's taxonomy."""

    def __init__(self, connection: Connection, wanted: RecordFilter) -> None:
        self._connection, self._view, self._conditions = connection, view_of(wanted), conditions_of(connection, wanted)

    def count(self) -> int:
        return self._connection.scalar(select(func.count()).select_from(self._view).where(*self._conditions)) or 0

    def page(self, after: str, limit: int) -> ResultPage:
        """Up to `limit` rows whose names follow `after`.

        Common matches are found among the next names, by the index. For rare ones the table is read in its own
        order, which is several times quicker than following the index to its end.
        """
        domain = self._view.c.domain
        following = select(records.c.domain).where(records.c.domain > after).order_by(records.c.domain)
        edge = self._connection.scalar(following.offset(NEARBY).limit(1))
        query = select(*self._view.c[SUMMARY_FIELDS]).where(*self._conditions).limit(limit + 1)
        near = query.where(domain > after).order_by(domain)
        rows = list(self._connection.execute(near.where(domain < edge) if edge else near))
        if edge and len(rows) <= limit:
            unindexed = domain + ""
            rows += self._connection.execute(query.where(unindexed >= edge).order_by(unindexed))
        return ResultPage(rows[:limit], rows[limit - 1].domain if len(rows) > limit else None)

    def rows(self) -> Iterator[Sequence[object]]:
        """Every row, with FLAT_FIELDS, as a stream."""
        query = select(*self._view.c[FLAT_FIELDS]).where(*self._conditions).order_by(self._view.c.domain)
        with self._connection.execute(query.execution_options(yield_per=2000)) as rows:
            yield from rows

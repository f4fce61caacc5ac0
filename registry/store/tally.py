"""Count the current records by several columns at once, in one scan."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Subquery, case, func, null, select

from crawler.core.clock import DAY, stamp
from crawler.core.status import Reason, Status
from registry.core.record import ARCHIVE
from registry.store.dimensions import DIMENSIONS, Dimension, is_active
from registry.store.records import current, current_in
from registry.store.tables.taxonomies import answers

Tally = Counter[tuple[Any, ...]]
Columns = Sequence[ColumnElement[Any]]

AGE_DAYS = (0, 7, 30, 90)  # Before the night began.
_BATCH = 10_000


def tally(connection: Connection, columns: Columns, where: ColumnElement[bool]) -> Tally:
    """The number of records with each combination of the columns' values."""
    query = select(*columns, func.count()).where(where).group_by(*columns)
    with connection.execute(query.execution_options(yield_per=_BATCH)) as rows:
        return Counter({row[:-1]: row[-1] for row in rows})


def tally_of(connection: Connection, columns: Columns, domains: Collection[str], view: Subquery = current) -> Tally:
    """`tally` for these domains alone. Few names are aliases, so subtracting theirs is the quick way to merge them."""
    ordered, counts = sorted(domains), Tally()
    for start in range(0, len(ordered), _BATCH):
        counts.update(tally(connection, columns, view.c.domain.in_(ordered[start : start + _BATCH])))
    return counts


class ClassCell(NamedTuple):
    """The values that the estimate for the whole list needs of a reached name."""

    status: str
    caveat: str | None = None
    category: str | None = None
    sector: str | None = None
    activity: str | None = None
    industry: str | None = None  # Or its caveat.


def class_columns(view: Subquery) -> Columns:
    return [*(view.c[field] for field in ClassCell._fields[:-1]), DIMENSIONS["industry"].column(view)]


class CensusCell(NamedTuple):
    """The values that a report's main tables need of a record."""

    classes: ClassCell
    listed: bool
    source: str
    reason: str
    version: str | None
    labelled: bool
    standing: bool  # An old answer, kept while the name could not be seen.
    seen_age: int  # An index into AGE_DAYS, or its length for older.
    read_age: int

    @property
    def status(self) -> str:
        return self.classes.status

    @property
    def reached(self) -> bool:
        return self.listed and self.source != ARCHIVE and self.reason != Reason.NOT_REACHED

    @property
    def told(self) -> bool:
        return self.reached and self.status != Status.UNSEEN

    @property
    def active(self) -> bool:
        return self.reached and self.status == Status.ACTIVE


def count_census(
    connection: Connection, began: float, aliases: Collection[str], view: Subquery = current
) -> tuple[Counter[CensusCell], Counter[CensusCell]]:
    """The counts of all records, and those of the `aliases` among them. Ages are counted back from `began`."""
    name = view.c
    columns = [
        *class_columns(view),
        *(name.listed, name.source, name.reason, name.version),
        name.label.is_not(None),
        name.unseen_nights > 0,
        _age(name.seen_at, began),
        _age(name.read_at, began),
    ]
    counted = tally(connection, columns, name.domain.is_not(None)), tally_of(connection, columns, aliases, view)
    split = len(ClassCell._fields)
    everything, merged = (
        Counter({CensusCell(ClassCell(*key[:split]), *key[split:]): count for key, count in one.items()})
        for one in counted
    )
    return everything, merged


def _age(time: ColumnElement[Any], began: float) -> ColumnElement[int]:
    bands = ((time >= stamp(began - days * DAY), index) for index, days in enumerate(AGE_DAYS))
    return case(*bands, else_=len(AGE_DAYS))


def count_categories(connection: Connection, taxonomy: str, aliases: Collection[str]) -> Counter[str | None]:
    """The active names in each category of a taxonomy, or under each caveat, less the aliases."""
    view = current_in(taxonomy)
    columns = [DIMENSIONS["category"].column(view)]
    counts = tally(connection, columns, is_active(view)) - tally_of(connection, columns, aliases, view)
    return Counter({category: count for (category,), count in counts.items()})


def answered_taxonomies(connection: Connection) -> set[str]:
    """Those in which any site has an answer, apart from the default one."""
    return set(connection.scalars(select(answers.c.taxonomy).distinct()))


class GroupCell(NamedTuple):
    """The values that a breakdown needs of a record."""

    value: str | None  # Of the dimension's column.
    step: str
    category: str | None  # Or its caveat. None unless the name is active.
    secondary: str | None
    vat_number: str | None = None


def group_columns(dimension: Dimension, view: Subquery, *, with_vat_numbers: bool) -> Columns:
    """The columns of a `GroupCell`."""
    columns = [one.column(view) for one in (dimension, DIMENSIONS["step"], DIMENSIONS["category"])]
    return [*columns, view.c.secondary, *[view.c.vat_number] * with_vat_numbers]


def count_group_cells(
    connection: Connection, columns: Columns, aliases: Collection[str], view: Subquery
) -> Iterator[tuple[GroupCell, int, int]]:
    """Each cell with its listed names, and with those of them that are not aliases."""
    merged = tally_of(connection, columns, aliases, view)
    for key, count in tally(connection, columns, view.c.listed).items():
        yield GroupCell(*key), count, count - merged[key]


def read_group_cells(
    connection: Connection, columns: Columns, domains: Collection[str], view: Subquery
) -> dict[str, GroupCell]:
    return {key[0]: GroupCell(*key[1:]) for key in tally_of(connection, [view.c.domain, *columns], domains, view)}


class BusinessSite(NamedTuple):
    vat_number: str
    domain: str
    sector: str | None
    region: str | None


def read_business_sites(connection: Connection) -> Iterator[BusinessSite]:
    """The active names that show a VAT number, in its order. A name with a site of its own comes before a forward."""
    name = current.c
    query = (
        select(name.vat_number, name.domain, case((name.caveat.is_(None), name.sector), else_=null()), name.region)
        .where(is_active(), name.vat_number.is_not(None))
        .order_by(name.vat_number, name.redirects_to.is_not(None), name.domain)
    )
    with connection.execute(query.execution_options(yield_per=_BATCH)) as rows:
        yield from map(BusinessSite._make, rows)


def count_without_vat_number(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(is_active(), current.c.vat_number.is_(None))) or 0

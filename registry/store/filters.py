"""A `RecordFilter` as conditions on the current records."""

from collections import defaultdict
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Subquery, func, select

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from registry.core.record_filter import RecordFilter
from registry.store import name_search
from registry.store.aliases import merged_names
from registry.store.batches import disputed_domains
from registry.store.database import is_among
from registry.store.dimensions import matching
from registry.store.records import current_in
from registry.store.tables.nights import nights
from registry.store.tables.records import labels
from registry.store.taxonomies import find_taxonomy


def check_night(connection: Connection, night: int | None) -> None:
    if night is not None and not connection.scalar(select(nights.c.id).where(nights.c.id == night)):
        raise InputError(f"there is no night {night}")


def check_filter(connection: Connection, wanted: RecordFilter, dictionaries: Path | None = None) -> None:
    """Raise InputError if it names a night, taxonomy or category that the store does not have."""
    check_night(connection, wanted.night)
    if wanted.categories or wanted.taxonomy not in (None, DEFAULT_TAXONOMY):
        known = find_taxonomy(connection, wanted.taxonomy or DEFAULT_TAXONOMY, dictionaries).categories
        if unknown := set(wanted.categories) - known.keys():
            raise InputError(
                f"no category {min(unknown)!r}; there are {', '.join(known)}. Your own need --dictionaries"
            )


def view_of(wanted: RecordFilter) -> Subquery:
    """The current records, with the answers of the filter's taxonomy."""
    return current_in(wanted.taxonomy or DEFAULT_TAXONOMY)


def conditions_of(connection: Connection, wanted: RecordFilter) -> list[ColumnElement[bool]]:
    """Conditions on `view_of(wanted)`."""
    view = view_of(wanted)
    among = {"status": wanted.statuses, "category": wanted.categories}
    conditions: list[ColumnElement[bool]] = [view.c[name].in_(values) for name, values in among.items() if values]
    conditions += [func.lower(view.c[name]) == func.lower(value) for name, value in wanted.fields]
    if wanted.words:
        conditions.append(name_search.matching(connection, wanted.words, view.c.domain, view.c.title))
    if wanted.disagreement is not None:
        conditions.append(~view.c.agreement if wanted.disagreement else view.c.agreement.is_not(False))
    if wanted.labelled:  # The first condition spares a scan.
        conditions += [view.c.domain.in_(select(labels.c.domain)), view.c.label.is_not(None)]
    elif wanted.labelled is not None:
        conditions.append(view.c.label.is_(None))
    if wanted.unsettled:
        conditions.append(view.c.domain.in_(disputed_domains(wanted.taxonomy or DEFAULT_TAXONOMY)))
    if wanted.listed:
        conditions.append(view.c.listed)
    if aliases := merged_names(connection, wanted.unit):
        conditions.append(~is_among(connection, view.c.domain, aliases))
    if wanted.night is not None:
        conditions.append(view.c.night == wanted.night)
    if wanted.source:
        conditions.append(view.c.source == wanted.source)
    groups = defaultdict[str, list[str]](list)
    for dimension, group in wanted.groups:
        groups[dimension].append(group)
    return conditions + [matching(connection, dimension, names, view) for dimension, names in groups.items()]

"""The categories of each region, language, host network, CMS, size or registrant."""

import ipaddress
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case

from crawler.facts.places import region_named
from registry.core.report_request import ReportRequest
from registry.reports.register.reading import Register
from registry.reports.shares import APART, Classes
from registry.reports.suppression import hidden_cells, pooled
from registry.store.records import current
from registry.store.tally import CATEGORY, Columns, share, tally_active

UNKNOWN, OTHERS = "Unknown", "All others"
SIZES = {1: "1 page", 10: "2 to 10 pages", 30: "11 to 30 pages"}
LARGEST = "Over 30 pages"
_name = current.c


class _Dimension(NamedTuple):
    columns: Columns
    group: Callable[..., str | None]  # From those columns' values.


def _dimension(by: str, register: Register | None) -> _Dimension:
    official = cache(region_named)

    def region(site: str | None, listed: str | None, vat_number: str | None = None) -> str | None:
        business = register.businesses.get(vat_number) if register and vat_number else None
        return (business and business.region) or site or (listed and (official(listed) or listed.strip()))

    size: ColumnElement[Any] = case(
        *((_name.pages_known <= most, text) for most, text in SIZES.items()), (_name.pages_known > 0, LARGEST)
    )
    return {
        "region": _Dimension([_name.region, _name.list_region, *([_name.vat_number] if register else [])], region),
        "language": _Dimension([_name.language], _itself),
        "network": _Dimension([_name.address], cache(_network)),
        "cms": _Dimension([_name.cms], _itself),
        "size": _Dimension([size], _itself),
        "registrant": _Dimension([_name.registrant], _itself),
    }[by]


def _itself(value: str | None) -> str | None:
    return value


def _network(address: str | None) -> str | None:
    if not address:
        return None
    if ":" in address:
        return str(ipaddress.ip_network((address, 48), strict=False))
    return f"{address.rpartition('.')[0]}.0/24"


def breakdown(
    connection: Connection,
    by: str,
    request: ReportRequest,
    classes: Classes,
    merged: Collection[str],
    register: Register | None,
) -> dict[str, Any]:
    dimension = _dimension(by, register)
    counts = tally_active(connection, [CATEGORY, _name.secondary, *dimension.columns], merged)
    totals, mentions = Counter[str](), Counter[tuple[str, str]]()
    for (category, secondary, *values), count in counts.items():
        group = dimension.group(*values) or UNKNOWN
        first = classes.row_of(category)
        totals[group] += count
        mentions[group, first] += count
        if request.secondary and secondary and category not in APART and (second := classes.row_of(secondary)) != first:
            mentions[group, second] += count

    columns = list(dict.fromkeys([*classes.names, *sorted({key for _, key in mentions})]))
    groups = _groups_shown(by, totals, mentions, request)
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    sizes = Counter[str]()
    for group, count in totals.items():
        sizes[group if group in groups else OTHERS] += count
    for (group, key), count in mentions.items():
        cells[group if group in groups else OTHERS][key] += count
    rows = [group for group in groups if group not in (OTHERS, UNKNOWN)]
    rows += [group for group in (OTHERS, UNKNOWN) if group in sizes or group in groups]
    column_totals = {key: sum(cells[group][key] for group in rows) for key in columns}
    shown = list(dict.fromkeys(request.categories)) or [key for key in columns if column_totals[key]]
    # A category that is only ever secondary may be small as a whole. It is hidden, total and all.
    columns = [key for key in columns if not 0 < column_totals[key] < request.min_group]
    matrix = [[cells[group][key] for key in columns] for group in rows] if request.suppresses else []
    hidden = {(row, columns[column]) for row, column in hidden_cells(matrix, request.min_group)}

    def row(index: int, group: str) -> dict[str, Any]:
        found = {key: None if key not in columns or (index, key) in hidden else cells[group][key] for key in shown}
        nameless = by == "registrant" and not request.names_domains and group not in (OTHERS, UNKNOWN)
        return {
            "group": f"Registrant {index + 1}" if nameless else group,
            "of": sizes[group],
            "counts": found,
            "shares": {key: share(count, sizes[group]) for key, count in found.items()},
        }

    return {
        "by": by,
        "secondary": request.secondary,
        "of": totals.total(),
        "columns": [
            {"id": key, "name": classes.name_of(key), "count": column_totals[key] if key in columns else None}
            for key in shown
        ],
        "rows": [row(index, group) for index, group in enumerate(rows)],
    }


def _groups_shown(
    by: str, totals: Counter[str], mentions: Counter[tuple[str, str]], request: ReportRequest
) -> dict[str, None]:
    """In order. The rest go in one row."""

    def rank(group: str) -> tuple[int, int, str]:
        if by == "size":
            return [*SIZES.values(), LARGEST].index(group), 0, group
        # An order by hidden cells would tell of them.
        chosen = 0 if request.suppresses else sum(mentions[group, key] for key in request.categories)
        return -chosen, -totals[group], group

    groups = [*sorted(totals.keys() - {UNKNOWN}, key=rank)[: request.top or None], UNKNOWN]
    sizes = {group: totals[group] for group in groups if group != OTHERS}
    rest = totals.total() - sum(sizes.values())
    pool = pooled(sizes | {OTHERS: rest}, request.min_group)
    return dict.fromkeys(group for group in groups if group not in pool)

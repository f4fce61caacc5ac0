"""A `RecordFilter` from an address, and the address of the rows that a figure counts.

On pages, a parameter that is named after a dimension selects the rows that a report counts in that group. In the API,
`category`, `sector`, `language` and `region` are the record's own fields, and `where` names a report's group.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from aiohttp import web

from classify.taxonomy import DEFAULT_TAXONOMY
from crawler.core.errors import InputError
from crawler.core.status import Status
from crawler.facts.places import region_named
from registry.app import forms
from registry.app.services import CATALOGUE, choices_of
from registry.core.record import ARCHIVE, NIGHT
from registry.core.record_filter import RecordFilter
from registry.core.report_request import NAMES, UNITS
from registry.store.dimensions import UNKNOWN

PAGE, MAX_PAGE = 50, 500
STATUSES = [status.value for status in Status]
_COMMON = ("taxonomy", "status", "source", "disagreement", "labelled", "unsettled", "listed", "count")
API_FILTERS = (*_COMMON, "category", "sector", "language", "region", "where")


def page_query(request: web.Request, *others: str) -> forms.Values:
    """The query of a page that takes every filter, and these other parameters."""
    dimensions = request[CATALOGUE].dimensions
    return forms.query(request, *others, *_COMMON, *dimensions, repeatable=dimensions)


def _common(request: web.Request) -> RecordFilter:
    query = request.query
    return RecordFilter(
        taxonomy=choices_of(request).taxonomy.id,
        statuses=tuple(filter(None, [forms.one_of(query, "status", STATUSES)])),
        source=forms.one_of(query, "source", (NIGHT, ARCHIVE)),
        disagreement=forms.yes_or_no(query, "disagreement"),
        labelled=forms.yes_or_no(query, "labelled"),
        unsettled=forms.flag(query, "unsettled"),
        listed=forms.flag(query, "listed"),
        unit=forms.one_of(query, "count", UNITS) or NAMES,
    )


def page_filter(request: web.Request) -> RecordFilter:
    wanted = _common(request)
    groups = [(name, group) for name in request[CATALOGUE].dimensions for group in forms.texts(request, name)]
    if wanted.source == ARCHIVE:  # A report's categories and sectors hold only what nights found.
        categories = tuple(group for name, group in groups if name == "category")
        fields = tuple(pair for pair in groups if pair[0] in ("sector", "industry", "activity"))
        wanted = replace(wanted, categories=categories, fields=fields)
        groups = [pair for pair in groups if pair[0] != "category" and pair not in fields]
    return replace(wanted, groups=tuple(groups))


def api_filter(request: web.Request) -> RecordFilter:
    query, choices, region = request.query, choices_of(request), forms.text(request.query, "region")
    fields = {
        "sector": forms.one_of(query, "sector", choices.sectors),
        "language": forms.text(query, "language"),
        "region": region and (region_named(region) or region),
    }
    return replace(
        _common(request),
        categories=tuple(filter(None, [forms.one_of(query, "category", choices.taxonomy.categories)])),
        fields=tuple((name, value) for name, value in fields.items() if value),
        groups=tuple(map(_group, forms.texts(request, "where"))),
    )


def _group(text: str) -> tuple[str, str]:
    dimension, _, group = map(str.strip, text.partition("="))
    if not (dimension and group):
        raise InputError("where is a dimension and one of its groups, such as industry=tourism")
    return dimension, group


def paging(query: forms.Values) -> tuple[str, int]:
    """The `after` and the `limit` of a list."""
    return forms.text(query, "after") or "", forms.number(query, "limit", 1, MAX_PAGE) or PAGE


def address(path: str, values: Mapping[str, object]) -> str:
    """A path with a query. A list is a repeated parameter, and empty and default values are left out."""
    defaults = (("taxonomy", DEFAULT_TAXONOMY), ("count", NAMES))
    given = {name: value for name, value in values.items() if value and (name, value) not in defaults}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


class RowLinks:
    """The directory's addresses for the figures of one report."""

    def __init__(self, taxonomy: str, unit: str) -> None:
        self._taxonomy, self._unit = taxonomy, unit

    def names(self, groups: Mapping[str, str | Sequence[str]]) -> str:
        """The listed names in these groups, by dimension."""
        return address("/domains", {"taxonomy": self._taxonomy, **groups, "listed": "step" not in groups and "true"})

    def active(self, groups: Mapping[str, str | Sequence[str]]) -> str:
        """The active ones among them, in the report's unit."""
        return address("/domains", {"taxonomy": self._taxonomy, "step": "active", **groups, "count": self._unit})

    def of_step(self, dimension: str, group: str) -> str:
        return self.names({dimension: group})

    def of_class(self, dimension: str, group: str) -> str:
        return self.active({dimension: group})

    def of_headline(self, dimension: str, groups: Iterable[str]) -> str:
        named = [UNKNOWN if group == "none" else group for group in groups]
        counts_names = dimension == "step" and named != [Status.ACTIVE]
        return (self.names if counts_names else self.active)({dimension: named})

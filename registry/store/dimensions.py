"""The dimensions by which records are grouped and filtered.

Each is defined once, here, so that a report's breakdown, an export's filter and the app's directory select the same
rows. To add one, add a line to `DIMENSIONS`.
"""

import ipaddress
import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Subquery,
    Text,
    and_,
    case,
    cast,
    false,
    func,
    or_,
    select,
    type_coerce,
)

from classify.taxonomy import ACTIVITY
from crawler.core.errors import InputError
from crawler.core.names import registered_domain
from crawler.core.site import SiteKind
from crawler.core.status import Reason, Status
from crawler.core.text import fold
from crawler.facts.places import region_named
from registry.core.record import NIGHT
from registry.store.database import is_among
from registry.store.records import current
from registry.store.tables.records import kept_columns
from registry.store.taxonomies import shipped_taxonomies

UNKNOWN = "Unknown"  # The group of the records that have no value.
SIZES = {1: "1 page", 10: "2 to 10 pages", 30: "11 to 30 pages"}
LARGEST = "Over 30 pages"
NOT_REACHED, PLATFORM = "not-reached", "platform"
STEPS = (NOT_REACHED, Status.UNSEEN.value, Status.NO_SITE.value, Status.PARKED.value, PLATFORM, Status.ACTIVE.value)
SITE, FORWARD, MAIL_ONLY = IN_USE = ("site", "forward", "mail-only")
MAIL_UNKNOWN = "mail-unknown"
USES = {
    SITE: "Site",
    FORWARD: "Forward",
    MAIL_ONLY: "Mail only",
    Status.PARKED.value: "Parked",
    "nothing": "Nothing",
    MAIL_UNKNOWN: "No site, and mail unknown",
    Status.UNSEEN.value: "Unseen",
}
# The sections of NACE Rev. 2 that pass nearly whole into one of Rev. 2.1. J is split in two.
_SECTIONS_2_1 = dict(zip("ABCDEFGHIKLMNOPQRSTU", "ABCDEFGHILMNOPQRSTUV", strict=True))
_NUMBERED = re.compile(r"(?<=dns)-\d+\..*")  # One operator's series of domains, such as awsdns-12.org.


def is_reached(view: Subquery = current) -> ColumnElement[bool]:
    """A night has stored a record of this listed name."""
    return and_(view.c.listed, view.c.source == NIGHT, view.c.reason != Reason.NOT_REACHED.value)


def is_active(view: Subquery = current) -> ColumnElement[bool]:
    """A night found a working site on this listed name."""
    return and_(view.c.listed, view.c.source == NIGHT, view.c.status == Status.ACTIVE.value)


@dataclass(frozen=True)
class Dimension:
    title: str  # As it stands in a sentence.
    column: Callable[[Subquery], ColumnElement[Any]]  # Given `current`, or a view with the same columns.
    group: Callable[[str], str | None] | None = None  # From the column's value to its group, where SQL cannot say.
    any_spelling: bool = False  # `group` also reads what a person types in a filter.
    order: tuple[str, ...] = ()  # Its groups, where they have an order of their own.
    is_ordered: bool = False  # Its groups are shown in the order of their names.
    breakdown: bool = True  # False for what a report has a table of its own for.
    of_sites: bool = False  # Its groups rank by their active sites, and not by all their names.
    private: bool = False  # It tells of the registrant.
    names_domains: bool = False  # A small group may be named after a listed domain.
    note: str = ""  # For a report's note of method.

    def group_of(self, value: str | None) -> str:
        return (self.group(value) if value and self.group else value) or UNKNOWN


def _step(view: Subquery) -> ColumnElement[str]:
    forwards = view.c.reason == Reason.PLATFORM.value
    return case((~view.c.listed, None), (~is_reached(view), NOT_REACHED), (forwards, PLATFORM), else_=view.c.status)


def _use(view: Subquery) -> ColumnElement[str]:
    """A parked name stays parked even if it has mail, since many registrars give every name an MX record."""
    name = view.c
    without_site = case(
        (or_(~name.mail, name.reason.in_([Reason.NO_SUCH_NAME.value, Reason.LAME.value])), "nothing"),
        (name.mail, MAIL_ONLY),
        else_=MAIL_UNKNOWN,
    )
    by_status = {
        Status.ACTIVE.value: case((name.redirects_to.is_(None), SITE), else_=FORWARD),
        Status.PARKED.value: case((name.reason == Reason.PLATFORM.value, FORWARD), else_=Status.PARKED.value),
        Status.NO_SITE.value: without_site,
    }
    return case((is_reached(view), case(by_status, value=name.status, else_=Status.UNSEEN.value)))


def _share_of(field: str) -> Callable[[Subquery], ColumnElement[str]]:
    """A site with a caveat counts under that caveat, and not under the classifiers' guess."""
    return lambda view: case((is_active(view), func.coalesce(view.c.caveat, view.c[field])))


def _industry(view: Subquery) -> ColumnElement[str]:
    """A reviewer's label, which has full confidence, holds even for a site with a caveat."""
    return case(
        (and_(is_active(view), view.c.industry_confidence >= 1), view.c.industry), else_=_share_of("industry")(view)
    )


def sector_in_2_1(sector: str | None, activity: str | None) -> str | None:
    """A site's section in NACE Rev. 2.1: its activity's, or else the one that its Rev. 2 section became."""
    activities = shipped_taxonomies().get(ACTIVITY)
    trade = activities.categories.get(activity or "") if activities else None
    return trade.sector_2_1 if trade and trade.sector == sector else _SECTIONS_2_1.get(sector or "")


def _sector_and_activity(view: Subquery) -> ColumnElement[str]:
    both = view.c.sector + " " + func.coalesce(view.c.activity, "")
    return case((is_active(view), func.coalesce(view.c.caveat, both)))


def _sector_2_1(value: str) -> str | None:
    return sector_in_2_1(*value.split(" ")) if " " in value else value


@lru_cache(maxsize=100_000)
def _operator(name_servers: str) -> str | None:
    first = min(name_servers.lower().split(), default="").rstrip(".")
    return _NUMBERED.sub("", registered_domain(first) or first)


def _size(view: Subquery) -> ColumnElement[str]:
    pages = view.c.pages_known
    return case(*((pages <= most, text) for most, text in SIZES.items()), (pages > 0, LARGEST))


@lru_cache(maxsize=10_000)
def _region(name: str) -> str:
    return region_named(name) or name.strip()


def subnet(address: str) -> str:
    if ":" in address:
        return str(ipaddress.ip_network((address, 48), strict=False))
    return f"{address.rpartition('.')[0]}.0/24"


DIMENSIONS = {
    "step": Dimension("step of the funnel", _step, order=STEPS, breakdown=False),
    "use": Dimension("use", _use, order=tuple(USES), breakdown=False),
    "category": Dimension("category", _share_of("category"), breakdown=False),
    "sector": Dimension("sector", _share_of("sector"), breakdown=False),
    "sector-2.1": Dimension("sector in NACE Rev. 2.1", _sector_and_activity, _sector_2_1, breakdown=False),
    "industry": Dimension("industry", _industry, of_sites=True),
    "activity": Dimension("activity", _share_of("activity"), of_sites=True),
    "region": Dimension(
        "region",
        lambda view: func.coalesce(view.c.region, view.c.list_region),
        _region,
        any_spelling=True,
        of_sites=True,
        note="A site's region comes from the business register, else from its own address, else from the list.",
    ),
    "language": Dimension("language", lambda view: view.c.language, of_sites=True),
    "network": Dimension(
        "host network",
        lambda view: view.c.address,
        subnet,
        of_sites=True,
        note="A host network is the /24 or /48 of a name's first address.",
    ),
    "asn": Dimension(
        "network (AS)",
        lambda view: "AS" + cast(view.c.asn, Text) + func.coalesce(" " + view.c.network_name, ""),
        note="A network is the autonomous system that holds a name's first address, by the night's --asn-table.",
    ),
    "network-country": Dimension(
        "network's country",
        lambda view: view.c.network_country,
        note="A network's country is as the --asn-table gives it, which need not be where its servers stand.",
    ),
    "registrar": Dimension("registrar", lambda view: view.c.registrar),
    "cms": Dimension("CMS", lambda view: view.c.cms, of_sites=True),
    "size": Dimension(
        "site size",
        _size,
        order=(*SIZES.values(), LARGEST),
        note="A site's size is the number of its pages that were read or linked to. It is a lower bound.",
    ),
    "site-kind": Dimension(
        "kind of site",
        lambda view: case((is_active(view), view.c.site_kind)),
        order=tuple(kind.value for kind in SiteKind),
        note="A site's kind is judged from the links of the pages read. Blogs include news sites, and shops include "
        "catalogues. Portals are often taken for brochures.",
    ),
    "name-server": Dimension(
        "name-server operator",
        lambda view: view.c.name_servers,
        _operator,
        names_domains=True,
        note="A name-server operator is the registered domain of a name's first name server, in alphabetical order.",
    ),
    "year": Dimension("year of registration", lambda view: func.substr(view.c.registered_on, 1, 4), is_ordered=True),
    "registrant": Dimension("registrant", lambda view: view.c.registrant, of_sites=True, private=True),
}


def name_of_column(heading: str) -> str:
    """The dimension's name for a list's further column: `legal-form` for `Legal form`, `list-size` for `Size`."""
    if not (name := "-".join(re.findall(r"[^\W_]+", fold(heading[:80])))):
        raise InputError(f"{heading[:80]!r} is no column's heading")
    return f"list-{name}" if name in DIMENSIONS else name


def _kept_column(connection: Connection, name: str, heading: str) -> Dimension:
    """It is private, since nothing tells whether it describes the registrant."""
    as_json = cast if connection.dialect.name == "postgresql" else type_coerce
    return Dimension(heading, lambda view: as_json(view.c.list_columns, JSON)[name].as_string(), private=True)


def known_dimensions(connection: Connection) -> dict[str, Dimension]:
    """Those of this store, by name, with the further columns that its lists gave."""
    kept = connection.execute(select(kept_columns).order_by(kept_columns.c.name)).all()
    return DIMENSIONS | {name: _kept_column(connection, name, heading) for name, heading in kept}


def find_dimension(connection: Connection, name: str) -> Dimension:
    known = known_dimensions(connection)
    if name not in known:
        raise InputError(f"no dimension {name[:100]!r}; there are {', '.join(known)}")
    return known[name]


def count_groups(connection: Connection, name: str, view: Subquery = current) -> Counter[str]:
    """The records in each group of a dimension, to offer as a filter's choices. It scans the table."""
    dimension, counts = find_dimension(connection, name), Counter[str]()
    column = dimension.column(view)
    for value, count in connection.execute(select(column, func.count()).select_from(view).group_by(column)):
        counts[dimension.group_of(value)] += count
    return counts


def matching(connection: Connection, name: str, groups: Collection[str], view: Any = current) -> ColumnElement[bool]:
    """The condition that a record of `view` is in one of these groups, which are named as a report names them."""
    dimension = find_dimension(connection, name)
    column, values = dimension.column(view), set(groups)
    if dimension.group:
        wanted = values | {dimension.group_of(group) for group in groups if dimension.any_spelling}
        stored = connection.scalars(select(column).select_from(view).where(column.is_not(None)).distinct())
        values = {value for value in stored if dimension.group_of(value) in wanted}
    among = is_among(connection, column, values) if dimension.group else column.in_(sorted(values))
    return or_(among, func.coalesce(column, "") == "" if UNKNOWN in groups else false())

"""Which of a register's businesses have a site, and where site and register disagree."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, case, func, select

from classify.taxonomy import Category
from registry.core.report_request import ReportRequest
from registry.reports.register.reading import Business, Register
from registry.reports.suppression import POOL, POOL_NAME, pooled
from registry.store.records import current
from registry.store.tally import ACTIVE, share

UNKNOWN = "unknown"
SUBJECTS = ("sector", "region")
_NAMES = {UNKNOWN: "Unknown", POOL: POOL_NAME, "T": "Households as employers", "U": "Extraterritorial bodies"}
_name = current.c


def compare(
    connection: Connection, register: Register, sectors: Mapping[str, Category], request: ReportRequest
) -> dict[str, Any]:
    with_site, strangers = Counter[Business](), 0
    compared, pairs = Counter[str](), {subject: Counter[tuple[str, str]]() for subject in SUBJECTS}
    disagreeing = []
    for vat, sites in _sites_by_vat_number(connection):
        if (business := register.businesses.get(vat)) is None:
            strangers += 1
            continue
        with_site[business] += 1
        for place, subject in enumerate(SUBJECTS, 2):
            registered = list(business.sections) if subject == "sector" else [business.region] * bool(business.region)
            telling = [site for site in sites if site[place]]
            if registered and telling:
                compared[subject] += 1
                # One site that agrees is enough: a winery may have another for its guest rooms.
                if not any(site[place] in registered for site in telling):
                    ours, theirs = telling[0][place], str(registered[0])
                    pairs[subject][theirs, ours] += 1
                    if request.names_domains:
                        about = {"vat_number": vat, "domain": telling[0][1], "subject": subject}
                        disagreeing.append(about | {"register": theirs, "site": ours})
    no_vat_number = select(func.count()).where(ACTIVE, _name.vat_number.is_(None))
    names = _NAMES | {key: sector.name for key, sector in sectors.items()}
    return {
        "name": register.name,
        "businesses": len(register.businesses),
        "bad_lines": register.bad_lines,
        "repeated": register.repeated,
        "with_site": with_site.total(),
        "not_in_register": strangers,
        "names_without_vat": connection.scalar(no_vat_number),
        **_coverage(Counter(register.businesses.values()), with_site, names, request),
        "disagreements": {subject: _disagreements(pairs[subject], compared[subject], request) for subject in SUBJECTS},
        "disagreeing": disagreeing,
    }


def _sites_by_vat_number(connection: Connection) -> Iterator[tuple[str, Sequence[Sequence[Any]]]]:
    """Rows of VAT number, domain, sector and region. A name with a site of its own comes first."""
    sector = case((_name.caveat.is_(None), _name.sector))
    query = (
        select(_name.vat_number, _name.domain, sector, _name.region)
        .where(ACTIVE, _name.vat_number.is_not(None))
        .order_by(_name.vat_number, _name.redirects_to.is_not(None), _name.domain)
    )
    with connection.execute(query.execution_options(yield_per=10_000)) as rows:
        yield from ((vat, list(sites)) for vat, sites in groupby(rows, itemgetter(0)))


def _sector(business: Business) -> str:
    return business.sections[:1] or UNKNOWN


def _region(business: Business) -> str:
    return business.region or UNKNOWN


def _coverage(
    listed: Counter[Business], with_site: Counter[Business], names: Mapping[str, str], request: ReportRequest
) -> dict[str, Any]:
    def rows(group_of: Callable[[Business], str], among: Callable[[Business], bool] = bool) -> list[dict[str, Any]]:
        totals, found = Counter[str](), Counter[str]()
        for business in filter(among, listed):
            totals[group_of(business)] += listed[business]
            found[group_of(business)] += with_site[business]
        for key in pooled(totals, request.min_group) | pooled(found, request.min_group):
            totals[POOL] += totals.pop(key)
            found[POOL] += found.pop(key)
        return [
            {"id": key, "name": names.get(key, key), "businesses": totals[key], "with_site": found[key]}
            | {"share": share(found[key], totals[key])}
            for key in sorted(totals, key=lambda key: (key in (POOL, UNKNOWN), key))
        ]

    def within(region: str) -> list[dict[str, Any]]:
        return [{"region": region} | row for row in rows(_sector, lambda business: _region(business) == region)]

    by_region = rows(_region)
    # The register's own counts bound each cell of the cross table, so hiding cells would not protect them.
    crossed = [] if request.suppresses else [row for region in by_region for row in within(region["id"])]
    return {"by_sector": rows(_sector), "by_region": by_region, "by_sector_and_region": crossed}


def _disagreements(pairs: Counter[tuple[str, str]], compared: int, request: ReportRequest) -> dict[str, Any]:
    ordered = [] if request.suppresses else sorted(pairs.items(), key=lambda item: (-item[1], item[0]))
    return {
        "count": None if 0 < pairs.total() < request.min_group else pairs.total(),
        "of": compared,
        "pairs": [{"register": theirs, "site": ours, "count": count} for (theirs, ours), count in ordered],
    }

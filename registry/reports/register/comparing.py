"""Compare the sites with a business register: which businesses have one, and where the two disagree."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import groupby
from operator import attrgetter

from sqlalchemy import Connection

from classify.taxonomy import Category
from registry.core.report_request import ReportRequest
from registry.reports.figures import (
    CoverageRow,
    DisagreeingPair,
    DisagreeingSite,
    RegisterDisagreements,
    RegisterFigures,
    share,
)
from registry.reports.register.reading import Business, Register
from registry.reports.suppression import POOL, POOL_NAME, pooled
from registry.store.tally import count_without_vat_number, read_business_sites

UNKNOWN = "unknown"
SUBJECTS = ("sector", "region")
_NAMES = {UNKNOWN: "Unknown", POOL: POOL_NAME, "T": "Households as employers", "U": "Extraterritorial bodies"}


def compare(
    connection: Connection, register: Register, sectors: Mapping[str, Category], request: ReportRequest
) -> RegisterFigures:
    with_site, not_in_register = Counter[Business](), 0
    compared, pairs = Counter[str](), {subject: Counter[tuple[str, str]]() for subject in SUBJECTS}
    disagreeing = []
    for vat, group in groupby(read_business_sites(connection), attrgetter("vat_number")):
        if (business := register.businesses.get(vat)) is None:
            not_in_register += 1
            continue
        with_site[business] += 1
        sites = list(group)
        for subject in SUBJECTS:
            registered = list(business.sections) if subject == "sector" else [business.region] * bool(business.region)
            said = {site.domain: value for site in sites if (value := getattr(site, subject))}
            if registered and said:
                compared[subject] += 1
                # One site that agrees is enough: a winery may have another for its guest rooms.
                if not any(value in registered for value in said.values()):
                    (domain, ours), theirs = next(iter(said.items())), str(registered[0])
                    pairs[subject][theirs, ours] += 1
                    if request.names_domains:
                        disagreeing.append(DisagreeingSite(vat, domain, subject, theirs, ours))
    names = _NAMES | {key: sector.name for key, sector in sectors.items()}
    return RegisterFigures(
        register.name,
        len(register.businesses),
        register.bad_lines,
        register.repeated,
        with_site.total(),
        not_in_register,
        count_without_vat_number(connection),
        *_coverage(Counter(register.businesses.values()), with_site, names, request),
        {subject: _disagreements(pairs[subject], compared[subject], request) for subject in SUBJECTS},
        disagreeing,
    )


def _sector(business: Business) -> str:
    return business.sections[:1] or UNKNOWN


def _region(business: Business) -> str:
    return business.region or UNKNOWN


def _coverage(
    listed: Counter[Business], with_site: Counter[Business], names: Mapping[str, str], request: ReportRequest
) -> tuple[list[CoverageRow], list[CoverageRow], list[CoverageRow]]:
    """The businesses with a site by sector, by region, and by both."""

    def rows(group_of: Callable[[Business], str], region: str | None = None) -> list[CoverageRow]:
        totals, found = Counter[str](), Counter[str]()
        for business in listed:
            if region in (None, _region(business)):
                totals[group_of(business)] += listed[business]
                found[group_of(business)] += with_site[business]
        for key in pooled(totals, request.min_group) | pooled(found, request.min_group):
            totals[POOL] += totals.pop(key)
            found[POOL] += found.pop(key)
        return [
            CoverageRow(key, names.get(key, key), totals[key], found[key], share(found[key], totals[key]), region)
            for key in sorted(totals, key=lambda key: (key in (POOL, UNKNOWN), key))
        ]

    by_region = rows(_region)
    # The register's own counts bound each cell of the cross table, so hiding cells would not protect them.
    crossed = [] if request.suppresses else [row for region in by_region for row in rows(_sector, region.id)]
    return rows(_sector), by_region, crossed


def _disagreements(pairs: Counter[tuple[str, str]], compared: int, request: ReportRequest) -> RegisterDisagreements:
    ordered = [] if request.suppresses else sorted(pairs.items(), key=lambda item: (-item[1], item[0]))
    total = None if 0 < pairs.total() < request.min_group else pairs.total()
    return RegisterDisagreements(total, compared, [DisagreeingPair(*pair, count) for pair, count in ordered])

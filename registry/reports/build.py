"""Build a report from the store."""

from importlib.metadata import version as release_of
from typing import Any

import msgspec
from sqlalchemy import Connection

from classify.taxonomy import AGRIFOOD, NACE, Taxonomy, load_taxonomies
from crawler.core.errors import InputError
from registry.archive.figures import archive_figures
from registry.core.record import NIGHT
from registry.core.report_request import ReportRequest
from registry.reports import correction, shares
from registry.reports.breakdowns import Breakdowns
from registry.reports.census import Census, take_census
from registry.reports.changes import changes
from registry.reports.estimates import ReachedNames, estimate_list
from registry.reports.figures import ArchivePart, NightFigures, Report, VersionCount, Versions
from registry.reports.funnel import funnel
from registry.reports.method import method
from registry.reports.notices import notices
from registry.reports.register.comparing import compare
from registry.reports.register.reading import Register, read_register
from registry.review.batches import count_disagreements
from registry.store import Store
from registry.store.aliases import merged_names
from registry.store.night_summaries import NightSummary, read_night_summaries
from registry.store.records import current


def build_report(store: Store, request: ReportRequest, *, now: float) -> Report:
    register = read_register(request.register) if request.register else None
    index = _archive_index(msgspec.to_builtins(archive_figures(store)), request)
    with store.read() as connection:
        nights = read_night_summaries(connection)
        report = _figures(connection, request, nights[-1] if nights else None, register, index)
    report.notices, report.method = notices(report, nights, now), method(report)
    return report


def _figures(
    connection: Connection,
    request: ReportRequest,
    night: NightSummary | None,
    register: Register | None,
    index: dict[str, Any] | None,
) -> Report:
    taxonomies = load_taxonomies(request.dictionaries)
    taxonomy, view = taxonomies[AGRIFOOD], current
    answers, pending_audit = correction.choose_audit(connection, request)
    aliases = merged_names(connection, request.count)
    census = take_census(connection, night, aliases)
    categories, category_classes = shares.category_table(census.units, taxonomy, request.min_group)
    sectors, sector_classes = shares.sector_table(census.units, taxonomies[NACE], request.min_group)
    _check_categories(request, category_classes)
    reached, versions = ReachedNames(connection, census, view), _versions(night, census)
    breakdowns = Breakdowns(connection, view, request, category_classes, aliases, register, reached.weights, answers)
    if answers:
        correction.correct_categories(categories, category_classes, answers, request)
        correction.correct_sectors(sectors, sector_classes, answers, request)
    return Report(
        count=request.count,
        min_group=request.min_group if request.suppresses else None,
        night=msgspec.convert(night, NightFigures, from_attributes=True) if night else None,
        versions=versions,
        estimate=estimate_list(reached, categories, category_classes, sector_classes),
        funnel=funnel(census, count_disagreements(connection)),
        categories=categories,
        sectors=sectors,
        taxonomies=shares.further_tables(census.units, taxonomies, request.min_group),
        changes=changes(connection, request, night.id, category_classes) if night else None,
        breakdowns=[breakdowns.by(name) for name in dict.fromkeys(request.by)],
        register=compare(connection, register, taxonomies[NACE].categories, request) if register else None,
        archive=_archive(census, taxonomy, index, request),
        audit=correction.describe_audit(answers, night.id, versions, request) if answers and night else None,
        pending_audit=pending_audit,
    )


def _check_categories(request: ReportRequest, classes: shares.Classes) -> None:
    for category in request.categories:
        if category in classes.pool:
            raise InputError(f"{category!r} is pooled with the other categories of under {request.min_group} sites")
        if category not in classes.names:
            raise InputError(f"no category {category!r}; there are {', '.join(sorted(classes.names))}")


def _versions(night: NightSummary | None, census: Census) -> Versions:
    """The model and dictionaries are those of most records, which `reclassify` may have changed since the night."""
    counts = census.names.where(lambda cell: cell.active and cell.version).by(lambda cell: str(cell.version))
    used = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    model, _, dictionaries = (used[0][0] if used else night.version if night else "").partition("-")
    return Versions(
        list_name=night.list_name if night else None,
        list_digest=night.list_digest if night else None,
        model=model or None,
        dictionaries=dictionaries or None,
        records=[VersionCount(*item) for item in used],
        night_release=night.release if night else None,
        release=release_of("tld-census"),
    )


def _archive(
    census: Census, taxonomy: Taxonomy, index: dict[str, Any] | None, request: ReportRequest
) -> ArchivePart | None:
    archived = census.names.where(lambda cell: cell.source != NIGHT)
    if not (archived or index):
        return None
    statuses = dict(sorted(archived.by(lambda cell: cell.status).items()))
    categories, _ = shares.category_table(archived.where(lambda cell: cell.category), taxonomy, request.min_group)
    return ArchivePart(archived.total(), statuses, categories, index)


def _archive_index(figures: dict[str, Any] | None, request: ReportRequest) -> dict[str, Any] | None:
    """The archives' figures, without what this report must not show."""
    for year in figures["years"] if figures else ():
        if request.suppresses:
            year["categories"] = []
        for group in (year, *year["categories"]):
            for dominant in () if request.names_domains else group["dominant"]:
                dominant["domain"] = None
    return figures

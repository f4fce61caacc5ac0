"""Build a report from the store."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.metadata import version as release_of
from typing import Any

import msgspec
from sqlalchemy import Connection

from classify.taxonomy import ACTIVITY, DEFAULT_TAXONOMY, INDUSTRY, NACE, Taxonomy
from crawler.core.errors import InputError
from registry.core.record import NIGHT
from registry.core.report_request import NONE, ReportRequest
from registry.reports import correction, shares
from registry.reports.breakdowns import Breakdowns
from registry.reports.census import Census, take_census
from registry.reports.changes.counting import count_changes
from registry.reports.estimates import ReachedNames, estimate_list
from registry.reports.figures import (
    ArchivePart,
    NightFigures,
    Report,
    ReportedTaxonomy,
    TaxonomyTable,
    VersionCount,
    Versions,
)
from registry.reports.funnel import funnel
from registry.reports.method import method
from registry.reports.notices import notices
from registry.reports.register.comparing import compare
from registry.reports.register.reading import Register, read_register
from registry.reports.trends import read_trends
from registry.reports.uses import use_figures
from registry.store import Store
from registry.store.aliases import merged_names
from registry.store.archive_figures import archive_figures
from registry.store.batches import count_disagreements
from registry.store.night_summaries import NightSummary, read_night_summaries
from registry.store.records import current_in
from registry.store.tally import answered_taxonomies, count_categories
from registry.store.taxonomies import find_taxonomy, known_taxonomies, topic_names


def build_report(store: Store, request: ReportRequest, *, now: float) -> Report:
    register = read_register(request.register) if request.register else None
    index = _archive_index(msgspec.to_builtins(archive_figures(store)), request)
    with store.read() as connection:
        nights = read_night_summaries(connection)
        report = _figures(connection, request, nights, register, index)
    report.notices, report.method = notices(report, nights, now), method(report)
    return report


def _figures(
    connection: Connection,
    request: ReportRequest,
    nights: Sequence[NightSummary],
    register: Register | None,
    index: dict[str, Any] | None,
) -> Report:
    night, taxonomies = nights[-1] if nights else None, known_taxonomies(connection, request.dictionaries)
    taxonomy = find_taxonomy(connection, request.taxonomy or DEFAULT_TAXONOMY, request.dictionaries)
    view, least, is_default = current_in(taxonomy.id), request.min_group, taxonomy.id == DEFAULT_TAXONOMY
    answers, pending_audit = correction.choose_audit(connection, taxonomy.id, request)
    aliases = merged_names(connection, request.count)
    census = take_census(connection, night, aliases, view)
    categories = shares.by_category(census.units, taxonomy, least)
    sectors = shares.by_sector(census.units, taxonomies[NACE], request.nace, least)
    industries = None if taxonomy.id == INDUSTRY else shares.by_industry(census.units, taxonomies.get(INDUSTRY), least)
    _check_categories(request, categories.classes)
    reached, versions = ReachedNames(connection, census, view), _versions(night, census)
    breakdowns = Breakdowns(connection, view, request, categories.classes, aliases, register, reached.weights, answers)
    if answers:
        correction.correct_categories(categories.table, categories.classes, taxonomy, answers, request)
    if answers and request.nace == "2":  # Reviewers answer in that revision.
        correction.correct_sectors(sectors.table, sectors.classes, answers, request)
    return Report(
        taxonomy=ReportedTaxonomy(taxonomy.id, taxonomy.name, taxonomy.default, taxonomy.exhaustive),
        nace=request.nace,
        count=request.count,
        min_group=least if request.suppresses else None,
        night=msgspec.convert(night, NightFigures, from_attributes=True) if night else None,
        versions=versions,
        estimate=estimate_list(reached, categories, sectors, industries),
        funnel=funnel(census, count_disagreements(connection, taxonomy.id)),
        use=use_figures(connection, reached.weights),
        categories=categories.table,
        industries=industries.table if industries else None,
        sectors=sectors.table,
        taxonomies=list(_own_taxonomies(connection, taxonomies, aliases, least)) if is_default else [],
        changes=count_changes(connection, request, nights, categories.classes if is_default else None),
        trends=read_trends(connection, nights, taxonomies, request),
        breakdowns=[breakdowns.by(name) for name in dict.fromkeys(request.by)],
        register=compare(connection, register, taxonomies[NACE].categories, request) if register else None,
        archive=_archive(census, taxonomy, index, request) if is_default else None,
        audit=correction.describe_audit(answers, night.id, versions, request) if answers and night else None,
        pending_audit=pending_audit,
    )


def _own_taxonomies(
    connection: Connection, taxonomies: Mapping[str, Taxonomy], aliases: Collection[str], min_group: int
) -> Iterator[TaxonomyTable]:
    """The tables of an analyst's own taxonomies. Each takes a scan, so topics, which may be many, are left out."""
    for name in sorted(answered_taxonomies(connection) - {INDUSTRY, ACTIVITY} - topic_names(connection)):
        counts = {key or NONE: count for key, count in count_categories(connection, name, aliases).items()}
        table = shares.class_table(counts, shares.classes_of(counts, taxonomies.get(name), min_group))
        yield TaxonomyTable(table.of, table.rows, id=name, name=taxonomies[name].name if name in taxonomies else name)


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
    categories = shares.by_category(archived.where(lambda cell: cell.classes.category), taxonomy, request.min_group)
    return ArchivePart(archived.total(), statuses, categories.table, index)


def _archive_index(figures: dict[str, Any] | None, request: ReportRequest) -> dict[str, Any] | None:
    """The archives' figures, without what this report must not show."""
    for year in figures["years"] if figures else ():
        if request.suppresses:
            year["categories"] = []
        for group in (year, *year["categories"]):
            for dominant in () if request.names_domains else group["dominant"]:
                dominant["domain"] = None
    return figures

"""Gather a report's figures, as plain data. docs/reports.md describes each."""

from importlib.metadata import version as release_of
from typing import Any

from sqlalchemy import Connection, Row, select

from classify.taxonomy import NACE, load_taxonomies
from crawler.core.errors import InputError
from registry.archive.figures import archive_figures
from registry.core.record import NIGHT
from registry.core.report_request import ReportRequest
from registry.reports import shares
from registry.reports.breakdowns import breakdown
from registry.reports.census import Census, take_census
from registry.reports.changes import changes
from registry.reports.correction import correct
from registry.reports.funnel import funnel
from registry.reports.method import method
from registry.reports.notices import notices
from registry.reports.register.comparing import compare
from registry.reports.register.reading import Register, read_register
from registry.store import Store
from registry.store.aliases import merged_names
from registry.store.tables.nights import COUNTS, nights

Report = dict[str, Any]
FORMAT = 1
_NIGHT_FIELDS = ("id", "started_at", "finished_at", "ending", "part", "names", "bad_lines", *COUNTS, "troubles")


def build_report(store: Store, request: ReportRequest, *, now: float) -> Report:
    register = read_register(request.register) if request.register else None
    with store.read() as connection:
        every_night = connection.execute(select(nights).order_by(nights.c.id)).all()
        report = _figures(connection, request, every_night[-1] if every_night else None, register)
    report["archive"]["index"] = _archive_index(archive_figures(store), request)
    change = report["changes"]
    compared = [night for night in every_night if change and change["from"] <= night.id <= change["to"]]
    if not (report["archive"]["index"] or report["archive"]["records"]):
        report["archive"] = None
    return {"format": FORMAT, "notices": notices(report, compared, now), **report, "method": method(report)}


def _figures(
    connection: Connection, request: ReportRequest, night: Row[Any] | None, register: Register | None
) -> Report:
    taxonomies = load_taxonomies(request.dictionaries)
    merged = merged_names(connection, request.count)
    census = take_census(connection, night, merged)
    categories, category_classes = shares.category_table(census.units, taxonomies, request.min_group)
    sectors, sector_classes = shares.sector_table(census.units, taxonomies, request.min_group)
    _check_categories(request, category_classes)
    archived = census.names.where(lambda cell: cell.source != NIGHT)
    archived_sites = archived.where(lambda cell: cell.category)
    report = {
        "count": request.count,
        "min_group": request.min_group if request.suppresses else None,
        "frozen": None,
        "night": _night(night) if night else None,
        "versions": _versions(night, census),
        "funnel": funnel(census),
        "categories": categories,
        "sectors": sectors,
        "taxonomies": shares.further_tables(census.units, taxonomies, request.min_group),
        "changes": changes(connection, request, night.id, category_classes) if night else None,
        "breakdowns": [
            breakdown(connection, by, request, category_classes, merged, register) for by in dict.fromkeys(request.by)
        ],
        "register": compare(connection, register, taxonomies[NACE].categories, request) if register else None,
        "archive": {
            "records": archived.total(),
            "statuses": dict(sorted(archived.by(lambda cell: cell.status).items())),
            "categories": shares.category_table(archived_sites, taxonomies, request.min_group)[0],
        },
    }
    correct(connection, report, request, category_classes, sector_classes)
    return report


def _check_categories(request: ReportRequest, classes: shares.Classes) -> None:
    for category in request.categories:
        if category in classes.pool:
            raise InputError(f"--min-group {request.min_group} pools {category!r} with other small categories")
        if category not in classes.names:
            raise InputError(f"no category {category!r}; there are {', '.join(sorted(classes.names))}")


def _night(night: Row[Any]) -> dict[str, Any]:
    return {name: getattr(night, name) for name in _NIGHT_FIELDS} | {"full_addresses": night.full_addresses or []}


def _versions(night: Row[Any] | None, census: Census) -> dict[str, Any]:
    """The model and dictionaries are those of most records, which `reclassify` may have changed since the night."""
    counts = census.names.where(lambda cell: cell.active and cell.version).by(lambda cell: str(cell.version))
    used = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    model, _, dictionaries = (used[0][0] if used else night.version if night else "").partition("-")
    return {
        "list": night and night.list_name,
        "list_digest": night and night.list_digest,
        "model": model or None,
        "dictionaries": dictionaries or None,
        "records": [{"version": version, "count": count} for version, count in used],
        "night_release": night and night.release,
        "release": release_of("tld-census"),
    }


def _archive_index(figures: dict[str, Any] | None, request: ReportRequest) -> dict[str, Any] | None:
    for year in figures["years"] if figures else ():
        if request.suppresses:
            year["categories"] = []
        for group in (year, *year["categories"]):
            for dominant in () if request.names_domains else group["dominant"]:
                dominant["domain"] = None
    return figures

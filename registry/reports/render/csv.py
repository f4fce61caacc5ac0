"""A report as one rectangular CSV: a line for each figure, with the table that it belongs to and its denominator."""

import csv
import io
from collections.abc import Iterator

import msgspec

from registry.audit.interval import Estimate
from registry.core.change_kinds import CAUSES, KINDS
from registry.core.report_request import NAMES
from registry.formats.export.spreadsheet import SheetWriter
from registry.reports.figures import (
    ArchivePart,
    Breakdown,
    Changes,
    ClassTable,
    EstimatedShare,
    ListEstimate,
    NightFigures,
    RegisterFigures,
    Report,
    UseFigures,
    share,
)
from registry.reports.render.sections import FUNNEL
from registry.reports.render.trends import night_notes, trend_groups

_CORRECTED = ("count", "low", "high", "share", "share_low", "share_high")
COLUMNS = (
    "table",
    "group",
    "id",
    "name",
    "count",
    "of",
    "share",
    *(f"corrected_{name}" for name in (*_CORRECTED, "of")),
    *("low", "high", "share_low", "share_high"),
)
Line = tuple[object, ...]


def render(report: Report) -> str:
    file = io.StringIO(newline="")
    sheet = SheetWriter(file)
    for line in (COLUMNS, *_lines(report)):
        sheet.write([*line, *[None] * (len(COLUMNS) - len(line))])
    return file.getvalue()


def with_semicolons(printed: str) -> str:
    """For spreadsheets that write a decimal comma. It works on the printed text, which is all that freezing keeps."""
    heads, *lines = csv.reader(io.StringIO(printed.removeprefix("\ufeff"), newline=""))
    file = io.StringIO(newline="")
    file.write("\ufeff")
    writer = csv.writer(file, delimiter=";")
    writer.writerow(heads)
    for line in lines:
        writer.writerow(
            cell.replace(".", ",") if "share" in head else cell for head, cell in zip(heads, line, strict=True)
        )
    return file.getvalue()


def _figure(table: str, group: object, key: str, name: str | None, count: int | None, of: int | None = None) -> Line:
    return table, group, key, name, count, of, share(count, of)


def _estimated(table: str, group: str | None, key: str, found: EstimatedShare, of: int | None = None) -> Line:
    limits = found.count_low, found.count_high, found.low, found.high
    return table, group, key, None, found.count, of, found.share, *[None] * (len(_CORRECTED) + 1), *limits


def _corrected(found: Estimate | None, of: int | None = None) -> Line:
    return (*(getattr(found, key) for key in _CORRECTED), of) if found else ()


def _lines(report: Report) -> Iterator[Line]:
    yield from (("notice", notice.level, notice.kind, notice.message) for notice in report.notices)
    if report.estimate:
        yield from _estimate(report.estimate, report.funnel.listed, report.taxonomy.id)
    if report.night:
        funnel = report.funnel
        for key, name, of in FUNNEL:
            yield _figure("funnel", None, key, name, getattr(funnel, key), getattr(funnel, of) if of else None)
        if report.count != NAMES:
            yield _figure("funnel", None, "counted", f"Active {report.count}", funnel.counted, funnel.active)
        yield from _uses(report.use)
        yield from _classes("categories", None, report.categories)
        if report.industries:
            yield from _classes("industries", None, report.industries)
        yield from _classes("sectors", None, report.sectors)
        for taxonomy in report.taxonomies:
            yield from _classes("taxonomy", taxonomy.id, taxonomy)
        for table in report.breakdowns:
            yield from _breakdown(table)
        yield from _health(report, report.night)
    if report.changes:
        yield from _changes(report.changes)
    yield from _trends(report)
    if report.register:
        yield from _register(report.register)
    if report.archive:
        yield from _archive(report.archive)
    yield from (("about", None, key, str(value)) for key, value in _about(report).items() if value)


def _estimate(estimate: ListEstimate, listed: int, taxonomy: str) -> Iterator[Line]:
    active = estimate.statuses["active"].count
    for group, shares, of in (
        ("statuses", estimate.statuses, listed),
        ("categories", estimate.categories, active),
        ("total", {taxonomy: estimate.total} if estimate.total else {}, active),
        ("industries", estimate.industries, active),
        ("sectors", estimate.sectors, active),
    ):
        yield from (_estimated("estimate", group, key, found, of) for key, found in shares.items())


def _uses(figures: UseFigures) -> Iterator[Line]:
    tables = {"uses": figures.uses, "in-use": [figures.in_use], "adoption": figures.adoption, "flags": figures.flags}
    for table, rows in tables.items():
        yield from (_figure(table, row.among, row.id, row.name, row.count, row.of) for row in rows)
        yield from (_estimated("estimate", table, row.id, row.estimate) for row in rows if row.estimate)
    yield _figure("records", None, "parked_with_mail", None, figures.parked_with_mail)


def _trends(report: Report) -> Iterator[Line]:
    nights = report.trends.nights
    for night in nights:
        reached = night.listed - night.not_reached
        yield _figure(
            "trend-nights", night.night, night.started_at, "; ".join(night_notes(night)), reached, night.listed
        )
    for group in trend_groups(report.trends, report.taxonomy.id):
        for series in group.series:
            table = "trend-total" if series.id == report.taxonomy.id else f"trend-{group.id}"
            for night, part in zip(nights, series.parts, strict=True):
                if part:
                    yield _figure(table, night.night, series.id, series.name, *part)


def _breakdown(table: Breakdown) -> Iterator[Line]:
    for row in table.rows:
        for column in table.columns:
            counted = _figure(f"by-{table.by}", row.group, column.id, column.name, row.counts[column.id], row.of)
            yield *counted, *_corrected((row.corrected or {}).get(column.id))
    for row in table.rows:
        for status, count in row.statuses.items():
            yield _figure(f"statuses-by-{table.by}", row.group, status, None, count, row.names)
        for part, shares in (row.estimate or {}).items():
            yield from (_estimated(f"estimate-{part}-by-{table.by}", row.group, *item) for item in shares.items())


def _health(report: Report, night: NightFigures) -> Iterator[Line]:
    funnel = report.funnel
    yield from (_figure("reasons", row.status, row.reason, None, row.count, funnel.reached) for row in funnel.reasons)
    for age in funnel.ages:
        for key in ("seen", "read_in_full"):
            yield _figure("ages", age.age, key, None, getattr(age, key), funnel.told)
    for key in ("done", "unchanged", "unseen"):
        yield _figure("night", None, key, None, getattr(night, key), night.names)
    yield _figure("night", None, "bad_lines", None, night.bad_lines)
    for key in ("standing", "labelled", "disagreements"):
        yield _figure("records", None, key, None, getattr(funnel, key))
    if audit := report.audit:
        for key in ("answered", "cannot_tell", "open", "erased"):
            yield _figure("audit", None, key, None, getattr(audit, key), audit.drawn)


def _about(report: Report) -> dict[str, object]:
    night, changes, audit = report.night, report.changes, report.audit
    return {
        "unit": report.count,
        "taxonomy": report.taxonomy.id,
        "nace": report.nace,
        "night": night and night.id,
        "started_at": night and night.started_at,
        "changes_from": changes and changes.start,
        "changes_to": changes and changes.end,
        "secondary": any(table.secondary for table in report.breakdowns) and "counted in the breakdowns",
        "audit": audit and audit.id,
        "audit_night": audit and audit.night,
        "frozen": report.frozen and report.frozen.name,
        **{key: value for key, value in msgspec.to_builtins(report.versions).items() if key != "records"},
        "method": " ".join(report.method),
    }


def _classes(name: str, group: str | None, table: ClassTable) -> Iterator[Line]:
    """The total is in a table of its own, so that each table's lines add up."""
    total = [("total", table.total)] if table.total and name == "categories" else []
    for where, row in (*((name, row) for row in table.rows), *total):
        yield (
            *_figure(where, group, row.id, row.name, row.count, table.of),
            *_corrected(row.corrected, table.corrected_of),
        )


def _changes(changes: Changes) -> Iterator[Line]:
    yield from (_figure("changes", it.cause, it.key, it.text, changes.events[it.key]) for it in KINDS.values())
    for row in changes.categories:
        yield from (_figure("net-change", cause, row.id, row.name, getattr(row, cause)) for cause in CAUSES)
    for move in changes.moves:
        yield _figure(f"moves-{move.cause}", move.before, move.after, None, move.count)


def _register(register: RegisterFigures) -> Iterator[Line]:
    yield _figure("register", None, "with_site", register.name, register.with_site, register.businesses)
    for key in ("not_in_register", "names_without_vat", "bad_lines", "repeated"):
        yield _figure("register", None, key, None, getattr(register, key))
    for by in ("sector", "region", "sector_and_region"):
        for row in getattr(register, f"by_{by}"):
            table = f"register-by-{by.replace('_', '-')}"
            yield _figure(table, row.region, row.id, row.name, row.with_site, row.businesses)
    for subject, found in register.disagreements.items():
        yield _figure("register", None, f"other_{subject}", None, found.count, found.of)
        for pair in found.pairs:
            yield _figure(f"register-other-{subject}", pair.register, pair.site, None, pair.count, found.of)
    for site in register.disagreeing:
        said = f"{site.subject}: {site.register} in the register, {site.site} on the site"
        yield "register-disagreeing", site.vat_number, site.domain, said


def _archive(archive: ArchivePart) -> Iterator[Line]:
    for status, count in archive.statuses.items():
        yield _figure("archive-statuses", None, status, None, count, archive.records)
    if archive.categories.of:
        yield from _classes("archive-categories", None, archive.categories)
    for year in archive.index["years"] if archive.index else ():
        for group in (year, *year["categories"]):
            place = year["year"], group.get("category", "all")
            yield from (_figure(f"archive-{key}", *place, None, group[key]) for key in ("domains", "captures", "urls"))
            yield _figure("archive-urls-with-entity", *place, None, group["urls_with_entity"], group["urls"])
            for language, urls in group["languages"].items():
                yield _figure("archive-languages", *place, language, urls, group["urls"])
            for entity in group["entities"]:
                yield _figure("archive-entities", *place, entity["name"], entity["urls"], group["urls"])
            for found in group["dominant"]:
                yield _figure("archive-dominant", *place, found["domain"], found["captures"], group["captures"])

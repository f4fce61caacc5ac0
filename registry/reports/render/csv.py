"""A report as one rectangular CSV: a line for each figure, with the table that it belongs to and its denominator."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from registry.core.report_request import NAMES
from registry.formats.export.spreadsheet import SheetWriter
from registry.reports.changes import CAUSES, EVENTS
from registry.reports.render.sections import FUNNEL
from registry.store.tally import share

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
)
Line = tuple[Any, ...]


def render(report: dict[str, Any]) -> str:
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


def _lines(report: dict[str, Any]) -> Iterator[Line]:
    yield from (("notice", notice["level"], notice["kind"], notice["message"]) for notice in report["notices"])
    if report["night"]:
        funnel = report["funnel"]
        yield from (
            _figure("funnel", None, key, name, funnel[key], funnel[of] if of else None) for key, name, of in FUNNEL
        )
        if report["count"] != NAMES:
            yield _figure("funnel", None, "counted", f"Active {report['count']}", funnel["counted"], funnel["active"])
        yield from _classes("categories", None, report["categories"])
        yield from _classes("sectors", None, report["sectors"])
        for taxonomy in report["taxonomies"]:
            yield from _classes("taxonomy", taxonomy["id"], taxonomy)
        for table in report["breakdowns"]:
            for row in table["rows"]:
                for column in table["columns"]:
                    count = row["counts"][column["id"]]
                    yield _figure(f"by-{table['by']}", row["group"], column["id"], column["name"], count, row["of"])
        for row in funnel["reasons"]:
            yield _figure("reasons", row["status"], row["reason"], None, row["count"], funnel["reached"])
        for row in funnel["ages"]:
            yield from (
                _figure("ages", row["age"], key, None, row[key], funnel["told"]) for key in ("seen", "read_in_full")
            )
        yield from _health(report)
    if report["changes"]:
        yield from _changes(report["changes"])
    if report["register"]:
        yield from _register(report["register"])
    if report["archive"]:
        yield from _archive(report["archive"])
    yield from (("about", None, key, str(value)) for key, value in _about(report).items() if value)


def _health(report: dict[str, Any]) -> Iterator[Line]:
    night, funnel = report["night"], report["funnel"]
    yield from (
        _figure("night", None, key, None, night[key], night["names"]) for key in ("done", "unchanged", "unseen")
    )
    yield _figure("night", None, "bad_lines", None, night["bad_lines"])
    yield from (_figure("records", None, key, None, funnel[key]) for key in ("standing", "labelled", "disagreements"))
    if audit := report["audit"]:
        for key in ("answered", "cannot_tell", "open", "erased"):
            yield _figure("audit", None, key, None, audit[key], audit["drawn"])


def _about(report: dict[str, Any]) -> dict[str, Any]:
    night, changes = report["night"] or {}, report["changes"] or {}
    return {
        "unit": report["count"],
        "night": night.get("id"),
        "started_at": night.get("started_at"),
        "changes_from": changes.get("from"),
        "changes_to": changes.get("to"),
        "secondary": any(table["secondary"] for table in report["breakdowns"]) and "counted in the breakdowns",
        "audit": report["audit"] and report["audit"]["id"],
        "audit_night": report["audit"] and report["audit"]["night"],
        "frozen": report["frozen"] and report["frozen"]["name"],
        **{key: value for key, value in report["versions"].items() if key != "records"},
        "method": " ".join(report["method"]),
    }


def _classes(name: str, group: str | None, table: dict[str, Any]) -> Iterator[Line]:
    """The agrifood total is in a table of its own, so that each table's lines add up."""
    total = [("total", table["agrifood"])] if table.get("agrifood") and name == "categories" else []
    for where, row in [(name, row) for row in table["rows"]] + total:
        corrected = [row["corrected"][key] for key in _CORRECTED] + [table["corrected_of"]] if row["corrected"] else []
        yield *_figure(where, group, row["id"], row["name"], row["count"], table["of"]), *corrected


def _changes(changes: dict[str, Any]) -> Iterator[Line]:
    yield from (_figure("changes", cause, key, text, changes["events"][key]) for key, (cause, text) in EVENTS.items())
    for row in changes["categories"]:
        yield from (_figure("net-change", cause, row["id"], row["name"], row[cause]) for cause in CAUSES)
    for move in changes["moves"]:
        yield _figure(f"moves-{move['cause']}", move["from"], move["to"], None, move["count"])


def _register(register: dict[str, Any]) -> Iterator[Line]:
    yield _figure("register", None, "with_site", register["name"], register["with_site"], register["businesses"])
    for key in ("not_in_register", "names_without_vat", "bad_lines", "repeated"):
        yield _figure("register", None, key, None, register[key])
    for by in ("sector", "region", "sector_and_region"):
        for row in register[f"by_{by}"]:
            table = f"register-by-{by.replace('_', '-')}"
            yield _figure(table, row.get("region"), row["id"], row["name"], row["with_site"], row["businesses"])
    for subject, found in register["disagreements"].items():
        yield _figure("register", None, f"other_{subject}", None, found["count"], found["of"])
        for pair in found["pairs"]:
            yield _figure(f"register-other-{subject}", pair["register"], pair["site"], None, pair["count"], found["of"])
    for site in register["disagreeing"]:
        said = f"{site['subject']}: {site['register']} in the register, {site['site']} on the site"
        yield "register-disagreeing", site["vat_number"], site["domain"], said


def _archive(archive: dict[str, Any]) -> Iterator[Line]:
    for status, count in archive["statuses"].items():
        yield _figure("archive-statuses", None, status, None, count, archive["records"])
    if archive["categories"]["of"]:
        yield from _classes("archive-categories", None, archive["categories"])
    for year in archive["index"]["years"] if archive["index"] else ():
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

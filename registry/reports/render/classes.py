"""The tables of categories and sectors: as counted, as corrected, and as estimated for the whole list."""

from collections.abc import Mapping

from crawler.core.status import Status
from registry.reports.figures import ClassRow, ClassTable, CoverageRow, EstimatedShare, ListEstimate, Report
from registry.reports.render.tables import NOTHING, Section, Table, count_range, number, percent, percent_range
from registry.reports.shares import APART

MANY_ROWS = 20  # A longer table leaves out its empty rows.
STATUS_NAMES = {Status.ACTIVE: "Active", Status.PARKED: "Parked", Status.NO_SITE: "No site", Status.UNSEEN: "Unseen"}
NOT_REPRESENTATIVE = "Not representative: the counts leave out the names not yet reached."


def is_empty(row: ClassRow) -> bool:
    return not (row.count or (row.corrected and row.corrected.count))


def sector_name(row: ClassRow | CoverageRow) -> str:
    """With its letter, if the row is a section."""
    return f"{row.id}  {row.name}" if len(row.id) == 1 else row.name


def class_table(table: ClassTable, head: str, *, with_ids: bool = False, with_then: bool = False) -> Table:
    """`with_then` adds what was counted on the audit's night."""
    rows = [row for row in table.rows if not (is_empty(row) and (with_ids or len(table.rows) > MANY_ROWS))]
    totals = set()
    if (total := table.total) and len(total.parts) > 1:
        parts = [row for row in rows if row.id in total.parts]
        rows = [*parts, total, *(row for row in rows if row.id not in total.parts)]
        totals.add(len(parts))
    heads = [head, "Counted", "Share"]
    if table.corrected:
        heads += ["Counted then"] * with_then + ["Corrected", "95% interval", "Corrected share", "95% interval"]

    def cells(row: ClassRow) -> list[str]:
        name = sector_name(row) if with_ids else row.name
        line = [name, number(row.count), percent(row.share)]
        if found := row.corrected:
            line += [number(found.counted_then)] * with_then
            line += [number(found.count), count_range(found.low, found.high), percent(found.share)]
            line.append(percent_range(found.share_low, found.share_high))
        return line + [NOTHING] * (len(heads) - len(line))

    guessed = sum(row.guessed or 0 for row in table.rows if total and row.id in total.parts)
    apart = sum(row.count or 0 for row in table.rows if row.id in APART)
    note = (
        f"Of the {apart:,} counted apart, the classifiers guess that {guessed:,} are {total.id}."
        if guessed and total
        else ""
    )
    return Table(heads, list(map(cells, rows)), note=note, totals=frozenset(totals))


def estimate_section(report: Report, estimate: ListEstimate) -> Section:
    lead = (
        f"{estimate.not_reached:,} of the {report.funnel.listed:,} names listed are not yet reached. These figures "
        "weight the names that were reached so that they stand for all. They count names, by the classifiers' answers."
    )
    statuses = {name: estimate.statuses[status] for status, name in STATUS_NAMES.items()}
    categories = _named(report.categories, estimate.categories)
    if estimate.total and (total := report.categories.total) and len(total.parts) > 1:
        categories = {total.name: estimate.total} | categories
    of_active = "Shares are of the active names."
    tables = [
        _estimate_table("Status", statuses, "Shares are of the names listed. Parked includes forwards to platforms."),
        _estimate_table("Category", categories, of_active),
        _estimate_table("Industry", _named(report.industries, estimate.industries), of_active),
        _estimate_table("NACE section", _named(report.sectors, estimate.sectors), of_active),
    ]
    return Section("estimate", "Estimate for the whole list", lead, [table for table in tables if table.rows])


def _named(table: ClassTable | None, shares: Mapping[str, EstimatedShare]) -> dict[str, EstimatedShare]:
    """Those that any name is estimated to be in, by their rows' names."""
    names = {row.id: sector_name(row) for row in table.rows} if table else {}
    return {names.get(key, key): found for key, found in shares.items() if found.count}


def _estimate_table(head: str, shares: Mapping[str, EstimatedShare], note: str) -> Table:
    rows = [
        [
            name,
            number(one.count),
            count_range(one.count_low, one.count_high),
            percent(one.share),
            percent_range(one.low, one.high),
        ]
        for name, one in shares.items()
    ]
    return Table([head, "Names", "95% interval", "Share", "95% interval"], rows, note=note)

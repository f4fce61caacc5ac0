"""The section of a breakdown: each group's statuses and categories."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from crawler.core.status import Status
from registry.reports.breakdowns import FEWEST_AUDITED
from registry.reports.figures import Breakdown, BreakdownColumn, BreakdownRow, Report, share
from registry.reports.render.classes import NOT_REPRESENTATIVE, STATUS_NAMES
from registry.reports.render.tables import HIDDEN, NOTHING, Section, Table, count_range, number, percent

COLUMNS_A_TABLE, INTERVALS_A_TABLE = 7, 4  # So that it fits a page.
HIDDEN_NOTE = f"{HIDDEN} Hidden: a small group, or a figure that would give one away."
Interval = tuple[int, int, int]  # A count, and its limits.


def breakdown_section(table: Breakdown, report: Report) -> Section:
    head, columns, unit = table.title[0].upper() + table.title[1:], table.columns, report.count
    tables = [*_with_intervals(table, head), _statuses(table, head)]
    for start in range(0, len(columns), COLUMNS_A_TABLE):
        part = _counted(table, columns[start : start + COLUMNS_A_TABLE], head, unit)
        tables.append(replace(part, title="" if start else f"Active {unit} by category, as counted"))
    lead = f"Active {unit} count " + (
        "under their secondary category too, so one may be in two columns."
        if table.secondary
        else "under their first category alone."
    )
    lead += f" {NOT_REPRESENTATIVE}" * bool(report.funnel.not_reached)
    subject = columns[0].name if len(columns) == 1 else "Categories"
    return Section(f"by-{table.by}", f"{subject} by {table.title}", lead, tables)


def _statuses(table: Breakdown, head: str) -> Table:
    rows = [[row.group, *(number(n, HIDDEN) for n in (row.names, *row.statuses.values()))] for row in table.rows]
    heads = [head, "Names", *(STATUS_NAMES[status] for status in Status)]
    note = "Parked includes forwards to platforms, and unseen the names not yet reached."
    note += f" {HIDDEN_NOTE}" * any(row.names is None for row in table.rows)
    return Table(heads, rows, "Names by status, as counted", note)


def _counted(table: Breakdown, columns: Sequence[BreakdownColumn], head: str, unit: str) -> Table:
    keys = [column.id for column in columns]
    heads = [head, f"Active {unit}", *(column.name for column in columns)]
    rows = [[row.group, number(row.of), *(number(row.counts[key], HIDDEN) for key in keys)] for row in table.rows]
    total = ["Total", number(table.of), *(number(column.count, HIDDEN) for column in columns)]
    if len(table.columns) == 1:
        heads.append("Share of the row")
        total.append(percent(share(columns[0].count, table.of)))
        for line, row in zip(rows, table.rows, strict=True):
            line.append(percent(row.shares[keys[0]], HIDDEN if row.of else NOTHING))
    note = HIDDEN_NOTE if any(HIDDEN in line[2:] for line in rows) else ""
    return Table(heads, [*rows, total], note=note, totals=frozenset({len(rows)}))


def _with_intervals(table: Breakdown, head: str) -> Iterator[Table]:
    """The corrected and the estimated counts, where the report has them."""

    def corrected(row: BreakdownRow) -> dict[str, Interval]:
        return {key: (one.count, one.low, one.high) for key, one in (row.corrected or {}).items()}

    def estimated(part: str) -> Callable[[BreakdownRow], dict[str, Interval]]:
        return lambda row: {
            key: (one.count, one.count_low, one.count_high) for key, one in (row.estimate or {}).get(part, {}).items()
        }

    categories = {column.id: column.name for column in table.columns}
    statuses = {status.value: name for status, name in STATUS_NAMES.items()}
    too_few = f" A group with fewer than {FEWEST_AUDITED} of the audit's answers has no row."
    for title, names, figures, note in (
        ("Corrected by the audit", categories, corrected, too_few),
        ("Names by status, estimated for the whole list", statuses, estimated("statuses"), ""),
        ("Active names by category, estimated for the whole list", categories, estimated("categories"), ""),
    ):
        rows = [(row.group, found) for row in table.rows if (found := figures(row))]
        keys = [key for key in names if any(key in found for _, found in rows)]
        for start in range(0, len(keys), INTERVALS_A_TABLE):
            some = keys[start : start + INTERVALS_A_TABLE]
            yield Table(
                [head, *(names[key] for key in some)],
                [[group, *(_interval(found.get(key)) for key in some)] for group, found in rows],
                "" if start else title,
                f"95% intervals are in brackets.{note}" * (some[-1] == keys[-1]),
            )


def _interval(found: Interval | None) -> str:
    return f"{found[0]:,} ({count_range(*found[1:])})" if found else HIDDEN

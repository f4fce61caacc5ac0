"""The tables of categories and sectors, whole and broken down."""

from typing import Any

from registry.reports.render.tables import HIDDEN, NOTHING, Section, Table, number, percent
from registry.reports.shares import APART, is_agrifood
from registry.store.tally import share

DIMENSIONS = {
    "region": "region",
    "language": "language",
    "network": "host network",
    "cms": "CMS",
    "size": "site size",
    "registrant": "registrant",
}
COLUMNS_A_TABLE = 7  # So that it fits a page.
HIDDEN_NOTE = f"{HIDDEN} Hidden: a small group, or a figure that would give one away."


def is_empty(row: dict[str, Any]) -> bool:
    return not (row["count"] or (row["corrected"] and row["corrected"]["count"]))


def sector_name(row: dict[str, Any]) -> str:
    """With its letter, if the row is a section."""
    return f"{row['id']}  {row['name']}" if len(row["id"]) == 1 else str(row["name"])


def class_table(table: dict[str, Any], head: str, *, with_ids: bool = False, with_then: bool = False) -> Table:
    """`with_then` adds what was counted on the audit's night."""
    rows = [row for row in table["rows"] if not (with_ids and is_empty(row))]
    totals = set()
    if total := table.get("agrifood"):
        parts = [row for row in rows if row["id"] in total["parts"]]
        rows = [*parts, total, *(row for row in rows if row["id"] not in total["parts"])]
        totals.add(len(parts))
    heads = [head, "Counted", "Share"]
    if table.get("corrected"):
        heads += ["Counted then"] * with_then + ["Corrected", "95% interval", "Corrected share", "95% interval"]

    def cells(row: dict[str, Any]) -> list[str]:
        name = sector_name(row) if with_ids else row["name"]
        line = [name, number(row["count"]), percent(row["share"])]
        if found := row["corrected"]:
            line += [number(found["counted_then"])] * with_then
            line += [number(found["count"]), f"{found['low']:,}–{found['high']:,}", percent(found["share"])]
            line.append(f"{percent(found['share_low'])[:-1]}–{percent(found['share_high'])}")
        return line + [NOTHING] * (len(heads) - len(line))

    guessed = sum(row.get("guessed", 0) for row in table["rows"] if is_agrifood(row["id"]))
    apart = sum(row["count"] for row in table["rows"] if row["id"] in APART)
    note = f"Of the {apart:,} counted apart, the classifiers guess that {guessed:,} are agrifood." if guessed else ""
    return Table(heads, list(map(cells, rows)), note=note, totals=frozenset(totals))


def breakdown_section(table: dict[str, Any], unit: str) -> Section:
    dimension, columns = DIMENSIONS[table["by"]], table["columns"]
    tables = [
        _part(table, columns[start : start + COLUMNS_A_TABLE], dimension[0].upper() + dimension[1:], unit)
        for start in range(0, len(columns), COLUMNS_A_TABLE)
    ]
    lead = f"Active {unit}, as counted, " + (
        "under their secondary category too, so one may be in two columns."
        if table["secondary"]
        else "under their first category alone."
    )
    subject = columns[0]["name"] if len(columns) == 1 else "Categories"
    return Section(f"by-{table['by']}", f"{subject} by {dimension}", lead, tables)


def _part(table: dict[str, Any], columns: list[dict[str, Any]], head: str, unit: str) -> Table:
    keys = [column["id"] for column in columns]
    heads = [head, f"Active {unit}", *(column["name"] for column in columns)]
    rows = [
        [row["group"], number(row["of"]), *(number(row["counts"][key], HIDDEN) for key in keys)]
        for row in table["rows"]
    ]
    total = ["Total", number(table["of"]), *(number(column["count"], HIDDEN) for column in columns)]
    if len(table["columns"]) == 1:
        heads.append("Share of the row")
        total.append(percent(share(columns[0]["count"], table["of"])))
        for line, row in zip(rows, table["rows"], strict=True):
            line.append(percent(row["shares"][keys[0]], HIDDEN if row["of"] else NOTHING))
    note = HIDDEN_NOTE if any(HIDDEN in line[2:] for line in rows) else ""
    return Table(heads, [*rows, total], note=note, totals=frozenset({len(rows)}))

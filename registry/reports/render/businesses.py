"""The section on the business register."""

from typing import Any

from registry.reports.render.classes import HIDDEN_NOTE
from registry.reports.render.tables import HIDDEN, Section, Table, number, percent

PAIRS_SHOWN = 10


def register_section(register: dict[str, Any]) -> Section:
    lead = (
        f"{register['name']} has {register['businesses']:,} businesses, with codes read as {register['revision']}. "
        f"An active site shows the VAT number of {number(register['with_site'], HIDDEN)} of them. "
        f"Active names that show no VAT number: {register['names_without_vat']:,}. "
        f"VAT numbers on sites but not in the register: {register['not_in_register']:,}. "
        f"Lines skipped: {register['bad_lines']:,} bad and {register['repeated']:,} repeated."
    )
    tables = [_coverage(register["by_sector"], "NACE section"), _coverage(register["by_region"], "Region")]
    for subject, found in register["disagreements"].items():
        rows = [[pair["register"], pair["site"], number(pair["count"])] for pair in found["pairs"][:PAIRS_SHOWN]]
        note = (
            f"They differ for {number(found['count'], HIDDEN)} of the {found['of']:,} businesses where both give one."
        )
        if rows:
            note += " The JSON and the CSV have every pair."
        title = f"Where site and register disagree on the {subject}"
        tables.append(Table(["Register", "Site", "Businesses"], rows, title, note, frozenset({0, 1})))
    return Section("register", "Businesses with a site", lead, tables)


def _coverage(rows: list[dict[str, Any]], head: str) -> Table:
    lines = [
        [row["name"], number(row["businesses"]), number(row["with_site"], HIDDEN), percent(row["share"], HIDDEN)]
        for row in rows
    ]
    note = HIDDEN_NOTE if any(row["with_site"] is None for row in rows) else ""
    return Table([head, "Businesses", "With a site", "Share"], lines, note=note)

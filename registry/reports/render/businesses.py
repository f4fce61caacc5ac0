"""The section on the business register."""

from registry.reports.figures import ClassRow, CoverageRow, RegisterFigures
from registry.reports.render.classes import sector_name
from registry.reports.render.tables import Section, Table, number, percent

PAIRS_SHOWN = 10


def register_section(register: RegisterFigures, sectors: list[ClassRow]) -> Section:
    """`sectors` give the names of the sections of NACE Rev. 2."""
    lead = (
        f"{register.name} has {register.businesses:,} businesses. "
        f"An active site shows the VAT number of {register.with_site:,} of them. "
        f"Active names that show no VAT number: {register.names_without_vat:,}. "
        f"VAT numbers on sites but not in the register: {register.not_in_register:,}. "
        f"Bad lines: {register.bad_lines:,}. Further lines of one business: {register.repeated:,}."
    )
    tables = [_coverage(register.by_sector, "NACE section"), _coverage(register.by_region, "Region")]
    names = {row.id: sector_name(row) for rows in (sectors, register.by_sector) for row in rows}
    for subject, found in register.disagreements.items():
        rows = [
            [*(names.get(side, side) for side in (pair.register, pair.site)), number(pair.count)]
            for pair in found.pairs[:PAIRS_SHOWN]
        ]
        note = f"They differ for {number(found.count, 'a few')} of the {found.of:,} businesses where both give one."
        if rows:
            note += " The JSON and the CSV have more." if len(found.pairs) > PAIRS_SHOWN else ""
        title = f"Where site and register disagree on the {subject}"
        tables.append(Table(["Register", "Site", "Businesses"], rows, title, note, frozenset({0, 1})))
    return Section("register", "Businesses with a site", lead, tables)


def _coverage(rows: list[CoverageRow], head: str) -> Table:
    lines = [[sector_name(row), number(row.businesses), number(row.with_site), percent(row.share)] for row in rows]
    return Table([head, "Businesses", "With a site", "Share"], lines)

"""The sections on names in use, adoption and flags."""

from collections.abc import Iterator, Sequence

from registry.reports.figures import ShareRow, UseFigures
from registry.reports.render.classes import NOT_REPRESENTATIVE
from registry.reports.render.tables import NOTHING, Section, Table, number, percent, percent_range
from registry.store.dimensions import IN_USE, MAIL_UNKNOWN


def shown_uses(figures: UseFigures) -> list[ShareRow]:
    return [row for row in figures.uses if row.count or row.id != MAIL_UNKNOWN]


def use_table(figures: UseFigures) -> Table:
    rows = shown_uses(figures)
    rows.insert(len(IN_USE), figures.in_use)
    note = f"Shares are of the {figures.in_use.of:,} names reached. Forwards are to another domain or to a platform."
    note += f" Parked names that have mail too: {figures.parked_with_mail:,}."
    table = _table("Use", rows, with_denominators=False)
    return Table(table.heads, table.rows, "Names in use", note, totals=frozenset({len(IN_USE)}))


def use_sections(figures: UseFigures, not_reached: int) -> Iterator[Section]:
    caution = f"{NOT_REPRESENTATIVE} " * bool(not_reached)
    if rows := [row for row in figures.adoption if row.of]:
        lead = f"{caution}A name of which we could not tell is in neither the count nor the denominator."
        yield Section("adoption", "Adoption", lead, [_table("Standard", rows)])
    if rows := [row for row in figures.flags if row.of]:
        lead = f"{caution}Flags are leads for a person to look at, not findings."
        yield Section("flags", "Flags", lead, [_table("Flag", rows)])


def _table(head: str, rows: Sequence[ShareRow], *, with_denominators: bool = True) -> Table:
    heads, lines = [head, "Names", "Share"], [[row.name, number(row.count), percent(row.share)] for row in rows]
    if any(row.estimate for row in rows):
        heads += ["Whole list", "95% interval"]
        for line, one in zip(lines, (row.estimate for row in rows), strict=True):
            line += [percent(one.share), percent_range(one.low, one.high)] if one else [NOTHING] * 2
    if not with_denominators:
        return Table(heads, lines)
    lines = [[*line, number(row.of), row.among] for line, row in zip(lines, rows, strict=True)]
    return Table([*heads, "Of", "Which"], lines, words=frozenset({0, len(heads) + 1}))

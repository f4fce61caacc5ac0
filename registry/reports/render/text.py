"""A report for the terminal."""

import textwrap
from collections.abc import Iterator

from registry.core.terminal import plain
from registry.reports.figures import Report
from registry.reports.notices import WARNING
from registry.reports.render.sections import sections, title
from registry.reports.render.tables import Table

WIDTH = 100
WIDEST_CELL = 48


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"


def _lines(report: Report) -> Iterator[str]:
    yield from _heading(f"What the names are used for: {title(report).lower()}", "=")
    if frozen := report.frozen:
        yield f"Frozen as {frozen.name} on {frozen.at[:10]}."
    yield ""
    for notice in report.notices:
        yield wrapped(f"{'WARNING' if notice.level == WARNING else 'Note'}: {notice.message}", "  ")
    for section in sections(report):
        yield ""
        yield from _heading(section.title, "-")
        blocks = [wrapped(text) for text in (section.lead, *section.paragraphs) if text]
        yield "\n\n".join(blocks + ["\n".join(table_lines(table)) for table in section.tables])


def _heading(text: str, rule: str) -> tuple[str, str]:
    return plain(text), rule * len(text)


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(plain(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def table_lines(table: Table) -> Iterator[str]:
    if table.title:
        yield f"{plain(table.title)}:"
    rows = [[_fitted(cell) for cell in row] for row in (table.heads, *table.rows)] if table.rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(widths[i]) if i in table.words else cell.rjust(widths[i]) for i, cell in enumerate(row))
        yield f"  {'  '.join(cells)}".rstrip()
    if table.note:
        yield wrapped(f"  {table.note}", "  ")


def _fitted(cell: str) -> str:
    return plain(cell if len(cell) <= WIDEST_CELL else f"{cell[: WIDEST_CELL - 1]}…")

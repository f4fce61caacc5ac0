"""Write rows as an XLSX workbook, in which no cell runs as a formula."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from registry.core.terminal import plain

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NOT_IN_XML = {0xFFFE: " ", 0xFFFF: " "}


def write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, plain(value).translate(_NOT_IN_XML))
        text.data_type = "s"  # Or text that starts with "=" would be a formula.
        return text

    sheet.append(list(map(cell, header)))
    for row in rows:
        sheet.append(list(map(cell, row)))
    book.save(file)

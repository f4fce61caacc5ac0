"""XLSX files for tests."""

import io

import openpyxl


def workbook(*sheets):
    """The bytes of a workbook with these sheets of rows, after an empty one."""
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()

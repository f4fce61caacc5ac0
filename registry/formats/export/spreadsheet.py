"""CSV that Excel opens correctly, and in which no cell runs as a formula."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from registry.core.terminal import plain

MAX_CELL = 32_767  # Excel's, in UTF-16 units.
MAX_ROWS = 1_048_576
_SIGNS = "=+\\-@＝＋－＠"
# A spreadsheet that expects another separator starts a cell after a comma or semicolon, even within quotes.
_FORMULA = re.compile(rf"[,;](?=[\s\"\ufeff\u200b]*+[{_SIGNS}])")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_SIGN = re.compile(f"[{_SIGNS}]")


class SheetWriter:
    """Writes rows of CSV. With `;` as the separator, numbers have a decimal comma, as spreadsheets then expect."""

    def __init__(self, file: TextIO, separator: str = ",") -> None:
        file.write("\ufeff")  # Without it, Excel does not read UTF-8.
        self._writer = csv.writer(file, delimiter=separator)
        self._decimal = "," if separator == ";" else "."

    def write(self, row: Iterable[object]) -> None:
        self._writer.writerow([self._cell(value) for value in row])

    def _cell(self, value: object) -> object:
        if isinstance(value, str):
            return safe_text(value)
        if isinstance(value, bool):
            return "true" if value else "false"
        return repr(value).replace(".", self._decimal) if isinstance(value, float) else value


def safe_json(text: str) -> str:
    """Escape the formula signs in JSON strings, so that `safe_text` adds no apostrophe, which would change a value."""
    if not _FORMULA.search(text):
        return text
    return _JSON_STRING.sub(lambda string: _SIGN.sub(lambda sign: f"\\u{ord(sign[0]):04x}", string[0]), text)


def safe_text(text: str) -> str:
    """One line that fits a cell, with an apostrophe before whatever could start a formula."""
    text = _FORMULA.sub(lambda start: f"{start[0]}'", f",{text if text.isprintable() else plain(text)}")[1:]
    if len(text) * 2 > MAX_CELL:
        text = text.encode("utf-16-le")[: MAX_CELL * 2].decode("utf-16-le", "ignore")
    return text

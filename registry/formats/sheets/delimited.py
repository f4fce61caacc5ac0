"""Split lines of text into rows of cells, and find the separator by trying each."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

Row = tuple[int, list[str]]

SEPARATORS = "\t;|,"  # In a tie the earlier wins: commas are the likeliest to be part of a cell.
SAMPLE_LINES = 200
MAX_LINES_IN_A_ROW = 50
MAX_COLUMNS = 200  # Any further ones are ignored.
_DECLARED = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
# A spreadsheet's error value, or a rank such as #1, starts a row of data.
COMMENT = re.compile(r"#(?!(?:N/[AD]|[A-Z/0]{3,9}[!?]|\d{1,9})(?:[\t;|,]|$))")
_STRAY = "\ufeff\x1a"  # A byte order mark where two files were joined, and the end mark of DOS.


def split_lines(lines: Iterable[str]) -> Iterator[Row]:
    """Each row that is not empty, with the number of its first line."""
    numbered = enumerate(lines, 1)
    head = list(islice(numbered, SAMPLE_LINES))
    if head and (declared := _DECLARED.fullmatch(head[0][1])):
        return _rows(chain(head[1:], numbered), declared[1])
    separator = max(SEPARATORS, key=lambda candidate: _fit(head, candidate))
    return _rows(chain(head, numbered), separator)


def _fit(head: list[tuple[int, str]], separator: str) -> tuple[int, int]:
    """A separator's score: the rows that it splits, plus those of the commonest width. Stray quotes break a tie."""
    rows = [cells for _, cells in _rows(iter(head), separator, strict=True) if not COMMENT.match(cells[0])]
    split = [cells for cells in rows if len(cells) > 1]
    widths = Counter(map(len, split))
    return len(split) + max(widths.values(), default=0), sum('"' not in "".join(cells) for cells in split)


def _rows(lines: Iterator[tuple[int, str]], separator: str, *, strict: bool = False) -> Iterator[Row]:
    put_back: deque[tuple[int, str]] = deque()
    while entry := (put_back.popleft() if put_back else next(lines, None)):
        number, line = entry
        line = line.strip(_STRAY)
        if '"' not in line or COMMENT.match(line):
            cells = line.split(separator, MAX_COLUMNS)
        elif (quoted := _quoted(line, lines, put_back, separator)) is not None:
            cells = quoted
        elif strict:
            continue
        else:
            cells = _loosely(line, separator)
        cells = [cell.strip() for cell in cells[:MAX_COLUMNS]]
        if any(cells):
            yield number, cells


def _quoted(
    line: str, lines: Iterator[tuple[int, str]], put_back: deque[tuple[int, str]], separator: str
) -> list[str] | None:
    """Parse a row whose cells may span lines. If its quotes are wrong, put the later lines back and return None."""
    taken: list[tuple[int, str]] = []

    def source() -> Iterator[str]:
        yield line + "\n"
        while len(taken) < MAX_LINES_IN_A_ROW - 1 and (entry := put_back.popleft() if put_back else next(lines, None)):
            taken.append(entry)
            yield entry[1] + "\n"

    try:
        return next(csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        put_back.extendleft(reversed(taken))
        return None


def _loosely(line: str, separator: str) -> list[str]:
    if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip().strip('"') for cell in line.split(separator)]

"""Tables of formatted cells, which the text and the HTML both print."""

from dataclasses import dataclass, field

HIDDEN, NOTHING = "*", "–"


@dataclass(frozen=True)
class Table:
    heads: list[str]
    rows: list[list[str]]
    title: str = ""
    note: str = ""
    words: frozenset[int] = frozenset({0})  # The columns of words, set to the left. The others are figures.
    totals: frozenset[int] = frozenset()  # The rows that are sums.


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    lead: str = ""
    tables: list[Table] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)


def number(count: int | None, absent: str = NOTHING) -> str:
    return absent if count is None else f"{count:,}"


def count_range(low: int, high: int) -> str:
    return f"{low:,}–{high:,}"


def percent_range(low: float, high: float) -> str:
    return f"{percent(low)[:-1]}–{percent(high)}"


def signed(count: int) -> str:
    return f"{count:+,}" if count else "0"


def percent(share: float | None, absent: str = NOTHING) -> str:
    """With a second decimal below 10%, and never rounded to none or all."""
    if share is None:
        return absent
    if 0 < share < 0.00005:
        return "<0.01%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.2%}" if share < 0.09995 else f"{share:.1%}"

"""The options of a report."""

from dataclasses import dataclass
from pathlib import Path

from crawler.core.errors import InputError

FORMATS = ("text", "json", "csv", "html")
NAMES, SITES, BUSINESSES = UNITS = ("names", "sites", "businesses")
NACE_REVISIONS = ("2", "2.1")
NONE = "none"  # The key under which records with no value are counted.
MAX_SUPPRESSED_ROWS, MAX_MIN_GROUP = 200, 100  # Finding the cells to hide takes time for each.


@dataclass(frozen=True)
class ReportRequest:
    count: str = NAMES
    taxonomy: str | None = None  # None for the default one.
    nace: str = NACE_REVISIONS[0]
    by: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()  # Those that the breakdowns show. Empty for all.
    secondary: bool = False  # In breakdowns, a site counts under its secondary category too.
    status: str | None = None  # The one by which a breakdown's groups rank.
    top: int = 25  # Rows of a breakdown, or 0 for all.
    min_group: int = 0
    from_night: int | None = None
    to_night: int | None = None
    audit: int | None = None
    register: Path | None = None
    dictionaries: Path | None = None
    nameless: bool = False  # Name no domain and no registrant.

    def __post_init__(self) -> None:
        if self.count not in UNITS:
            raise InputError(f"a report counts {', '.join(UNITS)}; not {self.count!r}")
        if self.nace not in NACE_REVISIONS:
            raise InputError(f"sectors are those of NACE Rev. {' or '.join(NACE_REVISIONS)}; not {self.nace[:20]!r}")
        if (self.categories or self.secondary or self.status) and not self.by:
            raise InputError("a category, a status or secondary categories shape a breakdown: say what to go by too")
        if self.min_group > MAX_MIN_GROUP:
            raise InputError(f"the least group shown is at most {MAX_MIN_GROUP}")
        if self.suppresses and "registrant" in self.by:
            raise InputError("each registrant is a small group, so a report that hides those cannot go by registrant")
        if self.suppresses and not 0 < self.top <= MAX_SUPPRESSED_ROWS:
            raise InputError(f"where small groups are hidden, a breakdown has from 1 to {MAX_SUPPRESSED_ROWS} rows")

    @property
    def suppresses(self) -> bool:
        return self.min_group > 1

    @property
    def names_domains(self) -> bool:
        return not (self.nameless or self.suppresses)

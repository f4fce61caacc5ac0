"""What a report was asked to show."""

from dataclasses import dataclass
from pathlib import Path

from crawler.core.errors import InputError

FORMATS = ("text", "json", "csv", "html")
NAMES, SITES, BUSINESSES = UNITS = ("names", "sites", "businesses")
BREAKDOWNS = ("region", "language", "network", "cms", "size", "registrant")
MAX_SUPPRESSED_ROWS, MAX_MIN_GROUP = 200, 100  # Finding the cells to hide takes time for each.


@dataclass(frozen=True)
class ReportRequest:
    count: str = NAMES
    by: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()  # Those that the breakdowns show. Empty for all.
    secondary: bool = False  # In breakdowns, a site counts under its secondary category too.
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
        if unknown := set(self.by) - set(BREAKDOWNS):
            raise InputError(f"a report goes by {', '.join(BREAKDOWNS)}; not by {min(unknown)!r}")
        if (self.categories or self.secondary) and not self.by:
            raise InputError("--category and --secondary shape a breakdown: give --by too, such as --by region")
        if self.min_group > MAX_MIN_GROUP:
            raise InputError(f"--min-group is at most {MAX_MIN_GROUP}")
        if self.suppresses and "registrant" in self.by:
            raise InputError("--min-group hides small groups, and each registrant is one: leave out --by registrant")
        if self.suppresses and not 0 < self.top <= MAX_SUPPRESSED_ROWS:
            raise InputError(f"with --min-group, --top is from 1 to {MAX_SUPPRESSED_ROWS}")

    @property
    def suppresses(self) -> bool:
        return self.min_group > 1

    @property
    def names_domains(self) -> bool:
        return not (self.nameless or self.suppresses)

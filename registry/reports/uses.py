"""What the names are used for besides their sites, the standards that they have adopted, and their flags."""

from collections import Counter
from collections.abc import Callable

from sqlalchemy import Connection

from registry.audit.weights import SamplingWeights
from registry.reports.estimates import estimated_share
from registry.reports.figures import ShareRow, UseFigures, share
from registry.store.dimensions import IN_USE, USES
from registry.store.reach import count_reached
from registry.store.records import current
from registry.store.uses import STANDARDS, UseCell, use_columns

FLAG_NAMES = {
    "gambling": "Gambling",
    "adult": "Adult content",
    "pharma": "Pharmacy spam",
    "hidden-links": "Hidden links",
    "login": "A bare login form",
}
_REACHED, _CHECKED = "names reached", "active names checked"


def use_figures(connection: Connection, weights: SamplingWeights) -> UseFigures:
    """Counts are of the names reached. Where some are not, each row also has its estimate for the whole list."""
    found = count_reached(connection, weights.waiting, use_columns(current))
    placed, counts = [(place, UseCell(*values), names) for place, values, names in found], Counter[UseCell]()
    for _, cell, names in placed:
        counts[cell] += names
    survey = weights.survey(placed, tried=UseCell()) if placed and weights.waiting.cohorts else None

    def row(key: str, name: str, among: str, test: Callable[[UseCell], bool | None]) -> ShareRow:
        """`test` gives None for a name outside the denominator."""
        cells = [cell for cell in {*counts, UseCell()} if test(cell) is not None]
        hits = list(filter(test, cells))
        count, of = sum(counts[cell] for cell in hits), sum(counts[cell] for cell in cells)
        estimate = estimated_share(survey, hits, cells) if survey and of else None
        return ShareRow(key, name, count, of, share(count, of), among, estimate)

    def is_use(*uses: str) -> Callable[[UseCell], bool]:
        return lambda cell: cell.use in uses

    def has_flag(flag: str) -> Callable[[UseCell], bool | None]:
        return lambda cell: None if cell.flags is None else flag in cell.flags.split()

    return UseFigures(
        uses=[row(use, name, _REACHED, is_use(use)) for use, name in USES.items()],
        in_use=row("in-use", "In use", _REACHED, is_use(*IN_USE)),
        parked_with_mail=sum(names for cell, names in counts.items() if cell.use == "parked" and cell.mail),
        adoption=[row(key, one.name, one.among, one.is_adopted) for key, one in STANDARDS.items()],
        flags=[row(flag, name, _CHECKED, has_flag(flag)) for flag, name in FLAG_NAMES.items()],
    )

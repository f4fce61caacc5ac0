"""The tables of active sites by category, by industry and by sector."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from classify.nace import SECTIONS_2_1
from classify.taxonomy import AGRIFOOD, NACE, Category, DecisionRule, Taxonomy
from registry.core.report_request import NONE
from registry.reports.census import Cells
from registry.reports.figures import ClassRow, ClassTable, TotalRow, share
from registry.reports.suppression import POOL, POOL_NAME, pooled
from registry.store.dimensions import sector_in_2_1
from registry.store.records import CANNOT_TELL, PARKED_LABEL
from registry.store.tally import ClassCell

APART = {"little-text": "Too little text to tell", "unreadable-language": "In a language we cannot read"}
_OTHER_NAMES = {**APART, NONE: "None given", POOL: POOL_NAME}


@dataclass(frozen=True)
class Classes:
    """The rows of one table: a taxonomy's classes, what is counted apart, and the pool of small groups."""

    names: dict[str, str]  # In the order shown.
    pool: frozenset[str]

    def row_of(self, value: str | None) -> str:
        return POOL if (value or NONE) in self.pool else value or NONE

    def name_of(self, value: str) -> str:
        return self.names.get(value, value)


def classes_of(counts: Mapping[str, int], taxonomy: Taxonomy | None, min_group: int) -> Classes:
    known = {key: category.name for key, category in taxonomy.categories.items()} if taxonomy else {}
    last = [key for key in (taxonomy and taxonomy.default, *_OTHER_NAMES) if key and (key in known or counts.get(key))]
    # Records may hold a category that today's dictionaries lack.
    ordered = sorted({*known, *counts} - {*last, *_OTHER_NAMES}, key=lambda key: (-counts.get(key, 0), key)) + last
    pool = pooled(dict.fromkeys(known, 0) | {key: count for key, count in counts.items() if count}, min_group, APART)
    shown = [key for key in ordered if key not in pool] + ([POOL] if pool else [])
    return Classes({key: known.get(key) or _OTHER_NAMES.get(key, key) for key in shown}, pool)


def is_positive(category: str | None, default: str | None) -> bool:
    """Whether this is a real category, and not the taxonomy's default."""
    return category not in (None, default, PARKED_LABEL, CANNOT_TELL, *_OTHER_NAMES)


def class_table(counts: Mapping[str, int], classes: Classes) -> ClassTable:
    shown = Counter[str]()
    for key, count in counts.items():
        shown[classes.row_of(key)] += count
    rows = [ClassRow(key, name, shown[key], share(shown[key], shown.total())) for key, name in classes.names.items()]
    return ClassTable(shown.total(), rows)


@dataclass(frozen=True)
class Classified:
    """A table, its rows, and how a record finds its class."""

    table: ClassTable
    classes: Classes
    class_of: Callable[[ClassCell], str | None]


def _classified(
    units: Cells, class_of: Callable[[ClassCell], str | None], taxonomy: Taxonomy | None, min_group: int
) -> Classified:
    counts = units.by(lambda cell: class_of(cell.classes) or NONE)
    classes = classes_of(counts, taxonomy, min_group)
    return Classified(class_table(counts, classes), classes, class_of)


def by_category(units: Cells, taxonomy: Taxonomy, min_group: int) -> Classified:
    made = _classified(units, lambda cell: cell.caveat or cell.category, taxonomy, min_group)
    table, in_pool = made.table, {is_positive(key, taxonomy.default) for key in made.classes.pool}
    # A total that took in only part of the pool would give that part away.
    if not taxonomy.exhaustive and len(in_pool) < 2:
        parts = [
            row for row in table.rows if is_positive(row.id, taxonomy.default) or (row.id == POOL and True in in_pool)
        ]
        total = sum(row.count or 0 for row in parts)
        table.total = TotalRow(
            taxonomy.id, f"All {taxonomy.id}", total, share(total, table.of), parts=[row.id for row in parts]
        )
        table.agrifood = table.total if taxonomy.id == AGRIFOOD else None
    if min_group <= 1:
        guesses = units.where(lambda cell: cell.classes.caveat).by(lambda cell: cell.classes.category)
        for row in table.rows:
            row.guessed = guesses[row.id]
    return made


def by_industry(units: Cells, industries: Taxonomy | None, min_group: int) -> Classified | None:
    """None when no site has an industry, as in a store that an earlier release filled."""
    if not any(cell.classes.industry not in (None, *APART) for cell in units):
        return None
    return _classified(units, lambda cell: cell.industry, industries, min_group)


def by_sector(units: Cells, sectors: Taxonomy, revision: str, min_group: int) -> Classified:
    if revision == "2":
        return _classified(units, lambda cell: cell.caveat or cell.sector, sectors, min_group)
    sections = {letter: Category(name) for letter, name in SECTIONS_2_1.items()}
    revised = Taxonomy(NACE, sectors.name, None, DecisionRule(), sections)
    return _classified(units, lambda cell: cell.caveat or sector_in_2_1(cell.sector, cell.activity), revised, min_group)

"""The tables of active sites by category, by sector, and in further taxonomies."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from classify.taxonomy import AGRIFOOD, NON_AGRIFOOD, Taxonomy
from registry.core.report_request import NONE
from registry.reports.census import Cells
from registry.reports.figures import ClassRow, ClassTable, TaxonomyTable, TotalRow, share
from registry.reports.suppression import POOL, POOL_NAME, pooled
from registry.store.records import CANNOT_TELL, PARKED_LABEL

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


def is_agrifood(category: str | None) -> bool:
    return category is not None and category not in (NON_AGRIFOOD, PARKED_LABEL, CANNOT_TELL, *_OTHER_NAMES)


def _rows(counts: Mapping[str, int], classes: Classes) -> list[ClassRow]:
    shown = Counter[str]()
    for key, count in counts.items():
        shown[classes.row_of(key)] += count
    return [ClassRow(key, name, shown[key], share(shown[key], shown.total())) for key, name in classes.names.items()]


def category_table(units: Cells, taxonomy: Taxonomy, min_group: int) -> tuple[ClassTable, Classes]:
    counts = units.by(lambda cell: cell.caveat or cell.category or NONE)
    classes = classes_of(counts, taxonomy, min_group)
    table = ClassTable(units.total(), _rows(counts, classes))
    in_pool = {is_agrifood(key) for key in classes.pool}
    # A total that took in only part of the pool would give that part away.
    if taxonomy.id == AGRIFOOD and len(in_pool) < 2:
        total = sum(count for key, count in counts.items() if is_agrifood(key))
        parts = [key for key in classes.names if is_agrifood(key) or (key == POOL and True in in_pool)]
        table.agrifood = TotalRow(AGRIFOOD, "All agrifood", total, share(total, table.of), parts=parts)
    if min_group <= 1:
        guesses = units.where(lambda cell: cell.caveat).by(lambda cell: cell.category)
        for row in table.rows:
            row.guessed = guesses[row.id]
    return table, classes


def sector_table(units: Cells, sectors: Taxonomy, min_group: int) -> tuple[ClassTable, Classes]:
    counts = units.by(lambda cell: cell.caveat or cell.sector or NONE)
    classes = classes_of(counts, sectors, min_group)
    return ClassTable(units.total(), _rows(counts, classes)), classes


def further_tables(units: Cells, taxonomies: Mapping[str, Taxonomy], min_group: int) -> list[TaxonomyTable]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (caveat, pairs), count in units.by(lambda cell: (cell.caveat, cell.further_categories)).items():
        for pair in (pairs or "").split():
            name, _, category = pair.partition("=")
            counts[name][caveat or (NONE if category in ("", "None") else category)] += count
    for found in counts.values():
        found[NONE] += units.total() - found.total()
    return [
        TaxonomyTable(
            units.total(),
            _rows(found, classes_of(found, taxonomies.get(name), min_group)),
            id=name,
            name=taxonomies[name].name if name in taxonomies else name,
        )
        for name, found in sorted(counts.items())
    ]

"""Break the statuses and categories down by a dimension, such as region or registrar."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, Subquery

from crawler.core.errors import InputError
from crawler.core.status import Status
from registry.audit.weights import SamplingWeights
from registry.core.report_request import ReportRequest
from registry.reports.correction import AuditAnswers
from registry.reports.estimates import estimated_share
from registry.reports.figures import Breakdown, BreakdownColumn, BreakdownRow, share
from registry.reports.register.reading import Register
from registry.reports.shares import APART, Classes
from registry.reports.suppression import hidden_cells, pooled
from registry.store.dimensions import NOT_REACHED, PLATFORM, UNKNOWN, Dimension, known_dimensions
from registry.store.reach import count_reached
from registry.store.tally import Columns, GroupCell, count_group_cells, group_columns, read_group_cells

OTHERS = "All others"
FEWEST_AUDITED = 10  # A group with fewer of an audit's answers gets no corrected count, unless those are all of it.
FEWEST_UNNAMED = 5  # In a report that names no domain, the names that a group called after one must have.
MOST_ESTIMATED_ROWS, DRAWS = 100, 1000  # An interval takes about a millisecond.
_STATUS_OF_STEP = {NOT_REACHED: Status.UNSEEN.value, PLATFORM: Status.PARKED.value}
_INACTIVE = [status.value for status in Status if status != Status.ACTIVE]
GroupOf = Callable[[GroupCell], str]


@dataclass
class _Counts:
    """Of one group."""

    sites: int = 0  # The active ones, in the report's unit.
    statuses: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)

    def add(self, other: "_Counts") -> None:
        self.sites += other.sites
        self.statuses.update(other.statuses)
        self.categories.update(other.categories)


@dataclass(frozen=True)
class Breakdowns:
    """Makes the breakdowns of one report."""

    connection: Connection
    view: Subquery
    request: ReportRequest
    classes: Classes
    aliases: Collection[str]
    register: Register | None
    weights: SamplingWeights
    answers: AuditAnswers | None

    def by(self, name: str) -> Breakdown:
        known = {key: one for key, one in known_dimensions(self.connection).items() if one.breakdown}
        if name not in known:
            raise InputError(f"a report goes by {', '.join(known)}; not by {name[:100]!r}")
        dimension, businesses = known[name], self.register.businesses if self.register and name == "region" else {}
        columns = group_columns(dimension, self.view, with_vat_numbers=bool(businesses))

        def group_of(cell: GroupCell) -> str:
            business = businesses.get(cell.vat_number or "")
            return (business and business.region) or dimension.group_of(cell.value)

        groups = _shown(self._count(columns, group_of), dimension, self.request)
        table = self._table(name, dimension, groups)

        def row_of(cell: GroupCell) -> str:
            return group if (group := group_of(cell)) in groups else OTHERS

        rows = dict(zip(groups, table.rows[:MOST_ESTIMATED_ROWS], strict=False))
        if self.weights.waiting.cohorts:
            self._add_estimates(rows, columns, row_of)
        if self.answers:
            self._add_corrections(rows, columns, row_of, self.answers)
        return table

    def _count(self, columns: Columns, group_of: GroupOf) -> dict[str, _Counts]:
        groups: dict[str, _Counts] = defaultdict(_Counts)
        for cell, names, units in count_group_cells(self.connection, columns, self.aliases, self.view):
            counts = groups[group_of(cell)]
            counts.statuses[_status(cell)] += names
            if cell.step == Status.ACTIVE and units:
                counts.sites += units
                counts.categories.update(dict.fromkeys(self._categories(cell), units))
        return groups

    def _categories(self, cell: GroupCell) -> frozenset[str]:
        """The columns in which a name counts."""
        if cell.step != Status.ACTIVE:
            return frozenset()
        second = cell.secondary if self.request.secondary and cell.category not in APART else None
        return frozenset(map(self.classes.row_of, (cell.category, second or cell.category)))

    def _table(self, name: str, dimension: Dimension, groups: Mapping[str, _Counts]) -> Breakdown:
        request, whole = self.request, _Counts()
        for counts in groups.values():
            whole.add(counts)
        totals = whole.categories
        keys = list(dict.fromkeys([*self.classes.names, *sorted(totals)]))
        shown = list(dict.fromkeys(request.categories)) or [key for key in keys if totals[key]]
        # A category that is only ever secondary may be small as a whole. It is hidden, total and all.
        keys = [key for key in keys if not 0 < totals[key] < request.min_group]
        hidden = _hidden(groups, keys, request.min_group) if request.suppresses else set()
        hidden_statuses = _hidden_statuses(groups, request.min_group) if request.suppresses else set()

        def row(number: int, group: str, counts: _Counts) -> BreakdownRow:
            cells = {
                key: None if key not in keys or (group, key) in hidden else counts.categories[key] for key in shown
            }
            statuses = {s.value: None if (group, s) in hidden_statuses else counts.statuses[s] for s in Status}
            nameless = dimension.private and not request.names_domains and group not in (OTHERS, UNKNOWN)
            return BreakdownRow(
                f"{dimension.title.capitalize()} {number}" if nameless else group,
                counts.sites,
                cells,
                {key: share(count, counts.sites) for key, count in cells.items()},
                None if None in statuses.values() else counts.statuses.total(),
                statuses,
            )

        columns = [
            BreakdownColumn(key, self.classes.name_of(key), totals[key] if key in keys else None) for key in shown
        ]
        rows = [row(number, *item) for number, item in enumerate(groups.items(), 1)]
        return Breakdown(name, dimension.title, request.secondary, whole.sites, columns, rows)

    def _add_estimates(self, rows: Mapping[str, BreakdownRow], columns: Columns, row_of: GroupOf) -> None:
        """Weight the reached names of each group, as the estimate for the whole list does."""
        reached = count_reached(self.connection, self.weights.waiting, columns, self.view)
        cells = ((place, GroupCell(*values), names) for place, values, names in reached)
        survey = self.weights.survey(
            ((place, (row_of(cell), _status(cell), self._categories(cell)), names) for place, cell, names in cells),
            tried=(None, Status.UNSEEN, frozenset()),
        )
        by_group = defaultdict(list)
        for answer in survey.answers:
            assert isinstance(answer, tuple)
            by_group[answer[0]].append(answer)
        for group, row in rows.items():
            if names := by_group[group]:
                active = [answer for answer in names if answer[1] == Status.ACTIVE]
                statuses = {key: [one for one in names if one[1] == key] for key in _visible(row.statuses)}
                categories = {key: [one for one in active if key in one[2]] for key in _visible(row.counts)}
                row.estimate = {
                    table: {key: estimated_share(survey, some, among, DRAWS) for key, some in hits.items()}
                    for table, hits, among in (("statuses", statuses, names), ("categories", categories, active))
                }
                if row.names is None:  # A share would give the hidden statuses' sum away.
                    row.estimate["statuses"] = {}

    def _add_corrections(
        self, rows: Mapping[str, BreakdownRow], columns: Columns, row_of: GroupOf, answers: AuditAnswers
    ) -> None:
        """Estimate each group's categories from the audit's answers that fall in it."""
        cells = read_group_cells(self.connection, columns, [item.domain for item in answers.answered], self.view)
        groups = {
            item.domain: row_of(cells[item.domain]) if item.domain in cells else UNKNOWN for item in answers.answered
        }
        survey = answers.survey(lambda item: (groups[item.domain], self.classes.row_of(item.answer)))
        audited, is_census = Counter(groups.values()), all(one.size < one.answers + 0.5 for one in survey.samples)
        for group, row in rows.items():
            row.audited = None if self.request.suppresses else audited[group]
            if audited[group] >= (1 if is_census else FEWEST_AUDITED):
                sites = [answer for answer in survey.answers if isinstance(answer, tuple) and answer[0] == group]
                keys = [key for key in _visible(row.counts) if key not in APART]
                found = {key: survey.estimate({(group, key)}, sites, 2 * DRAWS) for key in keys}
                row.corrected = {key: one for key, one in found.items() if not 0 < one.count < self.request.min_group}


def _status(cell: GroupCell) -> str:
    return _STATUS_OF_STEP.get(cell.step, cell.step)


def _visible(counts: Mapping[str, int | None]) -> list[str]:
    return [key for key, count in counts.items() if count is not None]


def _shown(groups: dict[str, _Counts], dimension: Dimension, request: ReportRequest) -> dict[str, _Counts]:
    """The groups that get a row, in order. The rest are added up in one."""

    def rank(group: str) -> tuple[int, int, int, str]:
        counts = groups[group]
        if group in dimension.order:
            return dimension.order.index(group), 0, 0, group
        chosen = counts.statuses[request.status or ""] + sum(counts.categories[key] for key in request.categories)
        names = counts.statuses.total()
        # An order by hidden cells would tell of them.
        first = 0 if request.suppresses and (request.categories or chosen < request.min_group) else chosen
        return -first, -(counts.sites if dimension.of_sites else names), -names, group

    fewest = FEWEST_UNNAMED if dimension.names_domains and not request.names_domains else 0
    large = (group for group, counts in groups.items() if group != UNKNOWN and counts.statuses.total() >= fewest)
    ranked = sorted(large, key=rank)[: request.top or None]
    if dimension.is_ordered:
        ranked.sort()
    kept = {group: groups[group] for group in (*ranked, UNKNOWN) if group != OTHERS}
    others = _Counts()
    for group in groups.keys() - kept.keys():
        others.add(groups[group])
    everything = kept | {OTHERS: others}
    # A group with no site at all, such as a parking company's, stays: its row tells of no site's category.
    sites = {group: counts.sites for group, counts in everything.items() if counts.sites or not counts.statuses}
    names = {group: counts.statuses.total() for group, counts in everything.items()}
    for group in (pooled(sites, request.min_group) | pooled(names, request.min_group)) - {OTHERS}:
        others.add(kept.pop(group))
    unknown = {UNKNOWN: kept.pop(UNKNOWN)} if UNKNOWN in kept else {}
    return kept | ({OTHERS: others} if others.statuses else {}) | unknown


def _hidden(groups: Mapping[str, _Counts], keys: Sequence[str], minimum: int) -> set[tuple[str, str]]:
    """The groups and categories whose counts are hidden."""
    names = list(groups)
    matrix = [[counts.categories[key] for key in keys] for counts in groups.values()]
    return {(names[row], keys[column]) for row, column in hidden_cells(matrix, minimum)}


def _hidden_statuses(groups: Mapping[str, _Counts], minimum: int) -> set[tuple[str, str]]:
    """Only a status's total is published, so each has its small counts hidden with enough of its others."""
    return {
        (group, status)
        for status in _INACTIVE
        for group in pooled({group: counts.statuses[status] for group, counts in groups.items()}, minimum)
    }

"""A report's figures. Its JSON is these structures as they stand, so keys may be added, and never renamed or dropped.

Shares are fractions. A figure that is hidden, or does not apply, is None. docs/report-formats.md describes each key.
"""

from typing import Any

from msgspec import Struct, field

from registry.audit.interval import Estimate
from registry.store.totals import Totals

FORMAT = 1


def share(count: float | None, of: float | None) -> float | None:
    return round(count / of, 6) if count is not None and of else None


class Notice(Struct):
    level: str  # warning or note.
    kind: str
    message: str


class Freezing(Struct):
    name: str
    at: str


class NightFigures(Struct):
    """The last night's own counts: an `unseen` here may have left an earlier record standing."""

    id: int
    started_at: str
    finished_at: str | None
    ending: str | None
    part: str | None
    names: int
    bad_lines: int
    tried: int
    done: int
    active: int
    parked: int
    no_site: int
    unseen: int
    unchanged: int
    troubles: list[dict[str, str]]
    full_addresses: list[dict[str, Any]]


class ReportedTaxonomy(Struct):
    id: str
    name: str
    default: str | None
    exhaustive: bool  # Every site belongs to one of its categories.


class VersionCount(Struct):
    version: str
    count: int


class Versions(Struct):
    list_name: str | None = field(name="list")
    list_digest: str | None
    model: str | None
    dictionaries: str | None
    records: list[VersionCount]
    night_release: str | None
    release: str


class ReasonCount(Struct):
    status: str
    reason: str
    count: int
    share: float | None


class AgeCount(Struct):
    age: str
    seen: int
    read_in_full: int
    share: float | None


class Funnel(Struct):
    listed: int
    not_reached: int
    reached: int
    unseen: int
    told: int  # The names with an answer.
    no_site: int
    parked: int
    platform: int
    active: int
    counted: int  # The active ones, in the report's unit.
    standing: int
    labelled: int
    disagreements: int
    reasons: list[ReasonCount]
    ages: list[AgeCount]


class EstimatedShare(Struct):
    """A share of the whole list and the names that it makes, each with its 95% interval."""

    share: float
    low: float
    high: float
    count: int
    count_low: int
    count_high: int


class ListEstimate(Struct):
    """What the report would say of names if every one had been reached."""

    not_reached: int
    unresolved: int  # Of those, the names whose address is not known.
    unsampled: int  # Of those, the names on addresses where none was reached.
    statuses: dict[str, EstimatedShare]  # Of the names listed.
    categories: dict[str, EstimatedShare]  # Of the active names, as are the rest.
    total: EstimatedShare | None
    sectors: dict[str, EstimatedShare]
    industries: dict[str, EstimatedShare]


class ShareRow(Struct):
    """A count of reached names with its own denominator."""

    id: str
    name: str
    count: int
    of: int
    share: float | None
    among: str  # The denominator, in words.
    estimate: EstimatedShare | None  # For the whole list, where names are unreached.


class UseFigures(Struct):
    uses: list[ShareRow]  # Each reached name is in one.
    in_use: ShareRow
    parked_with_mail: int
    adoption: list[ShareRow]
    flags: list[ShareRow]


class TrendNight(Totals, kw_only=True):
    night: int
    started_at: str
    ending: str | None
    part: str | None
    troubles: list[str]  # Their kinds.
    version: str
    new_model: bool  # Its model or dictionaries differ from the night's before.


class Trends(Struct):
    nights: list[TrendNight]
    categories: dict[str, str]  # The name of each id, as for the industries.
    industries: dict[str, str]


class Corrected(Estimate):
    hits: int | None  # The audit's answers that say so.
    counted_then: int | None  # On the audit's night.


class ClassRow(Struct):
    id: str
    name: str
    count: int | None
    share: float | None
    corrected: Corrected | None = None
    guessed: int | None = None  # The sites counted apart that the classifiers would put here.


class TotalRow(ClassRow):
    parts: list[str] = []


class ClassTable(Struct):
    of: int
    rows: list[ClassRow]
    total: TotalRow | None = None  # Of all categories but the default.
    agrifood: TotalRow | None = None  # The same, in that taxonomy.
    corrected: bool = False
    corrected_of: int | None = None


class TaxonomyTable(ClassTable, kw_only=True):
    id: str
    name: str


class BreakdownColumn(Struct):
    id: str
    name: str
    count: int | None


class BreakdownRow(Struct):
    group: str
    of: int  # Its active sites, in the report's unit.
    counts: dict[str, int | None]
    shares: dict[str, float | None]
    names: int | None
    statuses: dict[str, int | None]  # Of its names. `unseen` includes those not reached.
    estimate: dict[str, dict[str, EstimatedShare]] | None = None  # Its `statuses` and `categories`.
    audited: int | None = None  # The audit's answers in it.
    corrected: dict[str, Estimate] | None = None


class Breakdown(Struct):
    by: str
    title: str
    secondary: bool
    of: int
    columns: list[BreakdownColumn]
    rows: list[BreakdownRow]


class NetChange(Struct):
    id: str
    name: str
    web: int
    list: int
    sight: int
    model: int


class CategoryMove(Struct):
    cause: str
    before: str = field(name="from")
    after: str = field(name="to")
    count: int


class Changes(Struct):
    start: int = field(name="from")
    end: int = field(name="to")
    with_later_model: bool
    events: dict[str, int]
    categories: list[NetChange]
    moves: list[CategoryMove]


class CoverageRow(Struct):
    id: str
    name: str
    businesses: int
    with_site: int
    share: float | None
    region: str | None = None


class DisagreeingPair(Struct):
    register: str
    site: str
    count: int


class RegisterDisagreements(Struct):
    count: int | None
    of: int
    pairs: list[DisagreeingPair]


class DisagreeingSite(Struct):
    vat_number: str
    domain: str
    subject: str
    register: str
    site: str


class RegisterFigures(Struct):
    name: str
    businesses: int
    bad_lines: int
    repeated: int
    with_site: int
    not_in_register: int
    names_without_vat: int
    by_sector: list[CoverageRow]
    by_region: list[CoverageRow]
    by_sector_and_region: list[CoverageRow]
    disagreements: dict[str, RegisterDisagreements]
    disagreeing: list[DisagreeingSite]


class ArchivePart(Struct):
    records: int
    statuses: dict[str, int]
    categories: ClassTable
    index: dict[str, Any] | None


class StratumRow(Struct):
    name: str
    size: int
    drawn: int
    probability: float
    answered: int | None = None


class CountInterval(Struct):
    count: int
    low: int
    high: int


class AuditSummary(Struct):
    id: int
    night: int
    drawn_at: str
    versions: list[str]
    taxonomy: str
    category: str | None
    seed: int
    not_reached: int | None  # The listed names that its weights allow for. None if it has no such weights.
    drawn: int
    answered: int
    open: int
    passed_over: int
    cannot_tell: int
    erased: int


class UsedAudit(AuditSummary):
    night_is_current: bool
    model_is_current: bool
    active: CountInterval
    strata: list[StratumRow]


class Report(Struct, kw_only=True):
    format: int = FORMAT
    notices: list[Notice] = []
    taxonomy: ReportedTaxonomy  # That of the categories, the breakdowns and the audit.
    nace: str
    count: str
    min_group: int | None
    frozen: Freezing | None = None
    night: NightFigures | None
    versions: Versions
    estimate: ListEstimate | None
    funnel: Funnel
    use: UseFigures
    categories: ClassTable
    industries: ClassTable | None  # None where they are the categories, or no site has one.
    sectors: ClassTable
    taxonomies: list[TaxonomyTable]
    changes: Changes | None
    trends: Trends
    breakdowns: list[Breakdown]
    register: RegisterFigures | None
    archive: ArchivePart | None
    audit: UsedAudit | None
    pending_audit: AuditSummary | None
    method: list[str] = []

    @property
    def headline_estimate(self) -> ListEstimate | None:
        """The estimate, where names are unreached and the plain counts are therefore not representative."""
        return self.estimate if self.funnel.not_reached else None

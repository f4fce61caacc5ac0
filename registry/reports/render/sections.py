"""The sections of the text and the HTML report, in order."""

from collections.abc import Iterator, Sequence, Sized

from classify.taxonomy import DEFAULT_TAXONOMY
from registry.core.change_kinds import CAUSES, KINDS
from registry.core.report_request import NAMES
from registry.reports.figures import (
    Changes,
    ClassTable,
    Funnel,
    NightFigures,
    Report,
    StratumRow,
    UsedAudit,
    Versions,
    share,
)
from registry.reports.render.archive import archive_section
from registry.reports.render.breakdowns import breakdown_section
from registry.reports.render.businesses import register_section
from registry.reports.render.classes import NOT_REPRESENTATIVE, class_table, estimate_section
from registry.reports.render.tables import Section, Table, number, percent, signed
from registry.reports.render.trends import trend_section
from registry.reports.render.uses import use_sections, use_table

# Each step, its words, and the step that it is a share of.
FUNNEL = (
    ("listed", "Names listed", None),
    ("not_reached", "Not yet reached", "listed"),
    ("unseen", "Unseen: we could not tell", "listed"),
    ("told", "Names with an answer", "listed"),
    ("no_site", "No site", "told"),
    ("parked", "Parked", "told"),
    ("platform", "Forward to a platform", "told"),
    ("active", "Active", "told"),
)
CAUSE_NAMES = {"web": "The web", "list": "The list", "sight": "Our sight", "model": "The model"}
ROWS_SHOWN = 10
_DENOMINATORS = {"listed": "names listed", "told": "names with an answer"}


def title(report: Report) -> str:
    night = report.night
    return (
        f"Night {night.id}, {night.started_at[:10]}" if night else "Web archives" if report.archive else "No night yet"
    )


def categories_title(report: Report) -> str:
    return "Categories" if report.taxonomy.id == DEFAULT_TAXONOMY else f"Categories of {report.taxonomy.name}"


def sections(report: Report) -> Iterator[Section]:
    unit = report.count
    if report.night:
        if report.headline_estimate:
            yield estimate_section(report, report.headline_estimate)
        yield _funnel(report)
        industries = [_classes(report, report.industries, "industries", "Industries")] if report.industries else []
        is_default = report.taxonomy.id == DEFAULT_TAXONOMY  # Otherwise the taxonomy that was asked for comes first.
        yield from industries * is_default
        yield _classes(report, report.categories, "categories", categories_title(report))
        yield from (breakdown_section(table, report) for table in report.breakdowns)
        yield from industries * (not is_default)
        yield _classes(report, report.sectors, "sectors", "Sectors" + ", in NACE Rev. 2.1" * (report.nace != "2"))
        for taxonomy in report.taxonomies:
            lead = f"As counted. Shares are of the {taxonomy.of:,} active {unit}."
            lead += f" {NOT_REPRESENTATIVE}" * bool(report.funnel.not_reached)
            yield Section(f"taxonomy-{taxonomy.id}", taxonomy.name, lead, [class_table(taxonomy, "Category")])
        yield from use_sections(report.use, report.funnel.not_reached)
    if report.changes:
        yield _changes(report.changes, bool(report.min_group))
    yield from trend_section(report)
    if report.register:
        yield register_section(report.register, report.sectors.rows if report.nace == "2" else [])
    if report.archive:
        yield archive_section(report.archive)
    if report.audit:
        yield _audit(report.audit)
    if report.night:
        yield _health(report.night, report.funnel)
    yield Section("method", "Method and versions", tables=[_versions(report.versions)], paragraphs=report.method)


def _funnel(report: Report) -> Section:
    funnel = report.funnel
    rows = []
    for key, name, of in FUNNEL:
        count = getattr(funnel, key)
        whole = [percent(share(count, getattr(funnel, of))), _DENOMINATORS[of]] if of else ["", ""]
        rows.append([name, number(count), *whole])
    if report.count != NAMES:
        merged = [number(funnel.counted), percent(share(funnel.counted, funnel.active)), "active names"]
        rows.append([f"Active {report.count}, once merged", *merged])
    table = Table(["Step", "Count", "Share", "Of"], rows, words=frozenset({0, 3}), totals=frozenset({0, 3}))
    tables = [table, use_table(report.use)]
    return Section("funnel", "From names to sites", NOT_REPRESENTATIVE * bool(funnel.not_reached), tables)


def _classes(report: Report, table: ClassTable, key: str, name: str) -> Section:
    audit, stale = report.audit, False
    lead = f"{NOT_REPRESENTATIVE} " * bool(report.funnel.not_reached)
    lead += f"Counted shares are of the {table.of:,} active {report.count}. "
    if audit and table.corrected:
        active = audit.active
        lead += (
            f"Corrected shares are of the {active.count:,} ({active.low:,} to {active.high:,}) that audit "
            f"{audit.id} finds active {'in the whole list ' * bool(audit.not_reached)}on night {audit.night}."
        )
        stale = not (audit.night_is_current and audit.model_is_current) and not report.min_group
    else:
        lead += "They are uncorrected."
    head = {"sectors": "NACE section", "industries": "Industry"}.get(key, "Category")
    return Section(key, name, lead, [class_table(table, head, with_ids=key == "sectors", with_then=stale)])


def _changes(changes: Changes, suppressed: bool) -> Section:
    events = [[CAUSE_NAMES[it.cause], it.text, name, number(changes.events[it.key])] for name, it in KINDS.items()]
    note = "The list of changes gives the names of each kind. One name may be in several rows."
    tables = [Table(["Cause", "Change", "Kind", "Names"], events, note=note, words=frozenset({0, 1, 2}))]
    if categories := changes.categories:
        rows = [
            [row.name, *(signed(getattr(row, c)) for c in CAUSES), signed(sum(getattr(row, c) for c in CAUSES))]
            for row in categories
        ]
        tables.append(Table(["Category", *(CAUSE_NAMES[c] for c in CAUSES), "In all"], rows, "Net change, by cause"))
    names = {row.id: row.name for row in categories}
    for cause, caption in (("web", "Moves in the web"), ("model", "Moves made by a new model or dictionaries")):
        if moves := [move for move in changes.moves if move.cause == cause]:
            rows = [[names[move.before], names[move.after], number(move.count)] for move in moves[:ROWS_SHOWN]]
            tables.append(Table(["From", "To", "Names"], rows, caption, _first_of(moves), words=frozenset({0, 1})))
    start, end = changes.start, changes.end
    lead = "Of names, by the machine's answers."
    lead += f" With what was reclassified after night {end}." * changes.with_later_model
    lead += " Change by category is left out, since it could give small groups away." * suppressed
    return Section("changes", f"Change from night {start} to {f'night {end}' if end > start else 'now'}", lead, tables)


def _first_of(rows: Sized) -> str:
    return f"The first {ROWS_SHOWN} of {len(rows):,}. The JSON has all." if len(rows) > ROWS_SHOWN else ""


def strata_table(strata: list[StratumRow]) -> Table:
    rows = [
        [row.name, number(row.size), number(row.drawn), f"{row.probability:.3g}"]
        + ([number(row.answered)] if row.answered is not None else [])
        for row in strata
    ]
    return Table(["Stratum", "Names", "Drawn", "Probability", "Answered"][: len(rows[0])], rows)


def _audit(audit: UsedAudit) -> Section:
    lead = (
        f"Drawn on {audit.drawn_at[:10]} from night {audit.night}, with seed {audit.seed}. Of its "
        f"{audit.drawn:,} names, {audit.answered:,} are answered ({audit.cannot_tell:,} as “cannot tell”), "
        f"{audit.open:,} open and {audit.erased:,} erased."
    )
    lead += f" Its strata count the {audit.not_reached:,} names not then reached too." if audit.not_reached else ""
    return Section("audit", f"Audit {audit.id}", lead, [strata_table(audit.strata)] if audit.strata else [])


def _health(night: NightFigures, funnel: Funnel) -> Section:
    if night.troubles:
        verdict = "It should not be trusted: see the warnings at the top."
    else:
        verdict = "It found no trouble of ours." if night.finished_at else "It has no verdict yet."
    ended = f"ended at {night.finished_at}" if night.finished_at else "has not ended"
    lead = (
        f"Night {night.id} began at {night.started_at} and {ended}. {verdict} Of its {night.names:,} names "
        f"it did {night.done:,}, found {night.unchanged:,} unchanged and could not see {night.unseen:,}. "
        f"Bad lines in the list: {night.bad_lines:,}. Records with a reviewer's label: {funnel.labelled:,}. "
        f"Unsettled disagreements between the classifiers: {funnel.disagreements:,}."
    )
    ages = [[row.age, number(row.seen), percent(row.share), number(row.read_in_full)] for row in funnel.ages]
    reasons = [[row.status, row.reason, number(row.count), percent(row.share)] for row in funnel.reasons]
    tables = [
        Table(
            ["When", "Last seen", "Share", "Last read in full"],
            ages,
            "Age of the records",
            f"Of the {funnel.told:,} names with an answer.",
        ),
        Table(
            ["Status", "Reason", "Names", "Share"],
            reasons,
            "Reasons",
            f"Of the {funnel.reached:,} names reached.",
            frozenset({0, 1}),
        ),
    ]
    if full := night.full_addresses:
        rows = [
            [row["address"], *(number(row[key]) for key in ("domains", "reached", "nights"))]
            for row in full[:ROWS_SHOWN]
        ]
        tables.append(
            Table(
                ["Address", "Names", "Reached", "Nights a round"],
                rows,
                "Addresses too full for one night",
                _first_of(full),
            )
        )
    return Section("health", "The night's health", lead, tables)


def _versions(versions: Versions) -> Table:
    rows: list[Sequence[str | None]] = [
        ["List", versions.list_name and f"{versions.list_name} ({versions.list_digest})"],
        ["Model", versions.model],
        ["Dictionaries", versions.dictionaries],
        *(("Also in records", f"{used.version} ({used.count:,} names)") for used in versions.records[1:]),
        ["Crawled by", versions.night_release and f"tld-census {versions.night_release}"],
        ["Reported by", f"tld-census {versions.release}"],
    ]
    return Table(
        ["Part", "Version"], [[str(part), version] for part, version in rows if version], words=frozenset({0, 1})
    )

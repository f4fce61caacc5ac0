"""A report's charts, for its HTML and for the dashboard. Each is empty when there is nothing to draw."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup

from crawler.core.status import Status
from registry.core.report_request import NAMES, NONE
from registry.reports.breakdowns import OTHERS
from registry.reports.figures import Breakdown, ClassRow, ClassTable, EstimatedShare, RegisterFigures, Report
from registry.reports.render.classes import STATUS_NAMES, is_empty
from registry.reports.render.svg import Bar, bar_chart
from registry.reports.render.tables import HIDDEN, number, percent
from registry.reports.render.uses import shown_uses
from registry.reports.shares import APART, is_positive
from registry.reports.suppression import POOL
from registry.store.dimensions import IN_USE, MAIL_UNKNOWN, NOT_REACHED, PLATFORM, UNKNOWN

BLUE, PALE, AMBER, GREY = "#2b6a9b", "#8fbbdc", "#e0a33c", "#a9b1b8"
SERIES = (BLUE, AMBER, "#3f9b7a", "#b5567d", PALE, "#7b6bb0")
MAX_BARS = 30
# Gives the address of the rows in one group of a dimension of `registry.store.dimensions`.
LinkTo = Callable[[str, str], str | None]


def no_link(dimension: str, group: str) -> None:
    return None


def funnel_chart(report: Report, link: LinkTo = no_link) -> Markup:
    """Each step is cut from the right of what the steps above it left."""
    funnel = report.funnel
    bars, left = [Bar("Names listed", [(funnel.listed, PALE)], number(funnel.listed))], funnel.listed
    for step, count, label, colour in (
        (NOT_REACHED, funnel.not_reached, "Not yet reached", AMBER),
        (Status.UNSEEN, funnel.unseen, "Unseen", AMBER),
        (Status.NO_SITE, funnel.no_site, "No site", GREY),
        (Status.PARKED, funnel.parked, "Parked", GREY),
        (PLATFORM, funnel.platform, "Forward to a platform", GREY),
        (Status.ACTIVE, funnel.active, "Active", BLUE),
    ):
        left -= count
        bars.append(Bar(label, [(count, colour)], number(count), start=left, href=link("step", str(step))))
    legend = [("We could not tell", AMBER), ("No site of its own", GREY), ("A working site", BLUE)]
    return bar_chart("From the names listed to the active sites", bars, legend)


def use_chart(report: Report, link: LinkTo = no_link) -> Markup:
    def colour(use: str) -> str:
        return BLUE if use in IN_USE else AMBER if use in (MAIL_UNKNOWN, Status.UNSEEN) else GREY

    rows = shown_uses(report.use)
    bars = [Bar(row.name, [(row.count, colour(row.id))], number(row.count), href=link("use", row.id)) for row in rows]
    return bar_chart("Names in use", bars, [("In use", BLUE), ("Not in use", GREY), ("We could not tell", AMBER)])


def adoption_chart(report: Report) -> Markup:
    """Each share is of its own denominator, and for the whole list where names are unreached."""
    bars = [
        Bar(row.name, [(100 * one.share, PALE)], percent(one.share), _in_points(one))
        if (one := row.estimate)
        else Bar(row.name, [(100 * (row.share or 0), BLUE)], percent(row.share))
        for row in report.use.adoption
        if row.of
    ]
    legend = [("Estimated for the whole list, with its 95% interval", "")] if report.headline_estimate else []
    return bar_chart("The adoption of standards", bars, legend, percent_tick)


def estimate_chart(report: Report) -> Markup:
    """The statuses of the whole list. Empty when every name was reached."""
    shares = report.headline_estimate.statuses if report.headline_estimate else {}
    bars = [
        Bar(STATUS_NAMES[Status(key)], [(100 * one.share, PALE)], percent(one.share), _in_points(one))
        for key, one in shares.items()
    ]
    return bar_chart("The statuses of the whole list", bars, [("Estimated, with its 95% interval", "")], percent_tick)


def _in_points(found: EstimatedShare) -> tuple[float, float, float]:
    return 100 * found.low, 100 * found.share, 100 * found.high


def category_chart(report: Report, link: LinkTo = no_link) -> Markup:
    """Without the taxonomy's default, which would dwarf the rest."""
    rows = [row for row in report.categories.rows if is_positive(row.id, report.taxonomy.default) or row.id in APART]
    estimated = report.headline_estimate.categories if report.headline_estimate else {}
    return _class_chart(report, report.categories, rows, estimated, "category", link)


def industry_chart(report: Report, link: LinkTo = no_link) -> Markup:
    if not report.industries:
        return Markup()
    rows = [row for row in report.industries.rows if row.id != POOL and not is_empty(row)]
    estimated = report.headline_estimate.industries if report.headline_estimate else {}
    return _class_chart(report, report.industries, rows, estimated, "industry", link)


def sector_chart(report: Report, link: LinkTo = no_link) -> Markup:
    rows = [row for row in report.sectors.rows if row.id != POOL and not is_empty(row)]
    estimated = report.headline_estimate.sectors if report.headline_estimate else {}
    return _class_chart(report, report.sectors, rows, estimated, "sector" if report.nace == "2" else "sector-2.1", link)


def _class_chart(
    report: Report,
    table: ClassTable,
    rows: Sequence[ClassRow],
    estimated: Mapping[str, EstimatedShare],
    dimension: str,
    link: LinkTo,
) -> Markup:
    """The counts, each with its corrected figure, or else its estimate for the whole list, where there is one."""
    counted = "Counted among the names reached: not representative" if report.funnel.not_reached else "Counted"
    if table.corrected:
        legend = [(counted, PALE), ("Corrected, with its 95% interval", "")]
        better = {row.id: (one.low, one.count, one.high) for row in rows if (one := row.corrected)}
    elif estimated and report.count == NAMES:
        legend = [(counted, PALE), ("Estimated for the whole list, uncorrected, with its 95% interval", "")]
        better = {key: (one.count_low, one.count, one.count_high) for key, one in estimated.items()}
    else:
        legend, better = [(f"{counted}, uncorrected", BLUE)], {}

    def bar(row: ClassRow) -> Bar:
        interval, colour = better.get(row.id), GREY if row.id in APART else legend[0][1]
        figure = f"{row.count:,} → {interval[1]:,}" if interval else number(row.count)
        return Bar(
            row.name,
            [(row.count or 0, colour)],
            figure,
            interval,
            href=link(dimension, UNKNOWN if row.id == NONE else row.id),
        )

    bars = [bar(row) for row in rows if row.count is not None]
    return bar_chart(f"Active {report.count} by {dimension}", bars[:MAX_BARS], legend)


def breakdown_chart(table: Breakdown, default: str | None) -> Markup:
    """The chosen category alone, or else the largest ones stacked, without the taxonomy's `default`."""
    title, columns = f"Categories by {table.title}", table.columns
    rows = [row for row in table.rows if row.of]
    rows = [row for index, row in enumerate(rows) if index < MAX_BARS or row.group in (OTHERS, UNKNOWN)]
    if len(columns) == 1:
        counts = [(row.group, row.counts[columns[0].id]) for row in rows]
        bars = [
            Bar(group, [(count or 0, GREY if group in (OTHERS, UNKNOWN) else BLUE)], number(count, HIDDEN))
            for group, count in counts
        ]
        return bar_chart(title, bars)
    names = {column.id: column.name for column in columns if is_positive(column.id, default)}
    # Thousands of other groups in one bar would dwarf the rest.
    groups = {row.group: {key: row.counts[key] for key in names} for row in rows if row.group != OTHERS}
    return stacked_chart(title, groups, names.__getitem__)


def stacked_chart(title: str, groups: Mapping[str, Mapping[str, int | None]], name_of: Callable[[str], str]) -> Markup:
    totals = Counter[str]()
    for counts in groups.values():
        totals.update({key: count for key, count in counts.items() if count})
    known = [key for key, _ in totals.most_common() if key != UNKNOWN.lower()]
    colours = dict(zip(known, SERIES, strict=False))
    bars = []
    for label, counts in groups.items():
        rest = sum(count or 0 for key, count in counts.items() if key not in colours)
        parts = [*((counts.get(key) or 0, colour) for key, colour in colours.items()), (rest, GREY)]
        hides = None in counts.values()
        bars.append(Bar(label, parts, "at least " * hides + number(sum(size for size, _ in parts))))
    legend = [(name_of(key), colour) for key, colour in colours.items()]
    others = ["the rest"] * (len(known) > len(colours)) + [UNKNOWN.lower()] * (len(totals) > len(known))
    return bar_chart(title, bars, legend + [(" and ".join(others).capitalize(), GREY)] * bool(others))


def register_chart(register: RegisterFigures) -> Markup:
    rows = [row for row in register.by_sector if row.share is not None]
    bars = [Bar(row.name, [(100 * (row.share or 0), BLUE)], percent(row.share)) for row in rows]
    return bar_chart("The share of businesses with a site, by sector", bars, tick=percent_tick)


def percent_tick(value: float) -> str:
    return f"{value:.0f}%"

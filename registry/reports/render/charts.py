"""A report's charts, for its HTML and for the dashboard. Each is empty when there is nothing to draw."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from registry.reports.breakdowns import OTHERS, UNKNOWN
from registry.reports.render.classes import DIMENSIONS, is_empty
from registry.reports.render.svg import Bar, bar_chart
from registry.reports.render.tables import HIDDEN, number, percent
from registry.reports.shares import APART, is_agrifood
from registry.reports.suppression import POOL

Report = dict[str, Any]
BLUE, PALE, AMBER, GREY = "#2b6a9b", "#8fbbdc", "#e0a33c", "#a9b1b8"
SERIES = (BLUE, AMBER, "#3f9b7a", "#b5567d", PALE, "#7b6bb0")
MAX_BARS = 25


def funnel_chart(report: Report) -> Markup:
    """Each step is cut from the right of what the steps above it left."""
    funnel = report["funnel"]
    bars, left = [Bar("Names listed", [(funnel["listed"], PALE)], number(funnel["listed"]))], funnel["listed"]
    for key, label, colour in (
        ("not_reached", "Not yet reached", AMBER),
        ("unseen", "Unseen", AMBER),
        ("no_site", "No site", GREY),
        ("parked", "Parked", GREY),
        ("platform", "Forward to a platform", GREY),
        ("active", "Active", BLUE),
    ):
        left -= funnel[key]
        bars.append(Bar(label, [(funnel[key], colour)], number(funnel[key]), start=left))
    legend = [("We could not tell", AMBER), ("No site of its own", GREY), ("A working site", BLUE)]
    return bar_chart("From the names listed to the active sites", bars, legend)


def category_chart(report: Report) -> Markup:
    """Without `non-agrifood`, which would dwarf the rest."""
    rows = [row for row in report["categories"]["rows"] if row["count"] is not None and is_agrifood(row["id"])]
    return _class_chart(f"Active {report['count']} by agrifood category", rows)


def sector_chart(report: Report) -> Markup:
    rows = [row for row in report["sectors"]["rows"] if row["count"] is not None and row["id"] not in (*APART, POOL)]
    return _class_chart(f"Active {report['count']} by sector", [row for row in rows if not is_empty(row)])


def _class_chart(title: str, rows: Sequence[dict[str, Any]]) -> Markup:
    def bar(row: dict[str, Any]) -> Bar:
        if found := row["corrected"]:
            figure = f"{row['count']:,} → {found['count']:,}"
            return Bar(row["name"], [(row["count"], PALE)], figure, (found["low"], found["count"], found["high"]))
        return Bar(row["name"], [(row["count"], BLUE)], number(row["count"]))

    corrected = any(row["corrected"] for row in rows)
    legend = (
        [("Counted", PALE), ("Corrected, with its 95% interval", "")] if corrected else [("Counted, uncorrected", BLUE)]
    )
    return bar_chart(title, list(map(bar, rows[:MAX_BARS])), legend)


def breakdown_chart(table: dict[str, Any]) -> Markup:
    """The chosen category alone, or else the largest agrifood ones stacked."""
    title, columns = f"Categories by {DIMENSIONS[table['by']]}", table["columns"]
    rows = [row for row in table["rows"] if row["of"]]
    rows = [row for index, row in enumerate(rows) if index < MAX_BARS or row["group"] in (OTHERS, UNKNOWN)]
    if len(columns) == 1:
        counts = [(row["group"], row["counts"][columns[0]["id"]]) for row in rows]
        bars = [
            Bar(group, [(count or 0, GREY if group in (OTHERS, UNKNOWN) else BLUE)], number(count, HIDDEN))
            for group, count in counts
        ]
        return bar_chart(title, bars)
    names = {column["id"]: column["name"] for column in columns if is_agrifood(column["id"])}
    # Thousands of other groups in one bar would dwarf the rest.
    groups = {row["group"]: {key: row["counts"][key] for key in names} for row in rows if row["group"] != OTHERS}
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


def register_chart(register: dict[str, Any]) -> Markup:
    rows = [row for row in register["by_sector"] if row["share"] is not None]
    bars = [Bar(row["name"], [(100 * row["share"], BLUE)], percent(row["share"])) for row in rows]
    return bar_chart("The share of businesses with a site, by sector", bars, tick=percent_tick)


def percent_tick(value: float) -> str:
    return f"{value:.0f}%"

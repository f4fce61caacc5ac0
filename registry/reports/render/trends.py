"""Trends as tables and as charts, for the report and the dashboard."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from classify.taxonomy import AGRIFOOD, DEFAULT_TAXONOMY, NON_AGRIFOOD
from registry.reports.figures import Report, TrendNight, Trends, share
from registry.reports.render.charts import AMBER, BLUE, GREY, SERIES
from registry.reports.render.classes import STATUS_NAMES
from registry.reports.render.svg import Band, Line, line_chart
from registry.reports.render.tables import NOTHING, Section, Table, number, percent
from registry.reports.shares import is_positive
from registry.store.dimensions import USES
from registry.store.totals import ESTIMATED, HISTORY
from registry.store.uses import STANDARDS

NIGHTS_A_TABLE, LINES_A_CHART, NOTES_SHOWN = 5, 14, 10
Part = tuple[int, int] | None  # A count and its denominator, or None on a night that has no such figure.


class Series(NamedTuple):
    id: str
    name: str
    parts: list[Part]  # One for each night.


class TrendGroup(NamedTuple):
    id: str
    title: str
    among: str  # What the shares are of.
    series: list[Series]


def trend_groups(trends: Trends, taxonomy: str = DEFAULT_TAXONOMY) -> list[TrendGroup]:
    """Categories are kept for the default taxonomy alone, so a report in another leaves them out."""
    nights = trends.nights

    def series(names: Mapping[str, str], counts_of: Callable[[TrendNight], Mapping[str, int]]) -> list[Series]:
        counts = [(one, sum(one.values())) for one in map(counts_of, nights)]
        return [
            Series(str(key), name, [(one.get(key, 0), of) if of else None for one, of in counts])
            for key, name in names.items()
            if any(one.get(key) for one, _ in counts)
        ]

    def with_total(night: TrendNight) -> Part:
        inside = sum(count for key, count in night.categories.items() if is_positive(key, NON_AGRIFOOD))
        return (inside, sum(night.categories.values())) if night.categories else None

    categories = series(trends.categories, lambda night: night.categories) if taxonomy == DEFAULT_TAXONOMY else []
    total = [Series(AGRIFOOD, f"All {AGRIFOOD}", list(map(with_total, nights)))] if categories else []
    adoption = [
        Series(key, standard.name, [(one.count, one.of) if (one := it.adoption.get(key)) else None for it in nights])
        for key, standard in STANDARDS.items()
        if any(key in night.adoption for night in nights)
    ]
    statuses = {status.value: name for status, name in STATUS_NAMES.items()}
    groups = (
        TrendGroup("statuses", "Statuses", "names", series(statuses, lambda night: night.statuses)),
        TrendGroup("uses", "Uses", "names", series(USES, lambda night: night.uses)),
        TrendGroup("industries", "Industries", "active names", series(trends.industries, lambda it: it.industries)),
        TrendGroup("categories", "Categories", "active names", total + categories),
        TrendGroup("adoption", "Adoption", "each standard's own denominator", adoption),
    )
    return [group for group in groups if group.series]


def night_notes(night: TrendNight) -> Iterator[str]:
    """What keeps a night from being compared with the others as it stands."""
    if night.troubles:
        yield f"troubled ({', '.join(night.troubles)})"
    if night.new_model:
        yield "new model or dictionaries"
    if night.ending == "abandoned":
        yield "abandoned"
    if night.part:
        yield "part of the list"
    if night.basis == ESTIMATED:
        yield "estimated"
    if night.basis == HISTORY:
        yield "from the history" + ", not representative" * bool(night.not_reached)


def trend_section(report: Report) -> Iterator[Section]:
    """Nothing until two nights have ended."""
    if len(nights := report.trends.nights) < 2:
        return
    shown = _spread(len(nights))
    heads = [f"Night {nights[at].night}" for at in shown]
    about = [
        ["Began", *(nights[at].started_at[:10] for at in shown)],
        ["Names listed", *(number(nights[at].listed) for at in shown)],
        ["Not yet reached", *(number(nights[at].not_reached) for at in shown)],
    ]
    tables = [Table(["Nights", *heads], about, note=_notes(nights))]
    for group in trend_groups(report.trends, report.taxonomy.id):
        cell = _share if group.id == "adoption" else _count
        rows = [[series.name, *(cell(series.parts[at]) for at in shown)] for series in group.series]
        tables.append(Table([group.title, *heads], rows))
    lead = "Names as they stood when each night ended, uncorrected."
    lead += f" The tables show {len(shown)} of {len(nights):,} nights; the JSON and the CSV have all." * (
        len(shown) < len(nights)
    )
    lead += " Categories and industries are left out, since they could give small groups away." * bool(report.min_group)
    yield Section("trends", "Trends", lead, tables)


def _spread(nights: int) -> list[int]:
    """The places of the last two nights, and of others at even steps from the first."""
    steps = NIGHTS_A_TABLE - 2
    return sorted({round(step * (nights - 2) / steps) for step in range(steps + 1)} | {nights - 1})


def _count(part: Part) -> str:
    return number(part[0]) if part else NOTHING


def _share(part: Part) -> str:
    return percent(share(*part)) if part else NOTHING


def _notes(nights: Sequence[TrendNight]) -> str:
    """Each note, with the runs of nights that it is about."""
    runs: dict[str, list[list[int]]] = {}
    for night in nights:
        for note in night_notes(night):
            if (so_far := runs.setdefault(note, [])) and so_far[-1][1] == night.night - 1:
                so_far[-1][1] = night.night
            else:
                so_far.append([night.night, night.night])
    sentences = []
    for note, found in runs.items():
        spans = [f"{first}–{last}" if first < last else str(first) for first, last in found[-NOTES_SHOWN:]]
        which = "night" if found == [[found[0][0]] * 2] else "nights"
        sentences.append(
            f"{note.capitalize()}: {which} {', '.join(spans)}{' and earlier' * (len(spans) < len(found))}."
        )
    return " ".join(sentences)


def trend_charts(report: Report) -> dict[str, Markup]:
    """By caption. Empty until two nights have ended."""
    if len(nights := report.trends.nights) < 2:
        return {}

    def places(test: Callable[[TrendNight], object]) -> list[int]:
        return [at for at, night in enumerate(nights) if test(night)]

    marks = [
        Band("Troubled night", AMBER, places(lambda night: night.troubles)),
        Band("New model or dictionaries", SERIES[3], places(lambda night: night.new_model), is_start=True),
        Band("Filled in from the history", GREY, places(lambda night: night.basis == HISTORY)),
        Band("Estimated from the names reached", SERIES[2], places(lambda night: night.basis == ESTIMATED)),
    ]
    ends = [f"Night {night.night}, {night.started_at[:10]}" for night in (nights[0], nights[-1])]
    charts = {}
    for group in trend_groups(report.trends, report.taxonomy.id):
        series = [one for one in group.series if one.id != NON_AGRIFOOD][:LINES_A_CHART]
        lines = [Line(one.name, [part and share(*part) for part in one.parts], percent) for one in series]
        if group.id == "statuses":
            lines.insert(0, Line("Names listed", [night.listed for night in nights], lambda count: f"{count:,.0f}"))
        caption = f"{group.title}, as shares of {group.among}. Each line has its own scale"
        charts[caption] = line_chart(f"{group.title} over time", lines, marks, ends, BLUE)
    return charts

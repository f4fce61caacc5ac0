"""The charts of the section on web archives."""

from collections.abc import Mapping
from typing import TypeVar

from markupsafe import Markup

from classify.taxonomy import NON_AGRIFOOD
from registry.reports.figures import ArchivePart
from registry.reports.render.archive import category_names, language_name
from registry.reports.render.charts import BLUE, MAX_BARS, percent_tick, stacked_chart
from registry.reports.render.svg import Bar, bar_chart
from registry.reports.render.tables import number, percent
from registry.reports.shares import is_positive
from registry.store.archive_figures import UNKNOWN

T = TypeVar("T")


def archive_charts(archive: ArchivePart) -> dict[str, Markup]:
    """By caption."""
    if not (years := archive.index["years"] if archive.index else []):
        return {}
    names = category_names(archive)

    def category_name(key: str) -> str:
        return names.get(key, key)

    captures = {
        year["year"]: {group["category"]: group["captures"] for group in year["categories"]}
        or {"All": year["captures"]}
        for year in years
    }
    agrifood = {
        year: {
            key: count
            for key, count in counts.items()
            if key not in ("All", UNKNOWN) and is_positive(key, NON_AGRIFOOD)
        }
        for year, counts in captures.items()
    }
    stacks = {
        "Captures by year and category": (captures, category_name),
        "Captures of agrifood domains alone": (agrifood, category_name),
        "URLs by year and language": ({year["year"]: year["languages"] for year in years}, language_name),
    }
    dominant = [
        _share_bar(f"{year['year']} {found['domain'] or '(not named)'}", found["share"])
        for year in years
        for found in year["dominant"]
    ]
    with_entity = _with_gaps({year["year"]: year["entity_share"] for year in years}, None)
    shares = {
        "Domains that distort a year: their share of its captures": dominant[-MAX_BARS:],
        "URLs that name a place, person or organisation: a floor, since most names go unrecognised": [
            _share_bar(label, share) for label, share in with_entity.items()
        ],
    }
    busiest = max(years, key=lambda year: year["urls_with_entity"])
    entities = [
        Bar(f"{entity['name']} ({entity['kind']})", [(entity["urls"], BLUE)], number(entity["urls"]))
        for entity in busiest["entities"]
    ]
    commonest = f"The entities in most URLs in {busiest['year']}, the year that has most"
    return {
        **{title: stacked_chart(title, _with_gaps(counts, {}), named) for title, (counts, named) in stacks.items()},
        **{title: bar_chart(title, bars, tick=percent_tick) for title, bars in shares.items()},
        commonest: bar_chart(commonest, entities),
    }


def _share_bar(label: str, share: float | None) -> Bar:
    return Bar(label, [(100 * (share or 0), BLUE)], percent(share))


def _with_gaps(by_year: Mapping[int, T], nothing: T) -> dict[str, T]:
    """With one empty row for each run of years that has no capture."""
    rows, expected = {}, min(by_year)
    for year, value in by_year.items():
        if year > expected:
            rows[f"{expected}–{year - 1}" if year - 1 > expected else str(expected)] = nothing
        rows[str(year)], expected = value, year + 1
    return rows

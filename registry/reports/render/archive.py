"""The section on web archives."""

from dataclasses import replace
from typing import Any

import msgspec

from registry.reports.figures import ArchivePart
from registry.reports.render.classes import class_table, is_empty
from registry.reports.render.tables import Section, Table, number, percent
from registry.store.archive_figures import UNKNOWN

NAMED = 3
_LANGUAGES = {"it": "Italian", "en": "English", "de": "German", "fr": "French", "es": "Spanish"}


def language_name(code: str) -> str:
    return _LANGUAGES.get(code, code)


def category_names(archive: ArchivePart) -> dict[str, str]:
    return {row.id: row.name for row in archive.categories.rows} | {UNKNOWN: "Unknown"}


def archive_section(archive: ArchivePart) -> Section:
    statuses = ", ".join(f"{count:,} {status}" for status, count in archive.statuses.items())
    lead = f"Names known only from archives: {archive.records:,}" + (f" ({statuses})." if statuses else ".")
    tables = []
    if (categories := archive.categories).of:
        found = msgspec.structs.replace(categories, rows=[row for row in categories.rows if not is_empty(row)])
        tables.append(replace(class_table(found, "Category"), title="Archived sites whose pages were read"))
    if index := archive.index:
        origin = index["category_from"]
        lead += (
            f" The archives hold {index['captures']:,} captures of {index['urls']:,} URLs on {index['domains']:,} "
            f"domains. A domain's category is its latest, applied to every year: {origin['pages']:,} were read from "
            f"pages, {origin['urls']:,} are guesses from URLs, and {origin['none']:,} are unknown. "
            "Guesses from URLs undercount agrifood."
        )
        if unfinished := index.get("unfinished_domains"):
            lead += f" Reading was cut short for {unfinished:,} domains: run `archive` again."
        tables += _index_tables(index["years"], category_names(archive))
    return Section("archive", "Web archives", lead, tables)


def _index_tables(years: list[dict[str, Any]], names: dict[str, str]) -> list[Table]:
    by_year = [(str(year["year"]), year) for year in years]
    by_category = [
        (f"{year['year']} {names.get(group['category'], group['category'])}", group)
        for year in years
        for group in sorted(year["categories"], key=lambda group: -group["captures"])
    ]
    heads = ["Domains", "Captures", "URLs", "With an entity", "Languages", "Commonest entities"]
    dominant = [
        [name, found["domain"] or "(not named)", number(found["captures"]), percent(found["share"])]
        for name, group in by_year + by_category
        for found in group["dominant"]
        if group["domains"] > 1
    ]
    words = frozenset({0, 5, 6})
    tables = [
        Table(["Year", *heads], [_line(*pair) for pair in by_year], "By year", "Shares are of the row's URLs.", words),
        Table(
            ["Year and category", *heads], [_line(*pair) for pair in by_category], "By year and category", words=words
        ),
        Table(
            ["Year, or year and category", "Domain", "Captures", "Of the row's"],
            dominant,
            "Domains that distort a year or a category",
            words=frozenset({0, 1}),
        ),
    ]
    return [table for table in tables if table.rows]


def _line(name: str, group: dict[str, Any]) -> list[str]:
    languages = list(group["languages"].items())[:NAMED]
    return [
        name,
        *(number(group[key]) for key in ("domains", "captures", "urls")),
        percent(group["entity_share"]),
        ", ".join(f"{language} {urls / group['urls']:.0%}" for language, urls in languages),
        ", ".join(entity["name"] for entity in group["entities"][:NAMED]),
    ]

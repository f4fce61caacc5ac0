"""The section on web archives."""

from typing import Any

from registry.reports.render.classes import class_table, is_empty
from registry.reports.render.tables import Section, Table, number, percent

NAMED = 3


def archive_section(archive: dict[str, Any]) -> Section:
    statuses = ", ".join(f"{count:,} {status}" for status, count in archive["statuses"].items())
    lead = f"Names known only from archives: {archive['records']:,}" + (f" ({statuses})." if statuses else ".")
    tables = []
    if (categories := archive["categories"])["of"]:
        found = categories | {"rows": [row for row in categories["rows"] if not is_empty(row)]}
        tables.append(class_table(found, "Category of archived site"))
    if index := archive["index"]:
        origin = index["category_from"]
        lead += (
            f" The archives hold {index['captures']:,} captures of {index['urls']:,} URLs on {index['domains']:,} "
            f"domains. A domain's category is its latest, applied to every year: {origin['pages']:,} were read from "
            f"pages, {origin['urls']:,} are guesses from URLs, and {origin['none']:,} are unknown."
        )
        if unfinished := index.get("unfinished_domains"):
            lead += f" Reading was cut short for {unfinished:,} domains: run `archive` again."
        tables += _index_tables(index["years"], {row["id"]: row["name"] for row in categories["rows"]})
    return Section("archive", "Web archives", lead, tables)


def _index_tables(years: list[dict[str, Any]], names: dict[str, str]) -> list[Table]:
    by_year = [(str(year["year"]), year) for year in years]
    by_category = [
        (f"{year['year']} {names.get(group['category'], group['category'])}", group)
        for year in years
        for group in year["categories"]
    ]
    heads = ["Domains", "Captures", "URLs", "With an entity", "Languages", "Commonest entities"]
    dominant = [
        [name, found["domain"] or "(not named)", number(found["captures"]), percent(found["share"])]
        for name, group in by_year
        for found in group["dominant"]
    ]
    words = frozenset({0, 5, 6})
    tables = [
        Table(["Year", *heads], [_line(*pair) for pair in by_year], "By year", "Shares are of the row's URLs.", words),
        Table(
            ["Year and category", *heads], [_line(*pair) for pair in by_category], "By year and category", words=words
        ),
        Table(
            ["Year", "Domain", "Captures", "Of the year"],
            dominant,
            "Domains that distort a year",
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

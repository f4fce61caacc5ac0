"""An analysis against the hierarchy, templates and fields that a site's owner published."""

from itertools import combinations
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from benchmarks.structure_sites import Sample, without_index
from crawler.core.urls import split_url

Pairs = set[tuple[str, str]]
Scores = dict[str, float | None]


def path_of(url: str, sample: Sample) -> str | None:
    _, path, query = split_url(url)
    path = without_index(unquote(path))
    names = (f"{path}?{query}", path, f"{path}/", f"{path}.html")
    return next((name for name in names if name in sample["pages"]), None)


def found_edges(sample: Sample, analysis: dict[str, Any]) -> Pairs:
    edges = ((path_of(parent, sample), path_of(child, sample)) for parent, child in analysis["edges"])
    return {(parent, child) for parent, child in edges if parent and child and parent != child}


def score_edges(sample: Sample, found: Pairs) -> Scores:
    """A site-map page is taken as complete. Elsewhere a page with no known parent is not judged."""
    truth = {(parent, child) for parent, child in sample["edges"]}
    judged = sample["pages"] if sample["truth_from"] == "sitemap page" else {child for _, child in truth}
    return {
        "edges": _f1(truth, {edge for edge in found if edge[1] in judged}),
        "top levels": _f1(top_levels(truth), {edge for edge in top_levels(found) if edge[1] in judged}),
    }


def score(sample: Sample, analysis: dict[str, Any]) -> Scores:
    return {
        **score_edges(sample, found_edges(sample, analysis)),
        "templates": _score_templates(sample, analysis),
        "fields": _score_fields(sample, analysis),
    }


def print_table(title: str, rows: dict[str, Scores]) -> Scores:
    """Print each site's scores and their means, and return the means."""
    columns = {key: [v for row in rows.values() if (v := row[key]) is not None] for key in next(iter(rows.values()))}
    means = {key: fmean(values) if values else None for key, values in columns.items()}
    print(f"| {title} | {' | '.join(columns)} |")
    for site, row in {**rows, "mean": means}.items():
        print(f"| {site} | {' | '.join('' if value is None else f'{value:.3f}' for value in row.values())} |")
    return means


def _score_templates(sample: Sample, analysis: dict[str, Any]) -> float | None:
    if not (names := sample.get("templates")):
        return None
    truth = {(a, b) for a, b in combinations(sorted(names), 2) if names[a] == names[b]}
    groups = (names.keys() & {path_of(url, sample) for url in row["pages"]} for row in analysis["templates"])
    return _f1(truth, {pair for group in groups for pair in combinations(sorted(group), 2)})


def _score_fields(sample: Sample, analysis: dict[str, Any]) -> float | None:
    found = {path_of(url, sample): fields for url, fields in analysis["fields"].items()}
    right = [
        (found.get(path, {}).get(name) or "").casefold().split() == value.casefold().split()
        for path, fields in sample.get("fields", {}).items()
        for name, value in fields.items()
        if value
    ]
    return sum(right) / len(right) if right else None


def top_levels(edges: Pairs) -> Pairs:
    parents = {"/"} | {child for parent, child in edges if parent == "/"}
    return {edge for edge in edges if edge[0] in parents}


def _f1(truth: Pairs, found: Pairs) -> float:
    return 2 * len(truth & found) / (len(truth) + len(found)) if truth or found else 1.0

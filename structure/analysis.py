"""One site in depth: all that `tld-census structure` reports."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from crawler.core.site import Page, Site, Zone
from structure.duplicates import find_duplicates, mere_aliases
from structure.fields.extract import extract_fields
from structure.graph import HOME, SiteGraph
from structure.linktypes import LinkType, LinkTyper, Relation
from structure.outline import outline
from structure.patterns import PatternTree
from structure.rewriting import describe_rules, learn_rules
from structure.sitemap.combined import combined_sitemap
from structure.sitemap.layout import SiteLayout
from structure.sitemap.tree import Parents, children_of, level_sizes, nested, top_down
from structure.sitemap.walks import WalkSettings, walked_sitemap
from structure.templates import find_templates
from structure.urls import commonest_patterns

MAX_TITLE = 200
NO_PAGE = ("directory-listing", "error-page", "blank")  # Values of Page.not_a_site.


def analyse(
    site: Site,
    *,
    walks: WalkSettings | None = None,
    asked: Iterable[str] = (),
    skipped: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """With `walks`, the sitemap is the paper's. `asked` and `skipped`, with its reasons, are the sampler's."""
    graph, read, same_as = whole_graph(site, asked, skipped := skipped or {})
    pages = [node.page for node in graph.read if node.page]
    templates = find_templates(pages)
    parents, grounds = _sitemap(graph, templates, walks) if pages else ({}, {})
    children, levels = children_of(parents), level_sizes(parents)
    patterns = PatternTree([node.url for node in graph.nodes])
    template_of = {number: index for index, template in enumerate(templates, 1) for number in template}
    typer = LinkTyper(graph, parents)
    types = [typer.types([number]) for number in range(len(pages))]
    relations = [typer.relations(number) for number in range(len(pages))]
    return {
        "url": graph.nodes[HOME].url if pages else None,
        "method": "combined" if walks is None else "contiguous" if walks.contiguous else "normal",
        "coverage": {
            "pages_read": len(pages),
            "duplicates_read": len(read) - len(pages),
            "bytes_read": sum([page.size for page in read]),
            "pages_seen": len(graph.nodes),
            "pages_failed": len(graph.broken),
            "more_seen": graph.unread_left_out,
            "complete": 0 < len(pages) == len(graph.nodes) and not (graph.unread_left_out or graph.broken or skipped),
        },
        "skipped": dict(Counter(map(str, skipped.values()))),
        "depth": len(levels),
        "breadth": max(levels, default=0),
        "sitemap": nested(graph, parents, MAX_TITLE, lambda number: grounds.get(number, {})) if pages else None,
        "edges": [[graph.nodes[parents[child]].url, graph.nodes[child].url] for child in top_down(children)[1:]],
        "templates": [
            {
                "id": index,
                "pages": [pages[number].url for number in template],
                "url_patterns": [p for p, _ in Counter(patterns.match(pages[n].url) for n in template).most_common()],
            }
            for index, template in enumerate(templates, 1)
        ],
        "template_links": _template_links(graph, template_of, patterns),
        "url_patterns": commonest_patterns(patterns),
        "duplicates": same_as,
        "rewrite_rules": describe_rules(learn_rules([page.url for page in read], same_as), same_as),
        "fields": {page.url: fields for page, fields in zip(pages, extract_fields(graph, templates), strict=True)},
        "link_types": {kind.value: sum([counts[kind] for counts in types]) for kind in LinkType},
        "link_relations": {kind.value: sum([counts[kind] for counts in relations]) for kind in Relation},
        "pages": {
            page.url: {
                "template": template_of[number],
                "outline": outline(page),
                "link_types": {kind.value: count for kind, count in types[number].items() if count},
                "link_relations": {kind.value: count for kind, count in relations[number].items()},
            }
            for number, page in enumerate(pages)
        },
    }


def whole_graph(
    site: Site, asked: Iterable[str], skipped: Iterable[str]
) -> tuple[SiteGraph, list[Page], dict[str, str]]:
    """The graph of a visit in depth, the pages read, and the original of each duplicate among them."""
    read = _real_pages(site)
    same_as = find_duplicates(read)
    aliases = mere_aliases(read, same_as)
    return SiteGraph(replace(site, pages=tuple(read)), same_as=aliases, asked=asked, skipped=skipped), read, same_as


def _real_pages(site: Site) -> list[Page]:
    """Without what a server answers for a folder that has no page, and that only we asked for."""
    linked = {link.url for page in site.pages if page.not_a_site is None for link in page.links}
    return [
        page
        for index, page in enumerate(site.pages)
        if index == 0 or not (page.outside or (page.not_a_site in NO_PAGE and page.url not in linked))
    ]


def _sitemap(
    graph: SiteGraph, templates: list[list[int]], walks: WalkSettings | None
) -> tuple[Parents, dict[int, dict[str, Any]]]:
    """The tree, and the grounds for each page's place in it."""
    if walks:
        parents, supports = walked_sitemap(graph, walks)
        return parents, {number: {"support": round(support, 6)} for number, support in supports.items()}
    found = combined_sitemap(SiteLayout(graph), templates)
    return found.parents, {
        child: {
            "confidence": round(found.confidence[child], 3),
            "score": round(found.scores[child].get(parent, 0.0), 2),
            "evidence": found.evidence.kinds(parent, child),
        }
        for child, parent in found.parents.items()
    }


def _template_links(graph: SiteGraph, template_of: dict[int, int], patterns: PatternTree) -> list[dict[str, Any]]:
    """One edge for each pattern by which a template links to another."""
    counts: Counter[tuple[int, int, str]] = Counter()
    in_content: Counter[tuple[int, int, str]] = Counter()
    for number, node in enumerate(graph.read):
        for link, target in zip(node.links, node.targets, strict=True):
            if target in template_of and target != number:
                edge = (template_of[number], template_of[target], patterns.match(graph.nodes[target].url))
                counts[edge] += 1
                in_content[edge] += link.zone in (Zone.MAIN, Zone.ASIDE)
    return [
        {"from": edge[0], "to": edge[1], "pattern": edge[2], "links": count, "in_menus": count - in_content[edge]}
        for edge, count in counts.most_common()
    ]

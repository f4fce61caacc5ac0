"""A page's title: the heading that varies from page to page, where its template puts it."""

from collections import Counter
from typing import NamedTuple

from crawler.core.site import Page, Zone
from structure.graph import SiteGraph
from structure.titles import title_parts

_ZONES = (Zone.MAIN, Zone.HEADER, Zone.BREADCRUMB, Zone.ASIDE)


class Headline(NamedTuple):
    text: str
    block: int = -1


def find_headlines(graph: SiteGraph, pages: list[Page], templates: list[list[int]]) -> list[Headline]:
    counts = Counter([text for page in pages for text in {block.text for block in page.blocks if block.heading}])
    common = {text for text, count in counts.items() if count > max(1, len(pages) / 2)}
    titles = [node.title for node in graph.read]
    found = [_evident(page, title, common) for page, title in zip(pages, titles, strict=True)]
    for template in templates:
        places = Counter([_path(pages[n], headline.block) for n in template if (headline := found[n])])
        for number in template:
            page = pages[number]
            if not found[number]:
                found[number] = _at_usual_place(page, places) or _only_varying(page, counts)
    return [
        _declared(page, headline) or Headline(title or page.title)
        for page, title, headline in zip(pages, titles, found, strict=True)
    ]


def _path(page: Page, block: int) -> str:
    return page.paths[page.blocks[block].path] if page.paths else ""


def _evident(page: Page, own_title: str, common: set[str]) -> Headline | None:
    """The heading that the title repeats, or else the page's own h1."""
    names = {own_title, page.meta.get("og:title", ""), page.meta.get("ld:headline", ""), *title_parts(own_title)[:1]}
    names = {name.casefold() for name in names}
    ranked = []
    for index, block in enumerate(page.blocks):
        if block.heading and block.zone in _ZONES:
            text = block.text.casefold()
            is_own_h1 = block.heading == 1 and block.text not in common
            if (
                text in names
                or is_own_h1
                or (block.text not in common and len(text) > 8 and text in own_title.casefold())
            ):
                ranked.append((not is_own_h1, text not in names, block.zone is not Zone.MAIN, block.heading, index))
    return Headline(page.blocks[min(ranked)[-1]].text, min(ranked)[-1]) if ranked else None


def _at_usual_place(page: Page, places: Counter[str]) -> Headline | None:
    for path, _ in places.most_common(1):
        for index, block in enumerate(page.blocks):
            if block.heading and _path(page, index) == path:
                return Headline(block.text, index)
    return None


def _only_varying(page: Page, counts: Counter[str]) -> Headline | None:
    """The first heading, where the title does not tell the page from the others."""
    for index, block in enumerate(page.blocks):
        if block.heading and block.zone is Zone.MAIN and counts[block.text] <= 3:
            return Headline(block.text, index) if block.heading <= 2 else None
    return None


def _declared(page: Page, shown: Headline | None) -> Headline | None:
    declared = page.meta.get("ld:headline")
    return shown if shown or not declared else Headline(declared)

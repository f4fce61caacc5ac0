"""Title, author and date, from what each page declares, what it shows, and what its template and listings show."""

from collections import Counter

from crawler.site import Page
from structure.fields.bylines import CARD_BLOCKS, MAX_BYLINE, Byline, find_bylines, owners
from structure.fields.dates import find_date, writes_month_first
from structure.fields.headline import find_headlines
from structure.graph import SiteGraph

Fields = dict[str, str | None]

_DATE_NAMES = ("ld:datepublished", "article:published_time", "dc.date.issued", "dcterms.created", "dc.date", "date")
_ARTICLE_AUTHOR_NAMES = ("ld:author", "article:author")
_PAGE_AUTHOR_NAMES = ("author", "dc.creator", "dcterms.creator")  # Often the same on every page: the site's maker.


def extract_fields(graph: SiteGraph, templates: list[list[int]]) -> list[Fields]:
    """One entry for each page read."""
    pages = [node.page for node in graph.read if node.page]
    headlines = find_headlines(graph, pages, templates)
    month_first = writes_month_first(b.text for page in pages for b in page.blocks if len(b.text) <= MAX_BYLINE)
    own: list[list[Byline]] = [[] for _ in pages]
    listed: list[list[Byline]] = [[] for _ in pages]
    for number, page in enumerate(pages):
        bylines = find_bylines(page, month_first)
        for byline, owner in zip(bylines, owners(number, graph.read[number], bylines, headlines), strict=True):
            if owner < len(pages):
                (own if owner == number else listed)[owner].append(byline)
    for template in templates:
        _keep_credible(template, own, [headline.block for headline in headlines])

    fields: list[Fields] = []
    for page, headline, shown, elsewhere in zip(pages, headlines, own, listed, strict=True):
        author = (
            _declared_author(page, _ARTICLE_AUTHOR_NAMES)
            or _first(shown, "author")
            or _commonest(elsewhere, "author")
            or _declared_author(page, _PAGE_AUTHOR_NAMES)
        )
        date = (
            _date_in([page.meta.get(name, "") for name in _DATE_NAMES])
            or _first(shown, "date")
            or _date_in([page.url])
            or _commonest(elsewhere, "date")
            or _first(shown, "updated")
        )
        fields.append({"title": headline.text or None, "author": author, "date": date})
    return fields


def _keep_credible(template: list[int], own: list[list[Byline]], title_blocks: list[int]) -> None:
    """A byline is marked as one, or stands by the title, or where its template has one. Today's date never varies."""
    values: dict[tuple[str, str], Counter[str]] = {}
    for number in template:
        for place, value in {(b.kind, b.path): b.value for b in reversed(own[number])}.items():
            values.setdefault(place, Counter())[value] += 1
    for number in template:
        ranked = []
        for byline in own[number]:
            seen = values[byline.kind, byline.path]
            is_near = title_blocks[number] >= 0 and abs(byline.block - title_blocks[number]) <= CARD_BLOCKS / 2
            is_usual = seen.total() >= max(3, 0.7 * len(template))
            is_fixed = byline.kind != "author" and is_usual and len(seen) == 1
            if (byline.marked and (is_near or not is_fixed)) or ((is_near or is_usual) and not is_fixed):
                ranked.append((is_fixed, not byline.marked, not is_near, len(ranked), byline))
        own[number] = [row[-1] for row in sorted(ranked)]


def _first(bylines: list[Byline], kind: str) -> str | None:
    return next((byline.value for byline in bylines if byline.kind == kind), None)


def _commonest(bylines: list[Byline], kind: str) -> str | None:
    counts = Counter([byline.value for byline in bylines if byline.kind == kind])
    return counts.most_common(1)[0][0] if counts else None


def _declared_author(page: Page, names: tuple[str, ...]) -> str | None:
    return next((value for name in names if (value := page.meta.get(name)) and "://" not in value), None)


def _date_in(texts: list[str]) -> str | None:
    return next((found[0] for text in texts if (found := find_date(text))), None)

"""Title, author and date, from what each page declares, what it shows, and what its template and listings show."""

from collections import Counter

from crawler.core.site import Page
from structure.fields.authors import is_author_label
from structure.fields.bylines import MAX_BYLINE, Byline, Grounds, find_bylines
from structure.fields.dates import find_dates, writes_month_first
from structure.fields.headline import find_headlines
from structure.fields.owners import CARD_BLOCKS, owners
from structure.graph import SiteGraph

Fields = dict[str, str | None]

_DATE_NAMES = (
    "ld:datepublished",
    "article:published_time",
    "og:article:published_time",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.created",
    "dc.date.created",
    "citation_publication_date",
    "pubdate",
    "publish_date",
    "dcterms.date",
    "dc.date",
    "date",
)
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
            if owner < len(pages) and byline.value != headlines[owner].text:
                (own if owner == number else listed)[owner].append(byline)
    counts = Counter([value for bylines in own for value in {byline.value for byline in bylines}])
    everywhere = {value for value, count in counts.items() if count >= 0.8 * len(pages)}
    title_blocks = [headline.block for headline in headlines]
    for template in templates:
        _keep_credible(template, own, title_blocks, everywhere)

    fields: list[Fields] = []
    for page, headline, shown, elsewhere in zip(pages, headlines, own, listed, strict=True):
        signed = [byline for byline in shown if byline.grounds < Grounds.BESIDE_DATE]
        author = (
            _declared_author(page, _ARTICLE_AUTHOR_NAMES)
            or _first(signed, "author")
            or _card_author(page)
            or _commonest([byline for byline in elsewhere if byline.grounds < Grounds.BESIDE_DATE], "author")
            or _first(shown, "author")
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


def _keep_credible(template: list[int], own: list[list[Byline]], title_blocks: list[int], everywhere: set[str]) -> None:
    """A byline is marked as one, or stands by the title or at its template's place. Today's date is everywhere."""
    values: dict[tuple[str, str], Counter[str]] = {}
    for number in template:
        for place, value in {(b.kind, b.path): b.value for b in reversed(own[number])}.items():
            values.setdefault(place, Counter())[value] += 1
    for number in template:
        ranked: list[tuple[bool, Grounds, bool, int, Byline]] = []
        for byline in own[number]:
            seen = values[byline.kind, byline.path]
            is_near = title_blocks[number] >= 0 and abs(byline.block - title_blocks[number]) <= CARD_BLOCKS - 2
            is_usual = seen.total() >= max(3, 0.7 * len(template))
            is_fixed = byline.kind != "author" and is_usual and len(seen) == 1
            if byline.grounds is Grounds.BESIDE_DATE:
                # Authors recur, as the places and subtitles that also stand beside a date seldom do.
                is_credible = is_near and seen.total() >= max(3, 0.5 * len(template), 1.5 * len(seen))
            elif byline.grounds is Grounds.MARKED:
                is_credible = is_near or not is_fixed
            else:
                is_credible = is_near and byline.value not in everywhere if is_fixed else is_near or is_usual
            if is_credible:
                ranked.append((is_fixed, byline.grounds, not is_near, len(ranked), byline))
        own[number] = [row[-1] for row in sorted(ranked)]


def _first(bylines: list[Byline], kind: str) -> str | None:
    return next((byline.value for byline in bylines if byline.kind == kind), None)


def _commonest(bylines: list[Byline], kind: str) -> str | None:
    counts = Counter([byline.value for byline in bylines if byline.kind == kind])
    return counts.most_common(1)[0][0] if counts else None


def _declared_author(page: Page, names: tuple[str, ...]) -> str | None:
    return next((value for name in names if (value := page.meta.get(name)) and "://" not in value), None)


def _card_author(page: Page) -> str | None:
    """From the "Written by" of the card that a page offers to social networks."""
    return page.meta.get("twitter:data1") if is_author_label(page.meta.get("twitter:label1", "")) else None


def _date_in(texts: list[str]) -> str | None:
    return next((found[0].iso for text in texts if (found := find_dates(text))), None)

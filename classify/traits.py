"""What a site is, apart from what it says: a publication, a shop, premises with opening hours, a private site."""

import re
from dataclasses import dataclass
from typing import get_args

from classify.taxonomy import Trait
from crawler.core.site import Page, Site, Zone

TRAITS: tuple[Trait, ...] = get_args(Trait)
# Plain `Article` is left out, since SEO plug-ins declare it on every page.
_ARTICLE_TYPES = frozenset({"NewsArticle", "BlogPosting", "Review", "NewsMediaOrganization"})
_HOURS_TYPE = "OpeningHoursSpecification"
_TIME_RANGE = re.compile(r"\d[:.hu][0-5]\d ?[hu]?\D{1,8}[012]?\d[:.hu][0-5]\d(?!\d)")
_SHORT_BLOCK = 120  # Characters. Opening hours stand in short blocks near the end of a page.
_LAST_BLOCKS = 60
_MANY_DATES = 4


@dataclass(frozen=True)
class SiteTraits:
    values: tuple[float, ...]  # For each of TRAITS, from -1 (signs against) to 1 (signs for).
    types: frozenset[str]  # The schema.org types that it declares.


def traits_of(site: Site) -> SiteTraits:
    pages = [page for page in site.pages if not page.outside]
    types = frozenset(name for page in pages for name in page.types)
    content = [page for page in pages if not page.boilerplate]
    shows_hours = (page for number, page in enumerate(pages) if page.boilerplate or not number)
    values: dict[Trait, float] = {
        "articles": sum(map(_article_signs, content)) / max(len(content), 1),
        "cart": site.facts.shop,
        "hours": _HOURS_TYPE in types or any(map(_has_hours, shows_hours)),
        "private": -float(bool(site.facts.vat_number) or site.facts.shop),
    }
    return SiteTraits(tuple(float(values[name]) for name in TRAITS), types)


def _article_signs(page: Page) -> float:
    """The share of three signs that a page shows: an article's type, a byline, and dates. A recipe needs no other."""
    if "Recipe" in page.types:
        return 1.0
    marks = [mark.kind for mark in page.marks if mark.zone is Zone.MAIN]
    is_dated = marks.count("date") >= _MANY_DATES or ("date" in marks and "article:published_time" in page.meta)
    return (bool(_ARTICLE_TYPES.intersection(page.types)) + ("author" in marks) + is_dated) / 3


def _has_hours(page: Page) -> bool:
    short = (block.text for block in page.blocks[-_LAST_BLOCKS:] if len(block.text) < _SHORT_BLOCK)
    return bool(_TIME_RANGE.search("\n".join(short)))

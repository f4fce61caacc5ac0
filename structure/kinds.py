"""The kind of a site, as its structure shows it."""

import re

from crawler.core.site import SiteKind
from structure import roles
from structure.graph import HOME, MENU_ZONES
from structure.sitemap.folders import is_of_products
from structure.sitemap.layout import SiteLayout

MIN_PRODUCTS = 5  # Pages of products or of their categories, in a catalogue.
MIN_POSTS = 4
MIN_POST_SHARE = 0.35  # Of the pages that a blog's home page links to.
MIN_PORTAL_LINKS = 60  # Pages of its own that a portal's home page links to.
MIN_PORTAL_PAGES = 200  # Or pages that the visit learnt of.

# A date among the folders, or a last part of five words or more.
_POST_URL = re.compile(r"/(?:19|20)\d\d/[01]?\d/.|(?:-[^-/]+){4}/?$")


def site_kind(layout: SiteLayout, *, sells: bool) -> SiteKind | None:
    """None where scripts draw the home page and no other page is known. `sells` is the visit's finding of a shop."""
    graph, home = layout.graph, layout.graph.nodes[HOME]
    assert home.page
    if sells or _count_products(layout) >= MIN_PRODUCTS:
        return SiteKind.SHOP
    homes = layout.language_home
    if all(role == roles.UTILITY or homes[number] == number for number, role in enumerate(layout.roles)):
        return None if home.page.is_shell else SiteKind.ONE_PAGE
    # The graph holds only so many pages, so the home page's links are counted here. Each is True for a post.
    linked: dict[int | str, bool] = {}
    for link, target in zip(home.links, home.targets, strict=True):
        if target > 0:
            if target not in linked:
                node = graph.nodes[target]
                is_post = layout.roles[target] == roles.POST
                linked[target] = is_post or (not node.menu_label and _looks_like_post(node.key.path))
        elif link.url in graph.past_limit:
            linked[link.url] = link.zone not in MENU_ZONES and _looks_like_post(link.url)
    posts = sum(linked.values())
    if posts >= MIN_POSTS and (posts >= MIN_POST_SHARE * len(linked) or roles.role_by_class(home.page) == roles.BLOG):
        return SiteKind.BLOG
    is_large = len(linked) >= MIN_PORTAL_LINKS or len(graph.nodes) + len(graph.past_limit) >= MIN_PORTAL_PAGES
    return SiteKind.PORTAL if is_large else SiteKind.BROCHURE


def _looks_like_post(url: str) -> bool:
    return bool(_POST_URL.search(url[-200:]))


def _count_products(layout: SiteLayout) -> int:
    return sum(
        role == roles.PRODUCT or (role == roles.CATEGORY and is_of_products(layout, number))
        for number, role in enumerate(layout.roles)
    )

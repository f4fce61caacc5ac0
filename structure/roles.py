"""What each page is for, as its URL, its body classes and its schema.org types show."""

import re
from functools import cache

from crawler.core.site import Page
from structure.addresses import is_cross_listing, stem
from structure.graph import Node, SiteGraph
from structure.words import words

OTHER = "other"
PAGE = "page"  # A CMS's ordinary page.
PRODUCT = "product"
POST = "post"
CATEGORY = "category"  # Of products or posts.
SHOP = "shop"  # The page that lists all products.
BLOG = "blog"  # The page that lists all posts.
INDEX = "index"  # A tag, an author, a month or a search. It lists pages that belong elsewhere.
UTILITY = "utility"  # Contact, legal, cart and account pages.
ROLES = (OTHER, PAGE, PRODUCT, POST, CATEGORY, SHOP, BLOG, INDEX, UTILITY)

DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){0,2}$")
_DATED_POST = re.compile(r"/(?:19|20)\d\d/[01]?\d/")
_POST_TYPES = frozenset(["BlogPosting", "NewsArticle"])
_WORD = re.compile(r"[a-z]+")


def find_roles(graph: SiteGraph) -> list[str]:
    """One of ROLES for each page. The home page is OTHER."""
    return [OTHER, *[_role(node) for node in graph.nodes[1:]]]


def _role(node: Node) -> str:
    by_url = _role_by_url(node)
    page = node.page
    if page is None:
        return by_url
    named = role_by_class(page)
    if named not in (OTHER, PAGE):
        return named
    if by_url != OTHER and not (named == PAGE and by_url in (PRODUCT, POST)):
        return by_url
    if named == PAGE:
        return PAGE
    if page.meta.get("og:type", "") in ("product", "og:product"):
        return PRODUCT
    return OTHER if _POST_TYPES.isdisjoint(page.types) else POST


def role_by_class(page: Page) -> str:
    by_class, classes = _by_class(), page.meta.get("body:class", "").split()
    return min([by_class[name] for name in classes if name in by_class], default=(0, OTHER))[1]


def _role_by_url(node: Node) -> str:
    lists, path = words(), node.key.path.lower()
    *folders, name = stem(path).split("/")
    if is_cross_listing(node.key) or (name[-1:].isdecimal() and DATE_FOLDER.search(path)):
        return INDEX
    if not node.key.query:
        if name in lists.shops:
            return SHOP
        if name in lists.blogs:
            return BLOG
    if len(folders) > 1:
        if not lists.categories.isdisjoint(_WORD.findall("/".join(folders))):
            return CATEGORY
        if not lists.products.isdisjoint(folders):
            return PRODUCT
        if folders[-1] in lists.blogs or _DATED_POST.search(path):
            return POST
    found = _WORD.findall(name)
    return UTILITY if len(found) <= 5 and not lists.utility.isdisjoint(found) else OTHER


@cache
def _by_class() -> dict[str, tuple[int, str]]:
    """Each body class's role, with its rank: of several roles, the one listed first holds."""
    return {name: (rank, role) for rank, (role, names) in enumerate(words().body_classes.items()) for name in names}

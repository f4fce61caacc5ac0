"""What the path and query of a URL say about the kind of page."""

import re

from crawler.core.urls import UrlKey
from structure.words import words

_NAMES = re.compile(r"[^/.&;=]+")


def is_cross_listing(key: UrlKey) -> bool:
    """A tag, a profile, a search or an index: it shows other pages, and is no section of theirs."""
    names = _NAMES.findall(f"{key.path}&{key.query}".lower())
    return not words().cross_listings.isdisjoint(names if key.query else names[:2] + names[-2:])


def is_category(key: UrlKey) -> bool:
    return not words().categories.isdisjoint(key.path.split("/", 3)[1:-1])


def stem(path: str) -> str:
    """The path without its ending: `/wines.html` is the page of the folder `/wines/`."""
    start, dot, ending = path.rpartition(".")
    return start if dot and len(ending) <= 5 and ending.isalpha() else path

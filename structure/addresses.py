"""What the path and query of a URL say about the kind of page."""

import re

from crawler.core.urls import UrlKey as Address
from crawler.core.urls import is_file, split_url
from crawler.core.urls import url_key as address_of
from structure.words import words

__all__ = ["Address", "address_of", "is_category", "is_cross_listing", "is_file", "split_url", "stem"]

_NAMES = re.compile(r"[^/.&;=]+")


def is_cross_listing(address: Address) -> bool:
    """A tag, a profile, a search or an index: it shows other pages, and is no section of theirs."""
    names = _NAMES.findall(f"{address.path}&{address.query}".lower())
    return not words().cross_listings.isdisjoint(names if address.query else names[:2] + names[-2:])


def is_category(address: Address) -> bool:
    return not words().categories.isdisjoint(address.path.split("/", 3)[1:-1])


def stem(path: str) -> str:
    """The path without its ending: `/wines.html` is the page of the folder `/wines/`."""
    start, dot, ending = path.rpartition(".")
    return start if dot and len(ending) <= 5 and ending.isalpha() else path

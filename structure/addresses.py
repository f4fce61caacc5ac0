"""What the path and query of a URL say about the kind of page."""

import re

from crawler.core.urls import UrlKey
from structure.words import words

_NAMES = re.compile(r"[^/.&;=]+")


def is_cross_listing(key: UrlKey) -> bool:
    """A tag, a profile, a search or an index: it shows other pages, and is no section of theirs."""
    names = _NAMES.findall(f"{key.path}&{key.query}".lower())
    return not words().cross_listings.isdisjoint(names if key.query else names[:2] + names[-2:])


def is_machinery(key: UrlKey) -> bool:
    """A feed, a script's endpoint or a link that acts, which is no page of the site."""
    machinery = words().machinery
    if not machinery.isdisjoint(key.path.split("/")):
        return True
    return bool(key.query) and any(f"{pair.partition('=')[0]}=" in machinery for pair in key.query.split("&"))


def stem(path: str) -> str:
    """The path without its ending: `/wines.html` is the page of the folder `/wines/`."""
    start, dot, ending = path.rpartition(".")
    return start if dot and len(ending) <= 5 and ending.isalpha() else path

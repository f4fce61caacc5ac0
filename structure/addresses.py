"""URLs taken apart, and the key under which the spellings of one page meet."""

import re
from typing import NamedTuple

from structure.words import words

MIN_SESSION = 16  # Characters. A shorter `sid` may well number a story.
_NAMES = re.compile(r"[^/.&;=]+")
_INDEX_NAMES = frozenset(
    f"{name}.{end}" for name in ("index", "default") for end in ("html", "htm", "php", "asp", "aspx")
)


class Address(NamedTuple):
    """With no scheme, `www.`, index file, final slash or tracking parameter."""

    host: str
    path: str  # Empty for the root, else with a leading slash.
    query: str  # Sorted.


def split_url(url: str) -> tuple[str, str, str]:
    """Host, path with its leading slash, and query, as written."""
    rest, _, query = url.partition("#")[0].partition("?")
    host, _, path = (rest.partition("://")[2] or rest).partition("/")
    return host, "/" + path, query


def address_of(url: str) -> Address:
    host, path, query = split_url(url)
    if ";" in path:
        path = path.partition(";jsessionid=")[0]
    folder, _, name = path.rpartition("/")
    if not name or name in _INDEX_NAMES:
        path = folder
    if query:
        query = "&".join(sorted([pair for pair in query.split("&") if pair and not _is_tracking(pair)]))
    return Address(host.removeprefix("www."), path, query)


def _is_tracking(pair: str) -> bool:
    name, _, value = pair.lower().partition("=")
    return name in words().tracking or (name in words().sessions and len(value) >= MIN_SESSION and value.isalnum())


def is_file(path: str) -> bool:
    return "." in path[-6:] and path.rpartition(".")[2].lower() in words().files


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

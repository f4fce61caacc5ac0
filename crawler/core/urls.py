"""Resolve URLs as a browser does, take them apart, and tell when two of them are the same page."""

import re
from typing import NamedTuple
from urllib.parse import quote

from ada_url import join_url

MAX_URL_CHARACTERS = 4000
_ASCII = "".join(map(chr, range(128)))
_INDEX_FILES = frozenset(
    f"{name}.{ending}"
    for name in ("index", "default")
    for ending in ["html", "htm", "shtml", "php", "asp", "aspx", "jsp", "cfm"]
)
# Parameters that never choose the content. `ref` is not among them, since shops number their products with it.
_TRACKING = re.compile(
    r"(?:utm_\w*|fbclid|gclid|[gw]braid|msclkid|srsltid|igshid|_ga|_gl|mc_[ce]id|phpsessid|jsessionid|cfid|cftoken)(?:=|$)"
    # A short value of these may number a story.
    r"|(?:s|sid|session|session_?id|oscsid|zenid)=[a-z0-9]{16,}$",
    re.IGNORECASE,
)
_BINARY = (
    r"jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|psd|eps|pdf|docx?|xlsx?|pp[st]x?|od[tsp]|rtf|csv|zip|rar|7z|t?gz|bz2|"
    r"xz|tar|exe|msi|dmg|apk|iso|mp[34g]|mpeg|m4[av]|avi|mov|wm[av]|flv|swf|webm|og[gv]|wav|ics|vcf|kml|kmz|gpx|dwg|"
    r"woff2?|ttf|eot|epub|p7m"
)
_BINARY_ENDING = re.compile(_BINARY, re.IGNORECASE)
_FILE_ENDING = re.compile(rf"{_BINARY}|txt|md|css|m?js|json|xml|rss|atom", re.IGNORECASE)

# A URL that parsing would leave as it is: a plain host, nothing to escape, and no dot segment.
_NORMALISED = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++(?=/)(?:/[\w~@-][\w~%+,=.:@-]*+)*+/?(?:\?[\w~%+,=&.:/@-]*+)?", re.ASCII
)


def resolve(base: str, reference: str | None) -> str | None:
    """An absolute web URL with no fragment and no credentials, or None."""
    if not reference or len(reference) > MAX_URL_CHARACTERS:
        return None
    if _NORMALISED.fullmatch(reference):
        return reference
    try:
        url: str = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_CHARACTERS:
        return None
    scheme, _, authority, rest = url.split("/", 3)
    url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url if all(host_of(url).split(".")) else None


def resolve_location(base: str, location: str) -> str | None:
    """Where a Location header leads. Bytes that are not UTF-8 go back to the server as they came."""
    if not location.isascii():
        raw = location.encode("latin-1", "replace")
        try:
            location = raw.decode()
        except UnicodeDecodeError:
            location = quote(raw, safe=_ASCII)
    return resolve(base, location)


def origin_of(url: str) -> str:
    end = url.find("/", 8)
    return url if end < 0 else url[:end]


def target_of(url: str) -> str:
    """The path and query."""
    start = url.find("/", 8)
    return "/" if start < 0 else url[start:]


def host_of(url: str) -> str:
    authority = url.split("/", 3)[2]
    if authority.startswith("["):
        return authority[1:].partition("]")[0]
    return authority.partition(":")[0].removesuffix(".")


def bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


def port_of(url: str) -> int | None:
    port = url.split("/", 3)[2].rpartition("]")[2].partition(":")[2]
    return int(port) if port else None


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


def same_site(host: str, other: str) -> bool:
    return is_within(host, other) or is_within(other, host)


def split_url(url: str) -> tuple[str, str, str]:
    """Host, path with its leading slash, and query, as written. The URL need not be resolved."""
    rest, _, query = url.partition("#")[0].partition("?")
    host, _, path = (rest.partition("://")[2] or rest).partition("/")
    return host, "/" + path, query


class UrlKey(NamedTuple):
    """A URL without its scheme, `www.`, index file, final slash, session and tracking parameters."""

    host: str
    path: str  # Empty for the root, else with a leading slash.
    query: str  # Sorted.

    def __str__(self) -> str:
        return f"{self.host}{self.path}?{self.query}" if self.query else self.host + self.path


def url_key(url: str) -> UrlKey:
    """The key that the spellings of one page share."""
    host, path, query = split_url(url)
    if ";" in path:
        path = path.partition(";jsessionid=")[0]
    folder, _, name = path.rpartition("/")
    if not name or name.lower() in _INDEX_FILES:
        path = folder
    if query:
        query = "&".join(sorted([pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]))
    return UrlKey(host.removeprefix("www."), path, query)


def is_file(url: str) -> bool:
    """Whether a URL, or a path, names a file that is no web page: `/list.pdf`, or `/get.php?name=list.pdf`."""
    _, path, query = split_url(url)
    if "." in path and _FILE_ENDING.fullmatch(path.partition(";")[0].rpartition(".")[2]):
        return True
    return "." in query and bool(_BINARY_ENDING.fullmatch(query.rpartition(".")[2]))

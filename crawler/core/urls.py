"""URLs as a browser resolves them, and quick ways to take apart one that is already resolved."""

import re
from urllib.parse import quote

from ada_url import join_url

MAX_URL_CHARACTERS = 4000
_ASCII = "".join(map(chr, range(128)))
_INDEX = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?|jsp|shtml|cfm)$", re.IGNORECASE)
# Parameters that track, keep a session or change the view, and do not choose the content.
_NOISE = re.compile(
    r"(?:utm_\w*|fbclid|gclid|msclkid|_ga|mc_[ce]id|phpsessid|jsessionid|sessionid|oscsid|cfid|cftoken|ref|share"
    r"|replytocom|print|tmpl|sort|order|orderby|amp)(?:=|$)",
    re.IGNORECASE,
)


# A URL that parsing would leave as it is: a plain host, nothing to escape, and no dot segment.
_SPELT = re.compile(r"https?://(?!.*xn--)(?:[a-z0-9-]++\.)++[a-z]++(?=/)(?:/[\w~-][\w~%+,=.-]*+)*+/?", re.ASCII)


def resolve(base: str, reference: str | None) -> str | None:
    """An absolute web URL with no fragment and no credentials, or None."""
    if not reference or len(reference) > MAX_URL_CHARACTERS:
        return None
    if _SPELT.fullmatch(reference):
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


def page_key(url: str) -> str:
    """The same for the spellings of a URL that nearly always give one page."""
    place, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    place = _INDEX.sub("", place.partition(";jsessionid=")[0]).rstrip("/")
    kept = sorted(part for part in query.split("&") if part and not _NOISE.match(part)) if query else ()
    return f"{place}?{'&'.join(kept)}" if kept else place

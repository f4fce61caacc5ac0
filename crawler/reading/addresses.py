"""URLs as a browser resolves them, and the hosts in them."""

from ada_url import join_url

MAX_URL_CHARACTERS = 2_000


def absolute(base: str, reference: str | None) -> str | None:
    """The http or https URL that a reference means, with no fragment."""
    if not reference or len(reference) > MAX_URL_CHARACTERS:
        return None
    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def host_of(url: str) -> str:
    """The host of an absolute URL, with no `www.`."""
    authority = url.partition("//")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
    host = authority if authority.endswith("]") else authority.rsplit(":", 1)[0]
    return host.lower().rstrip(".").removeprefix("www.")


def same_site(host: str, other: str) -> bool:
    return host == other or host.endswith(f".{other}") or other.endswith(f".{host}")

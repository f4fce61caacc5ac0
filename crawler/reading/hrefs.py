"""From an href to an absolute URL, by a browser's rules."""

from functools import lru_cache

from ada_url import join_url

MAX_URL = 2000


class Resolver:
    """Pages of a site repeat their menus, so answers are cached, by as little of the base URL as matters."""

    def __init__(self, base_url: str) -> None:
        self._base = base_url.partition("#")[0]
        address = self._base.partition("?")[0]
        self._origin = "/".join(address.split("/", 3)[:3]) + "/"
        self._folder = max(address[: address.rfind("/") + 1], self._origin, key=len)

    def resolve(self, href: str) -> tuple[str | None, str]:
        """The http or https URL, if it is one, and its fragment."""
        if len(href) > MAX_URL:
            return None, ""
        href, mark, fragment = href.partition("#")
        first = href[:1]
        if first == "/" or href.startswith(("https://", "http://")):
            base = self._origin
        else:
            base = self._folder if first == "." or (first.isalnum() and ":" not in href) else self._base
        return _join(base, href), mark + fragment[:60]


@lru_cache(maxsize=4096)
def _join(base: str, href: str) -> str | None:
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    return url if url.startswith(("https://", "http://")) and len(url) <= MAX_URL else None

"""From an href to an absolute URL, by a browser's rules."""

import re
from functools import lru_cache
from typing import Final, final

from crawler.core.urls import MAX_URL_CHARACTERS, origin_of, resolve

# A path and query that a browser leaves as they are: nothing to escape, no scheme or host, no dot segment.
_PLAIN: Final = re.compile(r"(?:/?+[\w~-][\w~%+,=.-]*+)*+/?(?:\?[\w~%+,=&./-]*+)?", re.ASCII)


@final
class HrefResolver:
    """Pages of a site repeat their menus, so answers are cached, by as little of the base URL as matters."""

    def __init__(self, base_url: str) -> None:
        self._base = resolve(base_url, base_url) or base_url
        address = self._base.partition("?")[0]
        self._origin = origin_of(address)
        self._root = self._origin + "/"
        self._folder = max(address[: address.rfind("/") + 1], self._root, key=len)

    def resolve(self, href: str) -> str | None:
        """The http or https URL, if it is one. `href` has no fragment."""
        if not href or len(href) > MAX_URL_CHARACTERS:
            return None if href else self._base
        if href.startswith(self._root):
            url = href if _PLAIN.fullmatch(href, len(self._origin)) else _joined(self._root, href)
        elif href.startswith("/"):
            url = self._origin + href if _PLAIN.fullmatch(href) else _joined(self._root, href)
        elif href.startswith(("https://", "http://")):
            url = _joined(self._root, href)
        elif href.startswith(".") or (href[0].isalnum() and ":" not in href):
            url = self._folder + href if _PLAIN.fullmatch(href) else _joined(self._folder, href)
        else:
            url = _joined(self._base, href)
        return url if url and len(url) <= MAX_URL_CHARACTERS else None


_joined: Final = lru_cache(maxsize=4096)(resolve)

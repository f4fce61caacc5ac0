"""From an href to an absolute URL, by a browser's rules."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final, final
from urllib.parse import quote

from crawler.core.urls import MAX_URL_CHARACTERS, origin_of, resolve

# A path and query that a browser leaves as they are: nothing to escape, no scheme or host, no dot segment.
_PLAIN: Final = re.compile(r"(?:/?+[\w~-][\w~%+,=.-]*+)*+/?(?:\?[\w~%+,=&./-]*+)?", re.ASCII)


@final
class HrefResolver:
    """Resolves one page's links. Pages of a site repeat their menus, so results are cached across pages."""

    def __init__(self, base_url: str, encoding: Callable[[], str] = lambda: "utf-8") -> None:
        """`encoding` gives the page's codec. It is called only if a query holds more than ASCII."""
        self._encoding = encoding
        self._base = resolve(base_url, base_url) or base_url
        address = self._base.partition("?")[0]
        self._origin = origin_of(address)
        self.root = self._origin + "/"
        self._folder = max(address[: address.rfind("/") + 1], self.root, key=len)

    def resolve(self, href: str) -> str | None:
        """The http or https URL, if it is one. `href` has no fragment."""
        if not href or len(href) > MAX_URL_CHARACTERS:
            return None if href else self._base
        if not href.isascii() and "?" in href:
            href = _with_encoded_query(href, self._encoding())
        if href.startswith(self.root):
            url = href if _PLAIN.fullmatch(href, len(self._origin)) else _joined(self.root, href)
        elif href.startswith("/"):
            url = self._origin + href if _PLAIN.fullmatch(href) else _joined(self.root, href)
        elif href.startswith(("https://", "http://")):
            url = _joined(self.root, href)
        elif href.startswith(".") or (href[0].isalnum() and ":" not in href):
            url = self._folder + href if _PLAIN.fullmatch(href) else _joined(self._folder, href)
        else:
            url = _joined(self._base, href)
        return url if url and len(url) <= MAX_URL_CHARACTERS else None


def _with_encoded_query(href: str, encoding: str) -> str:
    """Browsers send a path as UTF-8, and a query in the page's encoding. A character that it lacks goes as `&#N;`."""
    path, _, query = href.partition("?")
    parts = []
    for character in query:
        encoded = b"" if character.isascii() else character.encode(encoding, "xmlcharrefreplace")
        parts.append(quote(encoded, safe="") if encoded else character)
    return f"{path}?{''.join(parts)}"


_joined: Final = lru_cache(maxsize=4096)(resolve)

"""The cookies of one visit, in the standard library's jar. Some sites redirect for ever without them."""

import io
import re
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.request import Request
from urllib.response import addinfourl

from crawler.core.names import registered_domain

MAX_COOKIES = 60
MAX_COOKIE_HEADER_BYTES = 7000
_MAX_SET_COOKIE_CHARACTERS = 5000
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class _BrowserPolicy(DefaultCookiePolicy):
    """Refuses a cookie for a public suffix, and keeps one with no Domain from sub-domains."""

    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok(self, cookie: Cookie, request: Request) -> bool:
        for_suffix = cookie.domain_specified and registered_domain(cookie.domain.lstrip(".")) is None
        return not for_suffix and super().set_ok(cookie, request)


class Cookies:
    """Takes Set-Cookie headers and gives Cookie headers, within limits of number and size."""

    def __init__(self) -> None:
        self._jar = CookieJar(_BrowserPolicy())

    def keep(self, url: str, set_cookie: str) -> None:
        if len(set_cookie) > _MAX_SET_COOKIE_CHARACTERS or _CONTROLS.search(set_cookie):
            return
        headers = Message()
        headers["Set-Cookie"] = set_cookie
        response: Any = addinfourl(io.BytesIO(), headers, url)
        with response:
            self._jar.extract_cookies(response, Request(url))
        for cookie in list(self._jar)[MAX_COOKIES:]:
            self._jar.clear(cookie.domain, cookie.path, cookie.name)

    def header(self, url: str) -> str:
        """Empty if no cookie belongs to this URL."""
        if not self._jar:
            return ""
        request = Request(url)
        self._jar.add_cookie_header(request)
        header = request.get_header("Cookie", "")
        too_long = len(header) > MAX_COOKIE_HEADER_BYTES
        return header[:MAX_COOKIE_HEADER_BYTES].rpartition(";")[0] if too_long else header

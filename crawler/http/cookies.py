"""The cookies of one visit. Some sites redirect for ever without them."""

import re
from urllib.parse import quote

from crawler.core.names import registered_domain
from crawler.core.urls import host_of, is_within, target_of

MAX_COOKIES = 60
MAX_COOKIE_HEADER_BYTES = 7000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")
_LONG_AGO = re.compile(r"\b(?:19\d\d|200\d|201\d)\b")  # A visit is too short for any other date to matter.


class Cookies:
    def __init__(self) -> None:
        self._jar: dict[tuple[str, str, str], tuple[str, bool, bool]] = {}

    def keep(self, url: str, set_cookie: str) -> None:
        sent = set_cookie.encode("latin-1", "replace")
        try:
            pair, *rest = sent.decode().split(";")
        except UnicodeError:  # aiohttp writes only UTF-8. Most servers read escapes as the bytes that they stand for.
            pair, *rest = quote(sent, safe=bytes(range(128))).split(";")
        if not (pair := pair.strip()) or len(pair) > 4096 or _CONTROLS.search(pair):
            return
        attributes = {key.strip().lower(): value.strip() for key, _, value in (part.partition("=") for part in rest)}
        host, domain = host_of(url), attributes.get("domain", "").lstrip(".").lower()
        if domain and not (is_within(host, domain) and (domain == host or registered_domain(domain))):
            return
        path = attributes.get("path", "")
        if not path.startswith("/"):
            path = target_of(url).partition("?")[0].rpartition("/")[0]
        key = (domain or host, path.rstrip("/"), pair.partition("=")[0])
        age = attributes.get("max-age")
        if (age == "0" or age.startswith("-")) if age else _LONG_AGO.search(attributes.get("expires", "")):
            self._jar.pop(key, None)
        elif key in self._jar or len(self._jar) < MAX_COOKIES:
            self._jar[key] = (pair, bool(domain), "secure" in attributes)

    def header(self, url: str) -> str:
        if not self._jar:
            return ""
        host, place = host_of(url), target_of(url).partition("?")[0] + "/"
        pairs, room = [], MAX_COOKIE_HEADER_BYTES
        for (domain, path, _), (pair, subdomains, secure) in self._jar.items():
            fits = (is_within(host, domain) if subdomains else host == domain) and place.startswith(f"{path}/")
            if fits and len(pair) < room and (url.startswith("https:") or not secure):
                pairs.append(pair)
                room -= len(pair) + 2
        return "; ".join(pairs)

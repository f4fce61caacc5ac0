"""A capture of a URL, from a CDX line or a WARC record: its time, its domain, and whether it is HTML."""

import re
import struct
import time
from collections.abc import Collection
from datetime import UTC, datetime
from functools import lru_cache

from crawler.core.errors import InputError
from crawler.core.names import normalise, registered_domain
from crawler.core.urls import host_of

# The URL, seconds since the epoch, the media type and the status. An index writes "-" for what it does not know.
Capture = tuple[str, int, str, str]

FIRST_YEAR, LAST_YEAR = 1991, 2099
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_NO_TYPES = frozenset({"", "-", "unk", "unknown", "no-type", "warc/revisit"})
_HTML_ENDING = re.compile(r"\.[sx]?html?$", re.IGNORECASE)
_ASSET_ENDING = re.compile(
    r"\.(?:css|js|jpe?g|png|gif|svg|ico|webp|woff2?|[ot]tf|pdf|xml|txt|zip|mp[34])$", re.IGNORECASE
)
_NOT_DIGITS = str.maketrans("", "", "-:TZ.")


@lru_cache(16_384)
def _midnight(day: str) -> int:
    date = datetime(int(day[:4]), int(day[4:6]), int(day[6:]), tzinfo=UTC)
    if not FIRST_YEAR <= date.year <= LAST_YEAR:
        raise ValueError(day)
    return int(date.timestamp())


def parse_time(text: str) -> int:
    """Seconds, from 20140126200624 or 2014-01-26T20:06:24Z, with fewer or more digits. ValueError for other text."""
    if len(text) != 14 or not text.isdecimal():
        text = text.removesuffix("+00:00").translate(_NOT_DIGITS)
        if len(text) < 4 or not text.isdecimal():
            raise ValueError(text)
        text = (text + "00000101000000"[len(text) :])[:14]
    clock = int(text[8:])
    hours, minutes, seconds = clock // 10_000, clock // 100 % 100, clock % 100
    if hours > 23 or minutes > 59 or seconds > 60:
        raise ValueError(text)
    return _midnight(text[:8]) + hours * 3600 + minutes * 60 + seconds


def is_html(url: str, media_type: str) -> bool | None:
    """Whether a capture is HTML. None where neither the type nor the extension tells, as for most revisits."""
    media_type = media_type.lower()
    if media_type not in _NO_TYPES:
        return media_type.startswith(_HTML_TYPES)
    path = url.partition("?")[0]
    return True if _HTML_ENDING.search(path) else False if _ASSET_ENDING.search(path) else None


def url_text(raw: bytes) -> str:
    """A captured URL's bytes as text. Sites of the 2000s wrote some segments of a path in their own code page."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return "/".join(map(url_text, raw.split(b"/"))) if b"/" in raw else raw.decode("cp1252", "replace")


def domain_of(url: str) -> str | None:
    """The registered domain of a resolved URL."""
    domain = registered_domain(host_of(url))
    try:
        return normalise(domain) if domain else None
    except InputError:
        return None


def pack_times(times: Collection[int]) -> bytes:
    return struct.pack(f"<{len(times)}I", *sorted(times))


def unpack_times(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def year_of(seconds: int) -> int:
    return time.gmtime(seconds).tm_year

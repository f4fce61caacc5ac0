"""Recognise a bot challenge from a raw response, in any language and without parsing it."""

import re
from functools import cache
from pathlib import Path

from crawler.core.status import Reason
from crawler.core.substrings import Substrings
from crawler.core.web import Response
from crawler.parking.hosts import read_signal_entries
from crawler.parking.phrases import Strength, split_strength

SEARCHED_BYTES = 100_000
_LONE_CAPTCHA_BYTES = 20_000  # A longer error page is the site's own theme, which may have a form in its footer.
_BARE_PAGE_BYTES, _BARE_PAGE_LINKS = 30_000, 5  # A challenge links only to its makers.
# Firewalls send these only when they block or challenge a request.
_HEADERS = frozenset(
    {
        "cf-mitigated",
        "x-amzn-waf-action",
        "x-vercel-mitigated",
        "x-vercel-challenge-token",
        "sg-captcha",
        "x-sucuri-block",
        "x-dd-b",
    }
)
_CAPTCHA = re.compile(
    rb"""class=["']?[^"'<>]{0,80}(?:g-recaptcha|(?:h-|smart-|frc-|mt)captcha|cf-turnstile)|<altcha-widget"""
)


def is_challenge(response: Response) -> bool:
    """Whether a header says so, or a refusal comes with a challenge's markup or a captcha.

    Under status 200 only a header counts here, since working sites load the same scripts. `ParkingDetector` decides
    about those pages once they are parsed.
    """
    if any(name in _HEADERS or (name, value) == ("cdn-challenge", "true") for name, value in response.headers):
        return True
    leads_nowhere = response.status >= 300 and not response.header("location")  # Sucuri challenges with such a 307.
    if response.status in (404, 410) or not (response.status >= 400 or response.status == 202 or leads_nowhere):
        return False
    if response.status in (403, 405, 429) and len(response.body) < _LONE_CAPTCHA_BYTES and has_captcha(response.body):
        return True
    return has_challenge_markup(response.body)


def may_be_challenge(response: Response) -> bool:
    """Whether a page with status 200 is small, has few links, and holds a challenge's markup."""
    body = response.body
    is_bare = response.status == 200 and len(body) < _BARE_PAGE_BYTES and body.count(b"<a ") <= _BARE_PAGE_LINKS
    return is_bare and has_challenge_markup(body)


def has_captcha(html: bytes) -> bool:
    return (b"tcha" in html or b"turnstile" in html) and bool(_CAPTCHA.search(html))


def has_challenge_markup(html: bytes, dictionaries: Path | None = None) -> bool:
    """Whether it holds one of the strong `[bot-wall]` entries of parking/markup.txt."""
    return bool(_challenge_markup(dictionaries).found_in(html[:SEARCHED_BYTES].lower()))


@cache
def _challenge_markup(dictionaries: Path | None) -> Substrings:
    entries = read_signal_entries("markup.txt", dictionaries)
    pieces = (split_strength(entry) for entry, reason, _ in entries if reason is Reason.BOT_WALL)
    return Substrings(piece.encode().lower().decode() for strength, piece in pieces if strength is Strength.STRONG)

"""Recognise the URLs that a crawler must not ask for: those that act, and the endless ones of calendars and filters."""

import re
from urllib.parse import unquote

from crawler.core.site import Link
from crawler.core.urls import split_url
from crawler.visit.pagewords import PageKind, PageWords

_MAX_PARTS = 20  # Of a path, and of a query.
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
# The value of one of these names what the request does.
_COMMAND = re.compile(
    r"(?:\w+[_-])?(?:action|act|azione|aktion|accion|do|task|op|cmd|command|func|function|mode|route)"
)
# These guard a request that changes something, or hand a page to another program.
_GUARD = re.compile(r"(?:.*[_-]|_wp)?(?:nonce|csrf|xsrf)(?:[_-]?token)?|_token|sesskey|form_key|uenc|share|replytocom")
_FILTER = re.compile(
    r".*(?:filter|filtr[oie]|facet).*|(?:\w+[_-])?(?:order|sort)(?:[_-]?(?:by|way|order|ing|dir|field))?|ordin[ae]\w*"
    r"|sortierung|(?:min|max)[_-]?price|price(?:[_-]?(?:min|max|from|to|range))?|prezzo|(?:query_type|attribute|pa)_.+"
    r"|product_list_.+|(?:results|items|products)?_?per_?page|f\[\d*\]|colou?r|colore|size|taglia|(?:id_)?currency"
)
_YEAR_KEY = re.compile(r"(?:.*[_\[-])?(?:y|yy|yr|year|anno|jahr|annee|ano|jaar)\]?")
_PERIOD_KEY = re.compile(
    r"(?:.*[_\[-]|cal|event)?(?:month|week|day|dy|date|mese|giorno|settimana|monat|woche|datum|mois|jour|mes|fecha|maand)\]?|cal"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"(?:19|20)\d\d[-/.](?:0?[1-9]|1[0-2])(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d")
_CALENDAR_PATH = re.compile(
    r"/(?:19|20)\d\d-[01]\d(?:-[0-3]\d)?/?\Z"
    r"|(?:[ck]alend|agenda|event|termine|veranstalt)[^?]*/(?:19|20)\d\d/\d\d?(?:/\d\d?)?(?:/-)?/?\Z"
    r"|/filter/.|/(?:month|week|day|year)\.(?:calendar|listevents)/|/(?:[ck]alend\w*|events?)/export\b|/cart/(?:change|update|clear)\b"
)


def is_trap(url: str, words: PageWords) -> bool:
    """Whether asking for the URL may change something, or is one step of a calendar or a filter."""
    _, path, query = split_url(url)
    if _CALENDAR_PATH.search(path[-300:].lower()):
        return True
    if any(_kind(segment, words) is PageKind.ACTION for segment in path.split("/", _MAX_PARTS) if segment):
        return True
    pairs = (pair[:200].partition("=") for pair in query.split("&", _MAX_PARTS) if pair)
    return any(_is_trap_parameter(unquote(name), unquote(value), words) for name, _, value in pairs)


def may_follow(link: Link, words: PageWords) -> bool:
    """Whether neither its `rel`, its text nor its URL forbids it."""
    return not ("nofollow" in link.rel or _kind(link.anchor, words) is PageKind.ACTION or is_trap(link.url, words))


def _is_trap_parameter(name: str, value: str, words: PageWords) -> bool:
    key = name.lower()
    if _kind(name, words) is PageKind.ACTION or _kind(value, words) is PageKind.ACTION or _names_an_action(name, words):
        return True
    if _GUARD.fullmatch(key) or (_COMMAND.fullmatch(key) and _names_an_action(value, words)):
        return True
    if _FILTER.fullmatch(key) or value.lower() in ("asc", "desc") or _DATE.fullmatch(value):
        return True
    return bool((_YEAR_KEY.fullmatch(key) and _YEAR.fullmatch(value)) or (_PERIOD_KEY.fullmatch(key) and value))


def _names_an_action(name: str, words: PageWords) -> bool:
    """Whether any word of a name such as `removeItem` or `cart.add` is an action."""
    parts = _NOT_LETTERS.split(_spaced(name))
    parts[1:-1] = [part for part in parts[1:-1] if part != "del"]  # In the middle it is Italian or Spanish.
    return any(_kind(part, words) is PageKind.ACTION for part in parts)


def _kind(text: str, words: PageWords) -> PageKind | None:
    return words.kind_of_text(text[:80]) or (None if text.islower() else words.kind_of_text(_spaced(text)))


def _spaced(text: str) -> str:
    return _CAMEL_CASE.sub(" ", text[:80])

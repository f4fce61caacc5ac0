"""What an element's class, id and role say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawler.site import Zone

MAX_NAMES = 300  # Characters of a class or id that are read.

ROLE_ZONES = {
    "navigation": Zone.NAV,
    "menubar": Zone.NAV,
    "banner": Zone.HEADER,
    "contentinfo": Zone.FOOTER,
    "complementary": Zone.ASIDE,
    "main": Zone.MAIN,
}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DIGITS = re.compile(r"[\d/.]+")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Most telling first: "footer-menu" is footer, and "breadcrumb-nav" a breadcrumb.
_ZONE_WORDS = (
    (Zone.BREADCRUMB, _words("breadcrumb breadcrumbs breadcumb crumbs pathway briciole ariane brotkrumen rootline")),
    (Zone.NOTICE, _words("cookiebar cookiebanner cookieconsent cookiebot cookielaw consent gdpr cmplz onetrust")),
    (Zone.FOOTER, _words("footer colophon copyright")),
    (Zone.NAV, _words("nav navbar navigation navi menu mainmenu topmenu menubar topnav mainnav navigazione")),
    (Zone.ASIDE, _words("sidebar aside sidenav sphinxsidebar")),
    (Zone.HEADER, _words("header topbar")),
)
_NOTICE_WORDS = _words("bar banner notice law popup modal alert message info box container wrapper notification")
# "has-sidebar" and "menu-open" describe the page's state, not the element.
_STATE_WORDS = _words(
    "has with no without is not open opened closed active enabled disabled show shown hide hidden visible js "
    "current selected first last odd even expanded collapsed clearfix"
)
# "card-header" and "post-footer" are parts of the content.
_CONTENT_WORDS = _words(
    "card modal entry post article section panel table accordion product item block comment box content "
    "blockquote widget title heading hero text tab category"
)
_CURRENT_WORDS = _words("active current selected attivo attiva")
_SUBMENU_WORDS = _words("submenu subnav sub dropdown children megamenu sottomenu")
_AUTHOR_WORDS = _words("author autore autor auteur byline createdby username submitted")
_DATE_WORDS = _words("date published pubdate postdate datum posted created timestamp")


class Hints(NamedTuple):
    step: str  # What the element adds to its DOM path, after its tag.
    zone: Zone | None
    current: bool
    submenu: bool
    mark: str


@lru_cache(maxsize=8192)
def read_names(names: str) -> Hints:
    """Read a class or an id."""
    step = mark = ""
    zone = None
    current = submenu = False
    for name in names.split():
        words = {word.lower() for word in _WORD.findall(name)}
        current = current or bool(words & _CURRENT_WORDS and "not" not in words)
        if words & _STATE_WORDS:
            continue
        step = step or "." + _DIGITS.sub("", name)[:24]
        zone = zone or _zone(words)
        submenu = submenu or bool(words & _SUBMENU_WORDS)
        mark = mark or ("date" if words & _DATE_WORDS else "author" if words & _AUTHOR_WORDS else "")
    return Hints(step, zone, current, submenu, mark)


def _zone(words: set[str]) -> Zone | None:
    if ("cookie" in words or "cookies" in words) and words & _NOTICE_WORDS:
        return Zone.NOTICE
    for zone, signs in _ZONE_WORDS:
        if words & signs:
            certain = zone in (Zone.BREADCRUMB, Zone.NOTICE)
            return zone if certain or not words & _CONTENT_WORDS else None
    return None

"""What an element's tag and attributes say about it."""

import re
from functools import lru_cache
from typing import Final, final

from crawler.core.site import Zone
from crawler.parsing import tags
from crawler.parsing.styles import Hiding, hiding_of
from crawler.parsing.tags import NO_MEANING, Element, Meaning

MAX_CLASSES: Final = 300  # Characters of a class attribute that are read,
MAX_NAME: Final = 80  # and of an id.
MAX_STYLE: Final = 400
_NAMES_KEPT: Final = 30_000

# An element with none of these is known by its tag and class alone.
_TELLING: Final = frozenset(["id", "role", "aria-label", "aria-current", "itemtype", "itemprop", "style", "hidden"])

_PROPERTY_MARKS = {"author": "author", "creator": "author", "datePublished": "date", "dateCreated": "date"}
_STRONG_ZONES = (Zone.BREADCRUMB, Zone.NOTICE)  # A class that names one of these outweighs the tag.
_LAYOUT_STEPS = ("/div", "/ul", "/nav", "/table", "/td")  # Without a class, these go by their id in a DOM path.
_ROLE_ZONES: dict[str | None, Zone] = {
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
_CURRENT_WORDS = _words("active current selected attivo attiva act cur here aktiv actif")
_SUBMENU_WORDS = _words("submenu subnav sub dropdown children megamenu sottomenu")
_AUTHOR_WORDS = _words("author autore autor auteur byline createdby username submitted")
_DATE_WORDS = _words("date published pubdate postdate datum posted created timestamp")
_ANY_SIGN = frozenset(["cookie", "cookies"]).union(
    *(signs for _, signs in _ZONE_WORDS), _STATE_WORDS, _CURRENT_WORDS, _SUBMENU_WORDS, _AUTHOR_WORDS, _DATE_WORDS
)


def describe(plain: Element, attributes: dict[str, str | None]) -> Element:
    classes = attributes.get("class")
    element = _with_classes(plain, classes[:MAX_CLASSES]) if classes else plain
    return element if _TELLING.isdisjoint(attributes) else _refined(element, attributes)


def _with_classes(plain: Element, classes: str) -> Element:
    """The first name that is no state gives the step."""
    suffix, named = "", NO_MEANING
    for word in classes.split():
        name = _name(word)
        suffix, more = suffix or name.suffix, name.meaning
        if named is NO_MEANING:
            named = more
        elif more is not NO_MEANING:
            current, submenu = named.current or more.current, named.submenu or more.submenu
            named = Meaning(named.zone or more.zone, False, current, submenu, named.mark or more.mark)
    meaning = plain.meaning
    if named is not NO_MEANING:
        by_name = _name_decides(named.zone, meaning.zone, plain.kind)
        zone = named.zone if by_name else meaning.zone
        meaning = Meaning(zone, by_name, named.current, named.submenu, meaning.mark or named.mark)
    return Element(plain.kind, plain.step + suffix, plain.heading, plain.code, meaning)


def _refined(element: Element, attributes: dict[str, str | None]) -> Element:
    """With what the telling attributes add."""
    kind, step, meaning = element.kind, element.step, element.meaning
    zone, by_name, current, submenu, mark = (
        meaning.zone,
        meaning.by_name,
        meaning.current,
        meaning.submenu,
        meaning.mark,
    )
    if (role := attributes.get("role")) in _ROLE_ZONES and not (by_name and zone in _STRONG_ZONES):
        zone, by_name = _ROLE_ZONES[role], False
    if kind >= tags.BLOCK and (identifier := attributes.get("id")):
        name = _name(identifier[:MAX_NAME])
        step += name.suffix if step in _LAYOUT_STEPS else ""
        if not by_name and _name_decides(name.meaning.zone, zone, kind):
            zone, by_name = name.meaning.zone, True
    label = attributes.get("itemtype") or (attributes.get("aria-label") if kind >= tags.BLOCK else None)
    if label and "breadcrumb" in label.lower():
        zone, by_name = Zone.BREADCRUMB, True
    if "itemprop" in attributes:
        mark = _PROPERTY_MARKS.get(attributes["itemprop"] or "", mark)
    if "aria-current" in attributes:
        current = attributes["aria-current"] != "false"
    style = attributes.get("style")
    hidden = _hiding(style[:MAX_STYLE]) if style else 0
    hidden = hidden or int("hidden" in attributes)
    telling = zone is not None or current or submenu or hidden > 0 or mark != ""
    meaning = Meaning(zone, by_name, current, submenu, mark, hidden) if telling else NO_MEANING
    return Element(kind, step, element.heading, element.code, meaning)


@lru_cache(maxsize=4096)
def _hiding(style: str) -> int:
    """Text that is only transparent or collapsed is about to be animated, and counts as shown."""
    hiding = hiding_of(style)
    return int(hiding) if hiding is Hiding.CONCEALED or "display:none" in style.replace(" ", "") else 0


def _name_decides(named: Zone | None, by_tag: Zone | None, kind: int) -> bool:
    return named is not None and (named in _STRONG_ZONES or (by_tag is None and kind >= tags.BLOCK))


@final
class _Name:
    """A class name or an id."""

    def __init__(self, name: str) -> None:
        words = set(_WORD.findall(name) if name.islower() else " ".join(_WORD.findall(name)).lower().split())
        self.suffix = "" if words & _STATE_WORDS else "." + _DIGITS.sub("", name)[:24]  # Of its step in a DOM path.
        self.meaning = NO_MEANING if words.isdisjoint(_ANY_SIGN) else _meaning(words)


_names: Final[dict[str, _Name]] = {}


def _name(text: str) -> _Name:
    """Compiled, a plain dictionary is several times faster than `lru_cache`."""
    name = _names.get(text)
    if name is None:
        if len(_names) >= _NAMES_KEPT:
            _names.clear()
        name = _names[text] = _Name(text)
    return name


def _meaning(words: set[str]) -> Meaning:
    current = bool(words & _CURRENT_WORDS and "not" not in words)
    if words & _STATE_WORDS:
        return Meaning(current=True) if current else NO_MEANING
    mark = "date" if words & _DATE_WORDS else "author" if words & _AUTHOR_WORDS else ""
    return Meaning(_zone(words), current=current, submenu=bool(words & _SUBMENU_WORDS), mark=mark)


def _zone(words: set[str]) -> Zone | None:
    if ("cookie" in words or "cookies" in words) and words & _NOTICE_WORDS:
        return Zone.NOTICE
    for zone, signs in _ZONE_WORDS:
        if words & signs:
            return zone if zone in _STRONG_ZONES or not words & _CONTENT_WORDS else None
    return None

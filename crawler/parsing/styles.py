"""Tell whether CSS or a script hides an element, without laying the page out."""

import re
from enum import IntEnum
from functools import cached_property

from selectolax.lexbor import LexborNode

from crawler.parsing.index import Index

MAX_SHEET_CHARACTERS = 5_000  # Longer inline style sheets and scripts are not searched.


class Hiding(IntEnum):
    NONE = 0
    UNDISPLAYED = 1  # As tabs, menus and animations are, until a script shows them.
    CONCEALED = 2  # Off the screen, tiny or clipped: never meant to be seen.


_START = r"(?<![\w-])"
_END = r"(?=[;!}]|$)"
_ZERO = rf"0(?:\.0*)?(?:px|pt|r?em|%|v[wh])?{_END}"
_FAR = r"(?:-(?:9\d\d|\d{4,})(?:\.\d+)?[a-z%]|-\d{2,}(?:\.\d+)?(?:r?em|cm|in)|(?:9\d{3}|\d{5,})[a-z%])"
_CONCEALED = re.compile(
    rf"{_START}(?:(?:margin-|inset-)?(?:left|top|right|bottom)|text-indent):{_FAR}"
    rf"|{_START}transform:translate(?:x|y|3d)?\((?:0(?:px)?,)?-\d{{4,}}px"
    rf"|{_START}font(?:-size)?:(?:[12](?:\.\d+)?p[xt]|0?\.\d*[1-9]\d*p[xt]|0?\.0\d+r?em|[1-9]%)"
    rf"|{_START}clip:rect\((?:[01](?:px)?,?){{4}}\)|{_START}clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?\))"
    rf"|{_START}opacity:0?\.00"
)
_UNDISPLAYED = re.compile(
    rf"{_START}(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden|(?:opacity|font-size):{_ZERO}"
    rf"|color:(?:transparent|rgba\([\d,]+,0\))|transform:scale\(0\)|z-index:-\d{{3}}|filter:opacity\(0\))"
)
_NO_SIZE = re.compile(rf"{_START}(?:max-)?(?:width|height):{_ZERO}")
_TINY = re.compile(rf"{_START}(?:max-)?(?:width|height):[1-3]p[xt]")
_WHITE = re.compile(rf"{_START}color:(?:#fff(?:fff)?|white|rgb\(255,255,255\)){_END}")
_COLOUR_ON_ITSELF = re.compile(rf"^(?=.*{_START}color:([^;!]+){_END}).*{_START}background(?:-color)?:\1{_END}")
# Classes that the usual frameworks hide, in style sheets that are not fetched.
_HIDING_CLASSES = frozenset(
    ["hidden", "hide", "d-none", "invisible", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"]
)
_SHOWN_ON_SOME_SCREENS = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):(?:block|flex|grid|inline))")
_SCRIPT_HIDES = re.compile(
    r"""\)\s?\.(?:hide\(|remove\(|style\.(?:display\s?=\s?['"]no|visibility\s?=\s?['"]h|(?:left|top)\s?=\s?['"]-\d{3})"""
    r"""|css\(\s?['"]display['"]\s?,\s?['"]none)"""
)
_NAME_BEFORE = re.compile(r"""['"][#.]?([\w-]{1,80})['"]\s?\Z""")
_RULE_START = re.compile(r"(?:[},>/]|-->)\s*(?:[a-z]{1,7})?\Z")
_RULE_END = re.compile(r"(?: a)?\s*(?:,[^{}]{0,300})?\{([^{}]{0,1000})")


def hiding_of(declarations: str) -> Hiding:
    """How a style attribute, or the body of a CSS rule, hides its element."""
    style = "".join(declarations[:1000].lower().split())
    clipped = "overflow:hidden" in style or "overflow:auto" in style
    if _CONCEALED.search(style) or (clipped and _TINY.search(style)):
        return Hiding.CONCEALED
    if _UNDISPLAYED.search(style) or (clipped and _NO_SIZE.search(style)):
        return Hiding.UNDISPLAYED
    return Hiding.CONCEALED if "background" in style and _COLOUR_ON_ITSELF.match(style) else Hiding.NONE


class PageStyles:
    """The inline style sheets and scripts of one page. They are read only when an element is asked about."""

    def __init__(self, elements: Index) -> None:
        self._elements = elements
        self._by_selector: dict[str, Hiding] = {}

    def hiding(self, node: LexborNode) -> Hiding:
        """How the element itself is hidden, whatever its ancestors are."""
        attributes = node.attributes
        if node.tag == "noscript" or "hidden" in attributes:
            return Hiding.UNDISPLAYED
        if node.tag == "marquee" and {attributes.get("width"), attributes.get("height")} & {"0", "1", "2"}:
            return Hiding.CONCEALED
        hiding = hiding_of(style) if (style := attributes.get("style")) else Hiding.NONE
        classes, identifier = attributes.get("class") or "", attributes.get("id")
        names = classes.split()[:5]
        for selector in [f".{name}" for name in names] + ([f"#{identifier}"] if identifier else []):
            hiding = max(hiding, self._by_rules(selector))
        if hiding or not (_HIDING_CLASSES.isdisjoint(names) or _SHOWN_ON_SOME_SCREENS.search(classes)):
            return hiding or Hiding.UNDISPLAYED
        return Hiding.NONE if self._hidden_by_script.isdisjoint([identifier, *names]) else Hiding.UNDISPLAYED

    def _by_rules(self, selector: str) -> Hiding:
        """By the rules whose selector is this class or id, alone or after a tag's name."""
        if (known := self._by_selector.get(selector)) is None:
            css, known, start = self._css, Hiding.NONE, 0
            for _ in range(5):
                if (start := css.find(selector, start) + 1) <= 0:
                    break
                if rule := _RULE_END.match(css, start + len(selector) - 1):
                    before = css[max(0, start - 40) : start - 1]
                    known = max(known, hiding_of(rule[1]) if _RULE_START.search(before) else Hiding.NONE)
            self._by_selector[selector] = known
        return known

    @cached_property
    def _css(self) -> str:
        # Injected rules come in a small sheet of their own. A theme's long sheets would cost more than the whole page.
        sheets = (node.text() for node in self._elements.all("style"))
        return "}" + "}".join(sheet for sheet in sheets if len(sheet) <= MAX_SHEET_CHARACTERS)

    @cached_property
    def _hidden_by_script(self) -> set[str | None]:
        names: set[str | None] = set()
        for code in (node.text() for node in self._elements.all("script")):
            for call in _SCRIPT_HIDES.finditer(code) if len(code) <= MAX_SHEET_CHARACTERS else ():
                if name := _NAME_BEFORE.search(code, max(0, call.start() - 90), call.start()):
                    names.add(name[1])
        return names


def is_white_on_white(node: LexborNode) -> bool:
    """Whether the element's text is white, and no markup around it could give it another background."""
    attributes = node.attributes
    style = "".join(f"{attributes.get('style') or ''};color:{attributes.get('color')}"[-1000:].lower().split())
    if not _WHITE.search(style):
        return False
    around: LexborNode | None = node
    while around is not None and around.tag != "html":
        names = around.attributes
        if "background" in (names.get("style") or "") or "bgcolor" in names or "background" in names:
            return False
        around = around.parent
    return True

"""Tell whether CSS or a script hides an element, without laying the page out."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from crawler.parsing.hiding import Hiding, hiding_of, is_white
from crawler.parsing.walk import Index

MAX_SHEET_CHARACTERS = 5_000  # Longer inline scripts are not searched, and longer style sheets only at their end.
SHEET_END_CHARACTERS = 500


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
_AFTER_ANCESTOR = re.compile(r"[},]\s*[#.]?[\w-]+[ >]+(?:[a-z]{1,7})?\Z")
_RULE_END = re.compile(r"(?: a)?\s*(?:,[^{}]{0,300})?\{([^{}]{0,1000})")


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
        """By the rules whose selector is this class or id, alone, after a tag's name or after one ancestor."""
        if (known := self._by_selector.get(selector)) is None:
            css, known, start = self._css, Hiding.NONE, 0
            for _ in range(5):
                if (start := css.find(selector, start) + 1) <= 0:
                    break
                if rule := _RULE_END.match(css, start + len(selector) - 1):
                    before = css[max(0, start - 40) : start - 1]
                    if _RULE_START.search(before):
                        known = max(known, hiding_of(rule[1]))
                    elif _AFTER_ANCESTOR.search(before):  # Which is not checked, so the rule proves less.
                        known = max(known, min(hiding_of(rule[1]), Hiding.UNDISPLAYED))
            self._by_selector[selector] = known
        return known

    @cached_property
    def _css(self) -> str:
        # Injected rules come in a small sheet, or end a long one. Whole long sheets would cost more than the page.
        sheets = (node.text() for node in self._elements.all("style"))
        return "}" + "}".join(
            sheet if len(sheet) <= MAX_SHEET_CHARACTERS else sheet[-SHEET_END_CHARACTERS:] for sheet in sheets
        )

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
    style, colour = attributes.get("style") or "", attributes.get("color")
    if not ((style or colour) and is_white(f"{style};color:{colour}")):
        return False
    around: LexborNode | None = node
    while around is not None and around.tag != "html":
        names = around.attributes
        if "background" in (names.get("style") or "") or "bgcolor" in names or "background" in names:
            return False
        around = around.parent
    return True

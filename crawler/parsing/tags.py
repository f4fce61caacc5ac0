"""What each HTML tag means to the walk over the body, by lexbor's number for it."""

from typing import Final, final

from selectolax.lexbor import LexborHTMLParser

from crawler.core.site import Zone

SKIPPED: Final = 0
BREAK: Final = 1
IMAGE: Final = 2
INLINE: Final = 3
LINK: Final = 4
TIME: Final = 5
BLOCK: Final = 6  # From here on, an element starts a new block of text.
ARTICLE: Final = 7
ITEM: Final = 8
DEFINITION: Final = 9
LIST: Final = 10

_NAMES = {
    SKIPPED: "script style template noscript svg math iframe object canvas select datalist textarea noframes "
    "noembed video audio link meta title source wbr embed",
    BREAK: "br",
    IMAGE: "img",
    INLINE: "span b i u em strong small font sup sub abbr cite code mark q s picture input ins del",
    LINK: "a area",
    TIME: "time",
    BLOCK: "div p h1 h2 h3 h4 h5 h6 section header footer nav aside main table thead tbody tfoot tr td th caption "
    "form fieldset legend label button figure figcaption blockquote pre address center dl dt summary dialog hr "
    "hgroup marquee map",
    ARTICLE: "article",
    ITEM: "li details",
    DEFINITION: "dd",
    LIST: "ul ol",
}
_INDEXED = "title meta link style script noscript time iframe object embed form select"
_ZONES = {"nav": Zone.NAV, "header": Zone.HEADER, "footer": Zone.FOOTER, "aside": Zone.ASIDE, "main": Zone.MAIN}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


@final
class Meaning:
    """What an element's markup says that it is."""

    def __init__(
        self,
        zone: Zone | None = None,
        by_name: bool = False,
        current: bool = False,
        submenu: bool = False,
        mark: str = "",
        hidden: int = 0,
    ) -> None:
        self.zone, self.current, self.submenu, self.mark, self.hidden = zone, current, submenu, mark, hidden
        # `hidden` is a value of styles.Hiding.
        self.by_name = by_name  # The zone comes from a class or an id, which say less than a tag or a role.


NO_MEANING: Final = Meaning()


@final
class Element:
    def __init__(self, kind: int, step: str, heading: int, code: int, meaning: Meaning, indexed_as: str = "") -> None:
        self.kind, self.heading, self.meaning = kind, heading, meaning
        self.step = step  # In a DOM path.
        self.code = code  # One byte, for comparing structures.
        self.indexed_as = indexed_as


def _number(name: str) -> int:
    return int(LexborHTMLParser("").create_node(name).tag_id)


def _plain_elements(comment_id: int) -> list[Element]:
    elements = [_UNKNOWN] * 256
    elements[comment_id] = Element(SKIPPED, "", 0, 0, NO_MEANING)
    for kind, names in _NAMES.items():
        for name in names.split():
            meaning = Meaning(mark="date") if kind == TIME else Meaning(_ZONES[name]) if name in _ZONES else NO_MEANING
            number = _number(name)
            indexed_as = name if name in _INDEXED.split() else ""
            elements[number] = Element(kind, "/" + name, _HEADINGS.get(name, 0), number, meaning, indexed_as)
    return elements


_TEXT_AND_COMMENT: Final = [node.tag_id for node in LexborHTMLParser("<p>a<!---->").css("p")[0].iter(True)]
_UNKNOWN: Final = Element(INLINE, "/x", 0, 0, NO_MEANING)
_PLAIN: Final = _plain_elements(_TEXT_AND_COMMENT[1])
TEXT_ID: Final[int] = _TEXT_AND_COMMENT[0]
BUTTON_ID: Final = _number("button")
LIST_IDS: Final = (_number("ul"), _number("ol"))


def plain(tag: int) -> Element:
    """An element with that tag and no attributes."""
    return _PLAIN[tag] if tag < len(_PLAIN) else _UNKNOWN

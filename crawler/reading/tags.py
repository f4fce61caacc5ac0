"""What each HTML tag means to the walk over the body, by lexbor's number for it."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from crawler.site import Zone

# From BLOCK on, an element starts a new block of text.
SKIPPED, BREAK, IMAGE, INLINE, LINK, TIME, BLOCK, ARTICLE, ITEM, DEFINITION, LIST = range(11)

_NAMES = {
    SKIPPED: "script style template noscript svg math iframe object canvas select datalist textarea noframes "
    "noembed video audio link meta title source wbr",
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
_ZONES = {"nav": Zone.NAV, "header": Zone.HEADER, "footer": Zone.FOOTER, "aside": Zone.ASIDE, "main": Zone.MAIN}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


class Tag(NamedTuple):
    kind: int
    step: str  # In a DOM path.
    zone: Zone | None
    heading: int
    code: int  # One byte, for comparing structures.


def _read_numbers() -> tuple[dict[int, Tag], int, tuple[int, int]]:
    tree = LexborHTMLParser("<p>text<!-- comment --></p>")
    text, comment = (node.tag_id for node in tree.css("p")[0].iter(include_text=True))
    kinds = {comment: Tag(SKIPPED, "", None, 0, 0)}
    for kind, names in _NAMES.items():
        for name in names.split():
            number = tree.create_node(name).tag_id
            kinds[number] = Tag(kind, "/" + name, _ZONES.get(name), _HEADINGS.get(name, 0), number)
    return kinds, text, (tree.create_node("ul").tag_id, tree.create_node("ol").tag_id)


KINDS, TEXT_ID, LIST_IDS = _read_numbers()
UNKNOWN = Tag(INLINE, "/x", None, 0, 0)
HEADING_IDS = frozenset(number for number, tag in KINDS.items() if tag.heading)
BUTTON_ID = next(number for number, tag in KINDS.items() if tag.step == "/button")
BREAK_ID = next(number for number, tag in KINDS.items() if tag.kind == BREAK)
SILENT_IDS = frozenset(number for number, tag in KINDS.items() if tag.kind in (SKIPPED, BREAK))

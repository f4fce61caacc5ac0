from collections.abc import Callable, Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.site import Block, Link, Mark
from crawler.parsing.zones import Region

class HrefResolver:
    """Resolves one page's links."""

    root: str
    def __init__(self, base_url: str, encoding: Callable[[], str] = ...) -> None:
        """`encoding` gives the page's codec. It is called only if a query holds more than ASCII."""

    def resolve(self, href: str) -> str | None:
        """The http or https URL, if it is one. `href` has no fragment."""

class Index:
    """A page's elements by kind. It holds nothing from inside an element that shows no text, such as `svg`."""

    types: list[str]  # The values of `itemtype` and `typeof`.
    outside_links: list[tuple[str, LexborNode]]  # Those with a text that lead to another origin, each with its URL.
    has_password: bool  # Whether a field asks for one.
    def all(self, kind: str) -> list[LexborNode]:
        """`kind` is a tag's name, "handler" for click handlers, or "item" for microdata."""

class Walk:
    """What one pass over the tree found, before zones are corrected. The tree is left as it was."""

    blocks: list[Block]
    links: list[Link]
    images: list[str]
    marks: list[Mark]
    paths: tuple[str, ...]
    words: int
    regions: list[Region]
    hidden_runs: list[tuple[slice, int]]
    index: Index
    def __init__(self, tree: LexborHTMLParser, resolver: HrefResolver) -> None: ...

class PhraseFilter:
    """Tells in one pass that a text holds none of many phrases, whatever their case, accents and punctuation."""

    def __init__(self, phrases: Iterable[str]) -> None: ...
    def may_match(self, text: str) -> bool:
        """Whether the text has the last two words of a phrase."""

    def count(self, text: str) -> int:
        """How often it has them."""

def is_utf8(data: bytes) -> bool: ...
def digit_groups(text: str, min_digits: int) -> list[tuple[int, int]]:
    """The start and end of each run of at least so many digits, with up to three other characters between two."""

def base_href(tree: LexborHTMLParser) -> str | None:
    """Of the first `base` element that has one."""

def elements_with_text(root: LexborNode, test: Callable[[str], bool]) -> list[LexborNode]:
    """The parent of each visible text node that passes the test. `test` must not change the tree."""

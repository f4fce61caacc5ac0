"""An index of a page's elements by kind. The walk over the DOM fills it, which saves a search for each kind."""

from typing import Final, final

from selectolax.lexbor import LexborNode

MAX_TAGS: Final = 200  # Of each kind.


@final
class Index:
    """It holds nothing from inside an element that shows no text, such as `svg` or `noscript`."""

    def __init__(self) -> None:
        self._by_kind: dict[str, list[LexborNode]] = {}

    def add(self, kind: str, node: LexborNode) -> None:
        nodes = self._by_kind.setdefault(kind, [])
        if len(nodes) < MAX_TAGS:
            nodes.append(node)

    def add_by_attributes(self, node: LexborNode, attributes: dict[str, str | None]) -> None:
        if "onclick" in attributes or "data-href" in attributes:
            self.add("handler", node)
        if attributes.get("itemprop"):
            self.add("item", node)

    def all(self, kind: str) -> list[LexborNode]:
        """`kind` is a tag's name, "outside-link", "handler" for click handlers, or "item" for microdata."""
        return self._by_kind.get(kind) or []

"""Walk a page's DOM once, for its text, links and web lists. This is the hottest code, and a wheel compiles it."""

from collections.abc import Callable
from typing import Final, NamedTuple, final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.site import Block, Link, Mark, Zone
from crawler.parsing import tags
from crawler.parsing.hrefs import HrefResolver
from crawler.parsing.index import Index
from crawler.parsing.markup import describe
from crawler.parsing.prose import MAX_LABEL, Prose, tidy_label
from crawler.parsing.submenus import entry_above
from crawler.parsing.tags import NO_MEANING, Element
from crawler.parsing.weblists import BOX_ATTRIBUTE, Sibling, WebLists
from crawler.parsing.zones import Region, correct_zones, drop_hidden, zone_within

MAX_LINKS: Final = 3000
MAX_ELEMENTS: Final = 60_000
MAX_DEPTH: Final = 120  # Deeper elements give their text alone.
MAX_IMAGES: Final = 200
MAX_MARKS: Final = 40

_Attributes = dict[str, str | None]


class Body(NamedTuple):
    blocks: tuple[Block, ...]
    links: tuple[Link, ...]
    images: tuple[str, ...]
    paths: tuple[str, ...]
    marks: tuple[Mark, ...]
    words: int
    elements: Index  # Those of the head too.


def read_body(tree: LexborHTMLParser, base_url: str, encoding: Callable[[], str]) -> Body:
    """Read the visible text and the links. The tree is left as it was. `encoding` gives the page's codec."""
    walk = _Walk(HrefResolver(base_url, encoding))
    for node in tree.head.iter() if tree.head is not None else ():
        walk.index.add(node.tag or "", node)
    if (body := tree.body) is not None:
        walk.index.add_by_attributes(body, body.attributes)
        walk.children(body, 0, "", "", 0, _Context(Zone.MAIN, False, -1, -1, False))
    return walk.finish()


@final
class _Context:
    """What an element inherits from those around it."""

    def __init__(self, zone: Zone, in_content: bool, above: int, entry: int, current: bool) -> None:
        self.zone = zone
        self.in_content = in_content  # Inside main or article, where a header or footer is the content's own.
        self.above = above  # The menu entry that links here stand under.
        self.entry = entry  # Where the links of the list item around start, or -1.
        self.current = current


@final
class _PendingLink:
    """A link whose web list is not yet known."""

    def __init__(
        self, url: str, anchor: str, zone: Zone, path: int, above: int, rel: str, fragment: str, current: bool, at: int
    ) -> None:
        self.url, self.anchor, self.zone, self.path, self.above = url, anchor, zone, path, above
        self.rel, self.fragment, self.current, self.at = rel, fragment, current, at

    def link(self, web_list: int) -> Link:
        return Link(
            self.url,
            self.anchor,
            self.zone,
            self.path,
            web_list,
            self.above,
            self.rel,
            self.fragment,
            self.current,
            self.at,
        )


@final
class _Walk:
    def __init__(self, resolver: HrefResolver) -> None:
        self.resolver = resolver
        self.prose = Prose()
        self.index = Index()
        self.lists = WebLists()
        self.found: list[_PendingLink] = []
        self.images: list[str] = []
        self.marks: list[Mark] = []
        self.regions: list[Region] = []
        self.hidden_runs: list[tuple[slice, int]] = []
        self.link_characters = 0

    def children(
        self, parent: LexborNode, depth: int, path: str, block_path: str, heading: int, place: _Context
    ) -> None:
        prose, lists, found = self.prose, self.lists, self.found
        siblings: list[Sibling] = []
        first_link = links_before = len(found)
        following = parent.first_child
        while following is not None:
            node, following = following, following.next
            tag: int = node.tag_id
            if tag == tags.TEXT_ID:
                prose.add(node.text_content or "")
                continue
            plain = tags.plain(tag)
            if plain.indexed_as:
                self.index.add(plain.indexed_as, node)
            if plain.kind <= tags.BREAK:
                if plain.kind == tags.BREAK:
                    prose.space()
                continue
            first_element = len(lists.tags)
            if first_element >= MAX_ELEMENTS:
                break
            attributes: _Attributes = node.attributes
            element = plain
            if attributes:
                element = describe(plain, attributes)
                self.index.add_by_attributes(node, attributes)
            kind = element.kind
            lists.tags.append(element.code)
            lists.depths.append(depth)
            if kind == tags.IMAGE:
                self._image(path, attributes)
            elif depth >= MAX_DEPTH:
                prose.add(_flat_text(node))
            elif element.meaning is not NO_MEANING or kind == tags.LINK:
                self._meaningful_element(node, element, attributes, siblings, depth, path, block_path, heading, place)
            elif node.first_child is None:
                if kind >= tags.BLOCK and prose.pending:
                    prose.space()
            elif kind == tags.INLINE:
                self.children(node, depth + 1, path + element.step, block_path, heading, place)
            elif kind == tags.BLOCK:
                inner_path, level = path + element.step, element.heading or heading
                prose.end_block(place.zone, heading, block_path)
                is_panel = 0 <= place.entry < links_before and place.zone is Zone.NAV  # That a menu entry opens.
                inner = _Context(place.zone, place.in_content, place.entry, -1, False) if is_panel else place
                self.children(node, depth + 1, inner_path, inner_path, level, inner)
                prose.end_block(place.zone, level, inner_path)
            else:
                self._meaningful_element(node, element, attributes, siblings, depth, path, block_path, heading, place)
            if len(found) > links_before:
                siblings.append(
                    Sibling(first_element, len(lists.tags), links_before, len(found), attributes.get(BOX_ATTRIBUTE))
                )
                links_before = len(found)
            # Links side by side in a menu are separate words, though no space stands between them.
            if kind == tags.LINK and following is not None and following.tag_id == tag and "href" in attributes:
                prose.space()
        # Links in a sentence are siblings too, but no list.
        if len(siblings) > 1 and not (prose.pending and self._is_sentence(first_link)):
            lists.add_siblings(siblings)

    def _meaningful_element(
        self,
        node: LexborNode,
        element: Element,
        attributes: _Attributes,
        siblings: list[Sibling],
        depth: int,
        path: str,
        block_path: str,
        heading: int,
        outer: _Context,
    ) -> None:
        """A link, a list, or an element whose markup says what it is."""
        prose, found, kind, meaning = self.prose, self.found, element.kind, element.meaning
        path += element.step
        level, first_link = element.heading or heading, len(found)
        zone = outer.zone if meaning.zone is None else zone_within(outer.zone, meaning.zone, outer.in_content)
        is_block = kind >= tags.BLOCK or zone is not outer.zone or meaning.hidden > 0
        current = meaning.current or (outer.current and kind < tags.ITEM)
        if is_block:
            prose.end_block(outer.zone, heading, block_path)
        above, entry = outer.above, first_link if kind == tags.ITEM else outer.entry
        if kind != tags.ITEM and (kind >= tags.DEFINITION or (meaning.submenu and is_block)):
            above = entry_above(node, kind, meaning.submenu, siblings, self.lists.tags, above, entry, first_link)
            if above != outer.above:
                entry, current = -1, False
        first_piece, first_block, first_image = len(prose.pieces), len(prose.blocks), len(self.images)
        first_mark, linked_before = len(self.marks), self.link_characters
        in_content = outer.in_content or meaning.zone is Zone.MAIN or kind == tags.ARTICLE
        inner = _Context(zone, in_content, above, entry, current and kind != tags.LIST)
        self.children(node, depth + 1, path, path if is_block else block_path, level, inner)

        mark = meaning.mark
        if kind == tags.LINK and "href" in attributes:
            anchor = prose.label(first_piece)
            self.link_characters += len(anchor)
            href, sign, fragment = (attributes["href"] or "").partition("#")
            if len(found) < MAX_LINKS and (url := self.resolver.resolve(href)):
                if anchor and not url.startswith(self.resolver.root):
                    self.index.add("outside-link", node)
                if not anchor:
                    anchor = self.images[first_image] if len(self.images) > first_image else _own_label(attributes)
                rel = (attributes["rel"] or "")[:60].lower() if "rel" in attributes else ""
                fragment = sign + fragment[:60] if sign else ""
                number = prose.path_number(path)
                found.append(_PendingLink(url, anchor, zone, number, outer.above, rel, fragment, current, first_block))
                self.lists.of_link.append(-1)
                mark = "author" if rel == "author" else mark
            elif href[:11].lower() == "javascript:":
                self.index.add("handler", node)
        if mark and len(self.marks) < MAX_MARKS:
            text = attributes.get("datetime") or attributes.get("content") or prose.label(first_piece)
            if text:
                self.marks.append(Mark(mark, text[:MAX_LABEL], zone, prose.path_number(path), first_block))
        if is_block:
            prose.end_block(zone, level, path)
        if meaning.hidden:
            self.hidden_runs.append((slice(first_block, len(prose.blocks)), meaning.hidden))
        if zone is not outer.zone and zone is not Zone.MAIN:
            blocks, links = slice(first_block, len(prose.blocks)), slice(first_link, len(found))
            marks, linked = slice(first_mark, len(self.marks)), self.link_characters - linked_before
            self.regions.append(Region(zone, outer.zone, meaning.by_name, blocks, links, marks, linked))

    def _image(self, path: str, attributes: _Attributes) -> None:
        self.prose.path_number(path + "/img")
        for name in ("alt", "title"):
            if (text := attributes.get(name)) and not text.isspace():
                self.images.append(tidy_label(text))

    def _is_sentence(self, first_link: int) -> bool:
        linked = sum([len(link.anchor) + 4 for link in self.found[first_link:]])
        return len(self.prose.label(self.prose.flushed)) > 20 + linked

    def finish(self) -> Body:
        self.prose.end_block(Zone.MAIN, 0, "")
        blocks, marks, numbers = self.prose.blocks, self.marks, self.lists.of_link
        links = [link.link(numbers[index]) for index, link in enumerate(self.found)]
        correct_zones(self.regions, blocks, links, marks)
        drop_hidden(self.hidden_runs, blocks, links, marks)
        images = tuple(dict.fromkeys(self.images))[:MAX_IMAGES]
        words = sum([block.text.count(" ") for block in blocks]) + len(blocks)
        return Body(tuple(blocks), tuple(links), images, tuple(self.prose.paths), tuple(marks), words, self.index)


def _own_label(attributes: _Attributes) -> str:
    return tidy_label(attributes.get("aria-label") or attributes.get("title") or attributes.get("alt") or "")


def _flat_text(root: LexborNode) -> str:
    texts = []
    for node in root.traverse(include_text=True):
        if node.tag_id == tags.TEXT_ID and node.parent and tags.plain(node.parent.tag_id).kind > tags.BREAK:
            texts.append(node.text_content or "")
    return " ".join(texts)

"""The one pass over a page's DOM. It is the product's hottest code, which is why it is one closure over locals."""

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.reading.hrefs import Resolver
from crawler.reading.markup import MAX_CLASSES, NO_MEANING, TELLING_ATTRIBUTES, describe, refine
from crawler.reading.submenus import entry_above
from crawler.reading.tags import (
    ARTICLE,
    BLOCK,
    BREAK_ID,
    DEFINITION,
    IMAGE,
    INLINE,
    ITEM,
    LINK,
    LIST,
    LIST_IDS,
    SILENT_IDS,
    TEXT_ID,
)
from crawler.reading.weblists import BOX_ATTRIBUTE, Record, WebLists
from crawler.reading.zones import Region, drop_hidden, settle, zone_within
from crawler.site import Block, Link, Mark, Zone

MAX_LINKS = 3000
MAX_CHARACTERS = 200_000
MAX_BLOCKS = 5000
MAX_ELEMENTS = 60_000
MAX_DEPTH = 120  # Deeper elements give their text alone.
MAX_PATHS = 500
MAX_PATH = 400  # Characters.
MAX_IMAGES = 200
MAX_MARKS = 40
MAX_LABEL = 200  # Characters of an anchor, an image's text or a mark.


_Found = tuple[str, str, Zone, int, int, str, str, bool, int]  # A link, less its web list.


class Body(Struct, frozen=True, gc=False):
    blocks: tuple[Block, ...] = ()
    links: tuple[Link, ...] = ()
    images: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    words: int = 0


def read_body(tree: LexborHTMLParser, base_url: str) -> Body:
    """Read the visible text and the links. The tree is left as it was."""
    if tree.body is None:
        return Body()
    resolve = Resolver(base_url).resolve
    lists = WebLists(LIST_IDS)
    element_tags, element_depths, list_of_link = lists.tags, lists.depths, lists.of_link
    main = Zone.MAIN

    blocks: list[Block] = []
    found: list[_Found] = []
    images: list[str] = []
    marks: list[Mark] = []
    regions: list[Region] = []
    hidden_runs: list[slice] = []
    paths = {"": 0}
    pieces: list[str] = []  # Every text node so far. Those from `flushed` on belong to the block being read.
    flushed = characters = link_characters = 0
    pending = False  # Whether those hold more than white space.

    def path_number(path: str) -> int:
        number = paths.get(path)
        if number is None:
            number = paths.setdefault(path[:MAX_PATH], len(paths)) if len(paths) < MAX_PATHS else 0
        return number

    def flush(zone: Zone, heading: int, path: str) -> None:
        nonlocal flushed, characters, pending
        if characters < MAX_CHARACTERS and len(blocks) < MAX_BLOCKS:
            text = " ".join("".join(pieces[flushed:])[: MAX_CHARACTERS - characters].split())
            if text:
                characters += len(text)
                blocks.append(Block(text, zone, heading, paths.get(path) or path_number(path)))
        pieces.append(" ")  # Between the blocks of a label.
        flushed, pending = len(pieces), False

    def label(start: int) -> str:
        return " ".join("".join(pieces[start : start + 50])[: 5 * MAX_LABEL].split())[:MAX_LABEL]

    def walk(
        parent: LexborNode,
        depth: int,
        path: str,
        block_path: str,
        zone: Zone,
        heading: int,
        in_content: bool,  # Inside main or article, where a header or footer is the content's own.
        above: int,  # The menu entry that links here stand under.
        entry: int,  # Where the links of the list item around start, or -1.
        current: bool,
    ) -> None:
        nonlocal pending, link_characters
        records: list[Record] = []
        first_link = links_before = len(found)
        for node in parent.iter(True):
            tag = node.tag_id
            if tag == TEXT_ID:
                text = node.text_content or ""
                if not text.isspace():
                    pieces.append(text)
                    pending = True
                elif pending:
                    pieces.append(" ")
                continue
            if tag in SILENT_IDS:
                if tag == BREAK_ID:
                    pieces.append(" ")
                continue
            first_element = len(element_tags)
            if first_element >= MAX_ELEMENTS:
                break
            if attributes := node.attributes:
                classes = attributes.get("class")
                element = describe(tag, classes and classes[:MAX_CLASSES])
                if not TELLING_ATTRIBUTES.isdisjoint(attributes):
                    element = refine(element, attributes)
            else:
                element = describe(tag, None)
            kind, step, level, code, meaning = element
            element_tags.append(code)
            element_depths.append(depth)
            inner_path = path + step

            if kind == IMAGE:
                path_number(path + "/img")
                images.extend(
                    [_tidy(text) for name in ("alt", "title") if (text := attributes.get(name) or "").strip()]
                )
            elif depth >= MAX_DEPTH:
                pieces.append(_flat_text(node))
                pending = True
            elif meaning is None and kind != LINK and node.first_child is None:
                pieces.append(" " if kind >= BLOCK and pending else "")
            # Most elements take one of the next two ways.
            elif meaning is None and kind == INLINE:
                walk(node, depth + 1, inner_path, block_path, zone, heading, in_content, above, entry, current)
            elif meaning is None and kind == BLOCK:
                if pending:
                    flush(zone, heading, block_path)
                walk(node, depth + 1, inner_path, inner_path, zone, level or heading, in_content, above, entry, current)
                if pending:
                    flush(zone, level or heading, inner_path)
            else:
                own_zone, by_name, is_current, submenu, mark, hidden = meaning or NO_MEANING
                inner_zone = zone if own_zone is None else zone_within(zone, own_zone, in_content)
                is_block = kind >= BLOCK or inner_zone is not zone or hidden
                is_current = is_current or (current and kind < ITEM)
                if is_block and pending:
                    flush(zone, heading, block_path)
                inner_above, inner_entry = above, links_before if kind == ITEM else entry
                if kind != ITEM and (kind >= DEFINITION or (submenu and is_block)):
                    inner_above = entry_above(node, kind, submenu, records, element_tags, above, entry, links_before)
                    if inner_above != above:
                        inner_entry, is_current = -1, False
                first_piece, first_block, first_image = len(pieces), len(blocks), len(images)
                first_mark, linked_before = len(marks), link_characters
                walk(
                    node,
                    depth + 1,
                    inner_path,
                    inner_path if is_block else block_path,
                    inner_zone,
                    level or heading,
                    in_content or own_zone is main or kind == ARTICLE,
                    inner_above,
                    inner_entry,
                    is_current and kind != LIST,
                )
                if kind == LINK and "href" in attributes:
                    anchor = label(first_piece)
                    link_characters += len(anchor)
                    url, fragment = resolve(attributes["href"] or "") if len(found) < MAX_LINKS else (None, "")
                    if url:
                        if not anchor:
                            anchor = images[first_image] if len(images) > first_image else _own_label(attributes)
                        rel = (attributes["rel"] or "")[:60].lower() if "rel" in attributes else ""
                        number = paths.get(inner_path) or path_number(inner_path)
                        found.append((url, anchor, inner_zone, number, above, rel, fragment, is_current, first_block))
                        list_of_link.append(-1)
                        mark = "author" if rel == "author" else mark
                    # Links side by side in a menu are separate words, though no space stands between them.
                    if (following := node.next) is not None and following.tag_id == tag:
                        pieces.append(" ")
                if mark and len(marks) < MAX_MARKS:
                    text = attributes.get("datetime") or attributes.get("content") or label(first_piece)
                    if text:
                        marks.append(Mark(mark, text[:MAX_LABEL], inner_zone, path_number(inner_path), first_block))
                if is_block and pending:
                    flush(inner_zone, level or heading, inner_path)
                if hidden:
                    hidden_runs.append(slice(first_block, len(blocks)))
                if inner_zone is not zone and inner_zone is not main:
                    spans = (
                        slice(first_block, len(blocks)),
                        slice(links_before, len(found)),
                        slice(first_mark, len(marks)),
                    )
                    regions.append(Region(inner_zone, zone, by_name, *spans, link_characters - linked_before))

            if len(found) > links_before:
                box = attributes.get(BOX_ATTRIBUTE)
                records.append((first_element, len(element_tags), links_before, len(found), box))
                links_before = len(found)
        # Links in a sentence are siblings too, but no list.
        if len(records) > 1 and not (pending and _is_sentence(label(flushed), found[first_link:])):
            lists.add_siblings(records)

    walk(tree.body, 0, "", "", main, 0, False, -1, -1, False)
    # It refers to itself, and would keep the whole page alive until the next garbage collection.
    walk = None  # type: ignore[assignment]
    flush(main, 0, "")
    links = [
        Link(url, anchor, zone, path, number, above, rel, fragment, current, at)
        for (url, anchor, zone, path, above, rel, fragment, current, at), number in zip(
            found, list_of_link, strict=True
        )
    ]
    settle(regions, blocks, links, marks)
    drop_hidden(hidden_runs, blocks, links, marks)
    return Body(
        blocks=tuple(blocks),
        links=tuple(links),
        images=tuple(dict.fromkeys(images))[:MAX_IMAGES],
        paths=tuple(paths),
        marks=tuple(marks),
        words=sum([block.text.count(" ") for block in blocks]) + len(blocks),
    )


def _tidy(text: str) -> str:
    return " ".join(text[:MAX_LABEL].split())


def _is_sentence(text: str, links: list[_Found]) -> bool:
    return len(text) > 20 + sum([len(link[1]) + 4 for link in links])


def _own_label(attributes: dict[str, str | None]) -> str:
    return _tidy(attributes.get("aria-label") or attributes.get("title") or attributes.get("alt") or "")


def _flat_text(root: LexborNode) -> str:
    return " ".join(
        node.text_content or ""
        for node in root.traverse(include_text=True)
        if node.tag_id == TEXT_ID and node.parent is not None and node.parent.tag_id not in SILENT_IDS
    )

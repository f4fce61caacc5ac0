"""The one pass over a page's DOM. It is the product's hottest code, which is why it is one closure over locals."""

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.reading import tags
from crawler.reading.hrefs import Resolver
from crawler.reading.markup import MAX_NAMES, ROLE_ZONES, read_names
from crawler.reading.weblists import BOX_ATTRIBUTE, Record, WebLists
from crawler.reading.zones import Region, drop_hidden, settle
from crawler.site import UNDER_LABEL, Block, Link, Mark, Zone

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
    lists = WebLists(tags.LIST_IDS)
    element_tags, element_depths, list_of_link = lists.tags, lists.depths, lists.of_link
    kinds, unknown = tags.KINDS, tags.UNKNOWN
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
        first_link = len(found)
        for node in parent.iter(True):
            tag = node.tag_id
            if tag == tags.TEXT_ID:
                text = node.text_content or ""
                if not text.isspace():
                    pieces.append(text)
                    pending = True
                elif pending:
                    pieces.append(" ")
                continue
            kind, step, own_zone, level, code = kinds.get(tag, unknown)
            if kind == tags.SKIPPED:
                continue
            if kind == tags.BREAK:
                pieces.append(" ")
                continue
            first_element = len(element_tags)
            if first_element >= MAX_ELEMENTS:
                break
            element_tags.append(code)
            element_depths.append(depth)
            attributes = node.attributes
            if kind == tags.IMAGE:
                path_number(path + step)
                for name in ("alt", "title"):
                    if (text := attributes.get(name) or "").strip():
                        images.append(" ".join(text[:MAX_LABEL].split()))
                continue

            is_block = kind >= tags.BLOCK
            by_name = submenu = hidden = False
            is_current = current and kind < tags.ITEM
            mark = "date" if kind == tags.TIME else ""
            if in_content and own_zone in tags.PAGE_EDGES:
                own_zone = None
            if attributes:
                named_zone = None
                if names := attributes.get("class"):
                    suffix, named_zone, marked_current, submenu, named_mark = read_names(names[:MAX_NAMES])
                    step += suffix
                    is_current = is_current or marked_current
                    mark = mark or named_mark
                if not names or len(attributes) > 1:
                    if is_block and (identifier := attributes.get("id")):
                        hints = read_names(identifier[:MAX_NAMES])
                        named_zone = named_zone or hints.zone
                        if step in tags.LAYOUT_STEPS:
                            step += hints.step
                    if "role" in attributes:
                        own_zone = ROLE_ZONES.get(attributes["role"] or "", own_zone)
                    if is_block and "aria-label" in attributes and _is_breadcrumb(attributes["aria-label"]):
                        named_zone = Zone.BREADCRUMB
                    if "itemtype" in attributes and _is_breadcrumb(attributes["itemtype"]):
                        named_zone = Zone.BREADCRUMB
                    if "itemprop" in attributes:
                        mark = tags.PROPERTY_MARKS.get(attributes["itemprop"] or "", mark)
                    if "aria-current" in attributes:
                        is_current = attributes["aria-current"] != "false"
                    style = attributes.get("style")
                    hidden = "hidden" in attributes or bool(style and "display:none" in style.replace(" ", ""))
                if named_zone is not None and (
                    named_zone in tags.STRONG_ZONES
                    or (own_zone is None and is_block and not (in_content and named_zone in tags.PAGE_EDGES))
                ):
                    own_zone, by_name = named_zone, True
            inner_zone = zone
            if own_zone is not None and (zone not in tags.CLOSED_ZONES or own_zone in tags.OVERRIDING_ZONES):
                inner_zone = own_zone
            opens = inner_zone is not zone
            is_block = is_block or opens or hidden
            inner_path = path + step
            if is_block and pending:
                flush(zone, heading, block_path)

            links_before, pieces_before, blocks_before = len(found), len(pieces), len(blocks)
            inner_above, inner_entry = above, entry
            if kind == tags.ITEM:
                inner_entry = links_before
            elif kind == tags.LIST or (submenu and is_block):
                if 0 <= entry < links_before:
                    inner_above, inner_entry, is_current = entry, -1, False
                elif submenu and links_before == first_link + 1:
                    inner_above, inner_entry, is_current = first_link, -1, False
                elif records and _heads_a_list(records[-1], first_element, element_tags, parent):
                    inner_above = records[-1].first_link
                elif above == -1 and (entry >= 0 or element_tags[first_element - 1] == tags.BUTTON_ID):
                    inner_above = UNDER_LABEL
            elif tag == tags.DEFINITION_ID and records and _nests_terms(records[-1], first_element, node):
                inner_above = records[-1].first_link
            if opens or hidden:
                before = len(blocks), len(marks), link_characters
            images_before = len(images)

            if depth < MAX_DEPTH:
                walk(
                    node,
                    depth + 1,
                    inner_path,
                    inner_path if is_block else block_path,
                    inner_zone,
                    level or heading,
                    in_content or own_zone is main or kind == tags.ARTICLE,
                    inner_above,
                    inner_entry,
                    is_current and kind != tags.LIST,
                )
            else:
                pieces.append(_flat_text(node))
                pending = True

            if kind == tags.LINK and "href" in attributes:
                anchor = label(pieces_before)
                link_characters += len(anchor)
                url, fragment = resolve(attributes["href"] or "") if len(found) < MAX_LINKS else (None, "")
                if url:
                    if not anchor:
                        anchor = images[images_before] if len(images) > images_before else _own_label(attributes)
                    rel = (attributes["rel"] or "")[:60].lower() if "rel" in attributes else ""
                    number = paths.get(inner_path) or path_number(inner_path)
                    found.append((url, anchor, inner_zone, number, above, rel, fragment, is_current, blocks_before))
                    list_of_link.append(-1)
                    if rel == "author":
                        mark = "author"
                # Links side by side in a menu are separate words, though no space stands between them.
                if node.next is not None and node.next.tag_id == tag:
                    pieces.append(" ")
            if mark and len(marks) < MAX_MARKS:
                text = (attributes.get("datetime") or attributes.get("content") or label(pieces_before))[:MAX_LABEL]
                if text:
                    marks.append(Mark(mark, text, inner_zone, path_number(inner_path), blocks_before))
            if is_block:
                if pending:
                    flush(inner_zone, level or heading, inner_path)
                pieces.append(" ")
                if hidden:
                    hidden_runs.append(slice(before[0], len(blocks)))
                if opens and inner_zone is not main:
                    spans = slice(before[0], len(blocks)), slice(links_before, len(found)), slice(before[1], len(marks))
                    regions.append(Region(inner_zone, zone, by_name, *spans, link_characters - before[2]))
            if len(found) > links_before:
                box = attributes.get(BOX_ATTRIBUTE)
                records.append(Record(first_element, len(element_tags), links_before, len(found), box))
        # Links in a sentence are siblings too, but no list.
        if len(records) > 1 and not (pending and _is_sentence(label(flushed), found[first_link:])):
            lists.add_siblings(records)

    walk(tree.body, 0, "", "", main, 0, False, -1, -1, False)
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


def _heads_a_list(before: Record, list_element: int, element_tags: bytearray, parent: LexborNode) -> bool:
    """A linked heading just before a list, or the item before a list that is nested with no item around it."""
    if before.end_element != list_element or before.end_link != before.first_link + 1:
        return False
    return element_tags[before.first_element] in tags.HEADING_IDS or parent.tag_id in tags.LIST_IDS


def _nests_terms(before: Record, definition: int, node: LexborNode) -> bool:
    """A table of contents made of definition lists: a linked term, and then a list for its definition."""
    if before.end_element != definition or before.end_link != before.first_link + 1:
        return False
    return next((child.tag for child in node.iter()), "") in ("dl", "ul")


def _is_breadcrumb(text: str | None) -> bool:
    return "breadcrumb" in (text or "").lower()


def _is_sentence(text: str, links: list[_Found]) -> bool:
    return len(text) > 20 + sum([len(link[1]) + 4 for link in links])


def _own_label(attributes: dict[str, str | None]) -> str:
    text = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt") or ""
    return " ".join(text[:MAX_LABEL].split())


def _flat_text(root: LexborNode) -> str:
    return " ".join(
        node.text_content or ""
        for node in root.traverse(include_text=True)
        if node.tag_id == tags.TEXT_ID
        and node.parent is not None
        and tags.KINDS.get(node.parent.tag_id, tags.UNKNOWN).kind != tags.SKIPPED
    )

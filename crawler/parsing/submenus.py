"""The ways in which HTML puts a list of links under another link."""

from selectolax.lexbor import LexborNode

from crawler.core.site import UNDER_LABEL
from crawler.parsing import tags
from crawler.parsing.weblists import Sibling


def entry_above(
    node: LexborNode,
    kind: int,
    named_submenu: bool,
    siblings: list[Sibling],
    element_tags: bytearray,
    above: int,
    item_start: int,
    links_so_far: int,
) -> int:
    """The index of the link that the links in `node`, the last element of `element_tags`, stand under."""
    before = siblings[-1] if siblings else Sibling(0, -1, 0, 0, None)
    first_link, has_one_link = before.first_link, before.end_link == before.first_link + 1
    follows_one_link = has_one_link and before.end == len(element_tags) - 1
    if kind == tags.DEFINITION:
        is_list = follows_one_link and next((child.tag for child in node.iter()), "") in ("dl", "ul")
        return first_link if is_list else above
    if follows_one_link and tags.plain(element_tags[before.start]).heading:
        return first_link
    if 0 <= item_start < links_so_far:
        return item_start
    if named_submenu and len(siblings) == 1 and has_one_link:
        return first_link
    if follows_one_link and node.parent is not None and node.parent.tag_id in tags.LIST_IDS:
        return first_link  # The item before a list that is nested with no item around it.
    follows_button = len(element_tags) > 1 and element_tags[-2] == tags.BUTTON_ID
    return UNDER_LABEL if above == -1 and (item_start >= 0 or follows_button) else above

"""Which page a byline is about: a listing shows the dates and authors of other pages."""

from bisect import bisect_right

from structure.fields.bylines import ZONES, Byline
from structure.fields.headline import Headline
from structure.graph import Node

CARD_BLOCKS = 6  # How far from a title its byline stands.


def owners(number: int, node: Node, bylines: list[Byline], headlines: list[Headline]) -> list[int]:
    """For each byline, the page whose title stands closest to it in the DOM."""
    page = node.page
    assert page
    values = {byline.value for byline in bylines}  # An author's name is the title of a profile.
    titles: dict[int, tuple[str, int]] = {}
    for link, target in zip(node.links, node.targets, strict=True):
        if target > 0 and 0 <= link.block < len(page.blocks) and link.zone in ZONES and link.anchor not in values:
            block = page.blocks[link.block]
            names_it = target < len(headlines) and headlines[target].text in link.anchor and link.web_list >= 0
            if names_it or (block.heading and link.anchor.startswith(block.text[:20])):
                titles.setdefault(link.block, (page.paths[link.path], target))
    own = headlines[number].block
    own_path = page.paths[page.blocks[own].path] if own >= 0 else ""
    titles.pop(own, None)
    places = sorted(titles)
    first_title = {titles[place][0]: place for place in reversed(places)}
    first_byline = {byline.path: byline.block for byline in sorted(bylines, key=lambda byline: -byline.block)}

    result = []
    for byline in bylines:
        is_near = own >= 0 and abs(byline.block - own) <= CARD_BLOCKS
        options = [(_shared_steps(own_path, byline.path), 2 if is_near else -1, number)]
        after = bisect_right(places, byline.block)
        for place in places[max(0, after - 1) : after + 1]:
            path, target = titles[place]
            if abs(place - byline.block) <= CARD_BLOCKS:
                # Cards repeat one order, so the first card tells whether a byline precedes its title or follows it.
                follows = first_title[path] <= first_byline[byline.path]
                options.append((_shared_steps(path, byline.path), int(follows == (place <= byline.block)), target))
        result.append(max(options)[2])
    return result


def _shared_steps(one: str, other: str) -> int:
    steps = list(zip(one.split("/"), other.split("/"), strict=False))
    return next((index for index, (a, b) in enumerate(steps) if a != b), len(steps))

"""The dates and authors that a page shows, and which page each is about: a listing shows those of other pages."""

import re
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from crawler.site import Page, Zone
from structure.fields.dates import find_date
from structure.fields.headline import Headline
from structure.graph import Node
from structure.words import words

MAX_BYLINE = 160  # Characters.
CARD_BLOCKS = 6  # How far from a title its byline stands.
_ZONES = (Zone.MAIN, Zone.ASIDE, Zone.HEADER)
_NAME_END = re.compile(r" [|•·»–—/-]|[,(|•·»]| (?:on|il|am|le|in|at|el)(?: |$)")


class Byline(NamedTuple):
    kind: str  # "author", "date" or "updated".
    value: str
    block: int
    path: str
    marked: bool  # By its markup or its wording, and not only by its looks.


@cache
def _by() -> re.Pattern[str]:
    phrases = "|".join(map(re.escape, sorted(words().by, key=len, reverse=True)))
    return re.compile(rf"(?:^|[\d|•·»,–—-] )(?:{phrases})(?: ?: ?| )", re.IGNORECASE)


def find_bylines(page: Page, month_first: bool) -> list[Byline]:
    found = []
    for mark in page.marks:
        if mark.zone in _ZONES and 0 <= mark.block < len(page.blocks):
            path = page.paths[mark.path]
            if dated := find_date(mark.text, month_first=month_first):
                kind = _date_kind(page.blocks[mark.block].text if not dated[1] else mark.text, mark.text, path)
                found.append(Byline(kind, dated[0], mark.block, path, True))
            if mark.kind == "author" and (name := _name(mark.text, is_marked=True)):
                found.append(Byline("author", name, mark.block, path, True))
    for index, block in enumerate(page.blocks):
        if len(block.text) <= MAX_BYLINE and block.zone is Zone.MAIN and not block.heading:
            path = page.paths[block.path]
            name = _name(block.text, is_marked=False)
            if dated := find_date(block.text, month_first=month_first):
                found.append(Byline(_date_kind(block.text, block.text, ""), dated[0], index, path, bool(name)))
            if name:
                found.append(Byline("author", name, index, path, bool(dated)))
    return found


def _date_kind(context: str, text: str, path: str) -> str:
    """By the words before the date."""
    first = find_date(context)
    before = context[: first[1]] if first else context if context == text else ""
    before = f"{before} {path.rpartition('/')[2]}".lower()
    return "updated" if any(word in before for word in words().updated) else "date"


def _name(text: str, is_marked: bool) -> str:
    match = _by().search(text)
    if not match and not is_marked:
        return ""
    name = text[match.end() :] if match else text
    if dated := find_date(name):
        name = name[: dated[1]]
    name = _NAME_END.split(name, maxsplit=1)[0].strip(" :-")
    parts = name.split()
    if not 0 < len(parts) <= 5 or not name[0].isalpha() or name.lower() in words().by:
        return ""
    # "Di" and "by" open many a sentence.
    is_proper = parts[0][0].isupper() and parts[-1][0].isupper() and name[-1] not in ".!?"
    return name if is_marked or is_proper or (len(parts) == 1 and find_date(text)) else ""


def owners(number: int, node: Node, bylines: list[Byline], headlines: list[Headline]) -> list[int]:
    """For each byline, the page whose title stands closest to it in the DOM."""
    page = node.page
    assert page
    values = {byline.value for byline in bylines}  # An author's name is the title of a profile.
    titles: dict[int, tuple[str, int]] = {}
    for link, target in zip(node.links, node.targets, strict=True):
        if target > 0 and 0 <= link.block < len(page.blocks) and link.zone in _ZONES and link.anchor not in values:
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

"""Correct zones and drop hidden text after the walk, when it is known what each element holds."""

from bisect import bisect_left
from typing import NamedTuple

from msgspec.structs import replace

from crawler.core.site import Block, Link, Mark, Zone
from crawler.parsing.hiding import Hiding

MAX_BREADCRUMB = 400  # Characters.
MIN_HIDDEN_PARAGRAPH = 100  # Characters.


class Region(NamedTuple):
    """An element that opened a zone."""

    zone: Zone
    outer: Zone
    by_name: bool  # By class or id, which say less than a tag or a role.
    blocks: slice
    links: slice
    marks: slice
    link_characters: int


def correct_zones(regions: list[Region], blocks: list[Block], links: list[Link], marks: list[Mark]) -> None:
    """Give back to the zone around it each region that is not what its name says. Outer regions come last."""
    total = sum([len(block.text) for block in blocks])
    undone: list[Region] = []
    for region in reversed(regions):
        outer = region.outer
        while undone and undone[-1].blocks.start >= region.blocks.stop:
            undone.pop()
        if undone and undone[-1].zone is outer:
            outer = undone[-1].outer
        if not _is_mistaken(region, blocks[region.blocks], total):
            continue
        undone.append(region._replace(outer=outer))
        zone = region.zone
        blocks[region.blocks] = [replace(b, zone=outer) if b.zone is zone else b for b in blocks[region.blocks]]
        marks[region.marks] = [replace(m, zone=outer) if m.zone is zone else m for m in marks[region.marks]]
        # A menu inside a wrapper of the same name is still a menu.
        links[region.links] = [
            replace(link, zone=outer) if link.zone is zone and (zone is not Zone.NAV or link.web_list < 0) else link
            for link in links[region.links]
        ]


def _is_mistaken(region: Region, blocks: list[Block], total: int) -> bool:
    zone = region.zone
    characters = sum([len(block.text) for block in blocks if block.zone is zone])
    prose = characters - region.link_characters
    if zone is Zone.BREADCRUMB:
        return characters > MAX_BREADCRUMB
    if zone is Zone.NAV and region.by_name:
        # A restaurant's menu is dishes and prices, and a site's menu is links.
        return prose > 2 * region.link_characters and (prose > 150 or not region.link_characters)
    if prose < 0.6 * total:
        return False
    if zone in (Zone.FOOTER, Zone.NOTICE):
        # On a page that says little these may well be most of the text.
        return any(block.heading == 1 or block.zone in (Zone.HEADER, Zone.NAV) for block in blocks)
    return prose > 200 or region.by_name


def drop_hidden(
    runs: list[tuple[slice, int]], blocks: list[Block], links: list[Link], marks: list[Mark]
) -> list[Block]:
    """Drop concealed text, and undisplayed text that is short, such as a form's messages. Returns what was dropped.

    `runs` are the blocks of each hidden element, with its Hiding. Longer undisplayed text is a tab or a page that a
    script will show. So is any hidden element that holds nearly all of the page.
    """
    total = sum([len(block.text) for block in blocks]) if runs else 0
    dropped: set[int] = set()
    for run, hiding in runs:
        lengths = [len(block.text) for block in blocks[run]]
        if hiding == Hiding.CONCEALED:
            is_content = total - sum(lengths) < MIN_HIDDEN_PARAGRAPH
        else:
            is_content = 2 * sum(lengths) >= total or max(lengths, default=0) >= MIN_HIDDEN_PARAGRAPH
        if not is_content:
            dropped.update(range(run.start, run.stop))
    gaps = sorted(dropped)
    gone = [blocks[index] for index in gaps]
    if dropped:
        blocks[:] = [block for index, block in enumerate(blocks) if index not in dropped]

        def moved(block: int) -> int:
            return -1 if block in dropped else block - bisect_left(gaps, block)

        links[:] = [replace(link, block=moved(link.block)) for link in links]
        marks[:] = [replace(mark, block=moved(mark.block)) for mark in marks]
    return gone

"""The dates and authors that a page shows."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from crawler.core.site import Page, Zone
from structure.fields.authors import bare_names, is_author_label, is_staff, signed_name
from structure.fields.dates import find_dates
from structure.words import words

MAX_BYLINE = 160  # Characters.
MAX_LABEL = 40
MAX_DATE_PART = 10
ZONES = (Zone.MAIN, Zone.ASIDE, Zone.HEADER)


class Grounds(IntEnum):
    MARKED = 0  # By its markup or its wording.
    LOOKS = 1
    BESIDE_DATE = 2  # Only a name, where a byline would have one.


class Byline(NamedTuple):
    kind: str  # "author", "date" or "updated".
    value: str
    block: int
    path: str
    grounds: Grounds


def find_bylines(page: Page, month_first: bool) -> list[Byline]:
    found = [*_marked(page, month_first), *_written(page, month_first)]
    found += _beside_dates(page, sorted({byline.block for byline in found if byline.kind != "author"}))
    return [byline for byline in found if not _is_comment(byline.path)]


def _is_comment(path: str) -> bool:
    return any(step.partition(".")[2].startswith("comment") for step in path.split("/"))


def _marked(page: Page, month_first: bool) -> Iterator[Byline]:
    for mark in page.marks:
        if mark.zone in ZONES and 0 <= mark.block < len(page.blocks):
            path = page.paths[mark.path]
            for date in find_dates(mark.text, month_first=month_first)[:1]:
                before = mark.text[: date.start] or _words_before(page, mark.block, date.iso, month_first)
                is_update = _says(f"{before} {path.rpartition('/')[2]}", words().updated)
                yield Byline("updated" if is_update else "date", date.iso, mark.block, path, Grounds.MARKED)
            if mark.kind == "author" and (name := signed_name(mark.text, is_marked=True)):
                yield Byline("author", name, mark.block, path, Grounds.MARKED)
    for link in page.links:
        is_shown = link.zone in ZONES and 0 <= link.block < len(page.blocks)
        if is_shown and _is_profile(link.url) and (name := signed_name(link.anchor, is_marked=True)):
            yield Byline("author", name, link.block, page.paths[link.path], Grounds.LOOKS)


def _is_profile(url: str) -> bool:
    return url.rstrip("/").rsplit("/", 2)[-2] in words().profiles


def _written(page: Page, month_first: bool) -> Iterator[Byline]:
    blocks = page.blocks
    for index, block in enumerate(blocks):
        if len(block.text) > MAX_BYLINE or block.zone not in (Zone.MAIN, Zone.HEADER) or block.heading == 1:
            continue
        text, path = block.text, page.paths[block.path]
        if text.isdecimal() and len(text) <= 2:  # A calendar leaf has day, month and year in three boxes.
            text = " ".join([part.text for part in blocks[index : index + 3] if len(part.text) <= MAX_DATE_PART])
        dates = find_dates(text, month_first=month_first)
        if len(dates) > 1 and text.startswith("T", dates[0].end):
            del dates[0]  # A hidden time stamp, for machines.
        is_labelled = is_author_label(_label(page, index)) and not dates
        is_only_a_date = dates and len(text) - dates[0].end + dates[0].start <= MAX_DATE_PART + 2
        if block.heading and not (is_labelled or is_only_a_date):
            continue
        name = signed_name(text, is_marked=False) or (signed_name(text, is_marked=True) if is_labelled else "")
        for date in dates[:3]:
            before = _words_before(page, index, date.iso, month_first)
            kind = "updated" if _says(before, words().updated) else "date"
            is_marked = name or _says(before, words().published)
            yield Byline(kind, date.iso, index, path, Grounds.MARKED if is_marked else Grounds.LOOKS)
        if name:
            yield Byline("author", name, index, path, Grounds.MARKED if dates or is_labelled else Grounds.LOOKS)


def _beside_dates(page: Page, dated: list[int]) -> list[Byline]:
    # A link is a category, a tag or a menu entry, unless it leads to a person.
    linked = {link.anchor for link in page.links if words().people.isdisjoint(link.url.split("/"))} if dated else ()
    near = dict.fromkeys([at + step for step in (0, -1, 1, -2, 2) for at in dated if 0 <= at + step < len(page.blocks)])
    return [
        Byline("author", name, index, page.paths[block.path], Grounds.LOOKS if is_staff(name) else Grounds.BESIDE_DATE)
        for index in near
        if len((block := page.blocks[index]).text) <= MAX_BYLINE and block.zone in ZONES and not block.heading
        for name in bare_names(block.text)
        if name not in linked and not _says(name, (*words().updated, *words().published))
    ]


def _label(page: Page, block: int) -> str:
    """The short text before a block, as in a definition list."""
    before = page.blocks[block - 1] if block else None
    return before.text if before and len(before.text) <= MAX_LABEL and before.heading != 1 else ""


def _words_before(page: Page, block: int, iso: str, month_first: bool) -> str:
    """Those that lead up to a date: since the date before it, or else its label."""
    text, start = page.blocks[block].text[:MAX_BYLINE], 0
    for date in find_dates(text, month_first=month_first):
        if date.iso == iso:
            text = text[start : date.start]
            break
        start = date.end
    label = _label(page, block)
    return text if text.strip() or find_dates(label) else label


def _says(text: str, stems: tuple[str, ...]) -> bool:
    text = text.lower()
    return any(stem in text for stem in stems)

"""A site's stored text as a reviewer reads it: each passage once, with the deciding words marked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crawler.core.site import Block, Page, Site, Zone

HOME_CHARACTERS, PAGE_CHARACTERS = 6000, 2500  # Past these, only passages with a deciding word are shown.
MAX_PASSAGE, MAX_LATE_PASSAGES, MAX_MARGIN = 6000, 8, 1200
SHORT = 45  # Runs of passages this short are items of a list, and share a paragraph.
BOTH = "both"
Run = tuple[str, str | None]  # Some text, and whose deciding word it is: dictionary, svm, both or None.


@dataclass(frozen=True)
class MarkedPassage:
    kind: str  # headline, prose, or margin for descriptions, menus and footers.
    runs: list[Run]


@dataclass(frozen=True)
class Excerpt:
    url: str
    title: list[Run]
    passages: list[MarkedPassage]
    is_minor: bool  # Contact, legal and other pages that the classifiers pass over.
    is_cut: bool


class Marker:
    def __init__(self, verdicts: Mapping[str, Any] | None) -> None:
        owners: dict[str, str] = {}
        for classifier, verdict in (verdicts or {}).items():
            for found in verdict.get("evidence", ()):
                if word := found["word"].strip().lower():
                    owners[word] = classifier if owners.get(word, classifier) == classifier else BOTH
        self._words = sorted(owners.items(), key=lambda item: -len(item[0]))
        either = "|".join(f"({re.escape(word)})" for word, _ in self._words)
        self._pattern = re.compile(rf"(?<![^\W\d_])(?:{either})(?![^\W\d_])", re.IGNORECASE) if owners else None

    def finds(self, text: str) -> bool:
        return bool(self._pattern and self._pattern.search(text))

    def runs(self, text: str) -> list[Run]:
        runs: list[Run] = []
        end = 0
        for match in self._pattern.finditer(text) if self._pattern else ():
            runs += [(text[end : match.start()], None), (match[0], self._words[(match.lastindex or 1) - 1][1])]
            end = match.end()
        return [run for run in (*runs, (text[end:], None)) if run[0]]


def excerpts(site: Site, verdicts: Mapping[str, Any] | None) -> list[Excerpt]:
    """The home page first, and minor pages last. With no verdicts, nothing is marked."""
    marker, seen = Marker(verdicts), set[str]()
    pages = [*site.pages[:1], *sorted(site.pages[1:], key=lambda page: page.boilerplate)]
    return [_excerpt(page, marker, seen, is_home=not number) for number, page in enumerate(pages)]


def _excerpt(page: Page, marker: Marker, seen: set[str], is_home: bool) -> Excerpt:
    def is_new(text: str) -> bool:
        known = text in seen
        seen.add(text)
        return not known and any(map(str.isalpha, text))

    seen.add(page.title)
    described = [text for name in ("description", "keywords") if is_new(text := page.meta.get(name, ""))]
    main, margin = list[Block](), list[str]()
    for block in page.blocks:
        if block.zone is not Zone.NOTICE and is_new(block.text):
            is_main = block.zone is Zone.MAIN or (block.heading and block.zone is Zone.HEADER)
            main.append(block) if is_main else margin.append(block.text)
    margin += filter(is_new, page.images)
    shown = list(_within(main, HOME_CHARACTERS if is_home else PAGE_CHARACTERS, marker))
    parts = [("margin", _cut(" · ".join(described), MAX_MARGIN)), *_joined(shown)]
    parts.append(("margin", _cut(" · ".join(margin), MAX_MARGIN)))
    passages = [MarkedPassage(kind, marker.runs(text)) for kind, text in parts if text]
    title = marker.runs(_cut(page.title, 300))
    return Excerpt(page.url, title, passages, page.boilerplate and not is_home, len(shown) < len(main))


def _within(blocks: list[Block], characters: int, marker: Marker) -> Iterator[Block]:
    late = MAX_LATE_PASSAGES
    for block in blocks:
        if characters > 0:
            characters -= len(block.text)
            yield block
        elif late and marker.finds(block.text[:MAX_PASSAGE]):
            late -= 1
            yield block


def _joined(blocks: list[Block]) -> list[tuple[str, str]]:
    parts: list[tuple[str, str]] = []
    was_short = False
    for block in blocks:
        is_short = not block.heading and len(block.text) < SHORT
        if is_short and was_short:
            parts[-1] = ("prose", f"{parts[-1][1]} · {block.text}")
        else:
            parts.append(("headline" if block.heading else "prose", _cut(block.text, MAX_PASSAGE)))
        was_short = is_short
    return parts


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"

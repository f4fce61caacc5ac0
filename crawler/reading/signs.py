"""The signs that a page shows, as points for each reason."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crawler.reading.addresses import host_of, same_site
from crawler.reading.parking import ParkingSigns, read_signs
from crawler.reading.phrases import Hit, Phrases, Sign, Strength, split_strength
from crawler.site import Page, Zone
from crawler.status import Reason

STRONG, PLAIN, HEADLINE, HINT = 3.5, 2.0, 1.5, 0.5
SEARCHED_CHARACTERS = 3_000
SEARCHED_BYTES = 40_000
_POINTS = {Strength.STRONG: STRONG, Strength.PLAIN: PLAIN, Strength.HINT: 0.0}
_MARKUP_WORDS = 130  # Markup is searched only on pages with less text.
_NOTICE_WORDS = 60  # On a page with more, "under construction" outside the headline is a remark in passing.
_NEVER_LEFT_IN_A_TITLE = (Reason.FOR_SALE, Reason.BOT_WALL, Reason.ERROR_PAGE)
_PLAIN_ERROR = Sign(Reason.ERROR_PAGE, Strength.PLAIN)
_CLAUSE_END = re.compile(r"[.!?] | [|–—•·-] |[。！]")


@dataclass(slots=True)
class Evidence:
    points: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    hints: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    in_title: bool = False  # A strong sign, of a kind that no owner leaves in the title of a working site.


class Signs:
    def __init__(self, dictionaries: Path | None, targets: ParkingSigns) -> None:
        self._phrases = Phrases(dictionaries)
        self._targets = targets
        self._markup: dict[bytes, Sign] = {}
        for entry, reason, _ in read_signs("markup.txt", dictionaries):
            strength, piece = split_strength(entry)
            if piece:
                self._markup[piece.encode().lower()] = Sign(reason, strength)

    def in_headlines(self, page: Page) -> bool:
        """A quick look, at the title and the first headings, for more than a hint."""
        headings = [block.text for block in page.blocks[:60] if block.heading][:2]
        hits = self._phrases.find(" ".join([page.title, *headings])[:400])
        return any(hit.sign.strength is not Strength.HINT for hit in hits)

    def gather(self, page: Page, words: int, html: bytes, header_names: Iterable[str]) -> Evidence:
        found: dict[Reason, dict[object, float]] = defaultdict(dict)
        for clause, is_headline in _clauses(page):
            for hit in self._phrases.find(clause):
                # Phrases that end in the same word are one sign, which counts once in headlines and once below.
                worth = _worth(hit, is_headline, words)
                seen, key = found[hit.sign.reason], (hit.words[-1], is_headline and worth > 0)
                seen[key] = max(worth, seen.get(key, 0))
        if words <= _MARKUP_WORDS:
            source = (html[:SEARCHED_BYTES] + " ".join(header_names).encode()).lower()
            for piece, sign in self._markup.items():
                if piece in source:
                    found[sign.reason][piece] = _POINTS[sign.strength]
        host = host_of(page.url)
        for url in dict.fromkeys(link.url for link in page.links[:50]):
            if not same_site(host_of(url), host) and (reason := self._targets.by_target(url)):
                found[reason]["link"] = PLAIN
        evidence = Evidence()
        for hit in (hit for clause in _CLAUSE_END.split(page.title) for hit in self._phrases.find(clause)):
            # "Page not found" means little in a site's text, and everything as its title.
            says_error = hit.sign == _PLAIN_ERROR and not hit.spare_words
            if says_error or (hit.sign.strength is Strength.STRONG and hit.sign.reason in _NEVER_LEFT_IN_A_TITLE):
                evidence.in_title, found[hit.sign.reason][hit.words[-1], True] = True, STRONG + HEADLINE
        for reason, seen in found.items():
            best, *others = worths = sorted(seen.values(), reverse=True)
            evidence.points[reason] = best + min(sum(others) / 3, HEADLINE)
            evidence.hints[reason] = HINT * worths.count(0)
        return evidence


def _worth(hit: Hit, is_headline: bool, words: int) -> float:
    worth = _POINTS[hit.sign.strength]
    if not worth and is_headline and not hit.spare_words and hit.sign.reason is Reason.ERROR_PAGE:
        return PLAIN  # "Error" is a hint in a text, and more as a whole headline.
    # "Coming soon" as a statement is a sign. In the middle of a sentence it is hardly one.
    if hit.sign.strength is Strength.PLAIN and hit.spare_words > 4:
        return worth / 2
    if is_headline:
        return worth and worth + HEADLINE
    return worth / 2 if hit.sign.reason is Reason.UNDER_CONSTRUCTION and words > _NOTICE_WORDS else worth


def _clauses(page: Page) -> Iterator[tuple[str, bool]]:
    """The start of the text, clause by clause, and whether each is a headline."""
    blocks = [block for block in page.blocks if block.zone is not Zone.NOTICE]
    first_heading = next((block for block in blocks if block.heading), None)
    texts = [(page.title, True), (page.meta.get("description", ""), False)]
    texts += [(text, False) for text in page.images[:5]]
    texts += [(block.text, block.heading == 1 or block is (first_heading or blocks[0])) for block in blocks[:200]]
    room = SEARCHED_CHARACTERS
    for text, is_headline in dict.fromkeys(texts):
        for number, clause in enumerate(_CLAUSE_END.split(text[:room])):
            yield clause, is_headline and (len(text) < 120 or number == 0)
        if (room := room - len(text)) <= 0:
            break

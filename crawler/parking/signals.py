"""The signs that a page shows, as points for each reason."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.site import Page, Zone
from crawler.core.status import Reason
from crawler.core.urls import bare_host, origin_of, same_site
from crawler.parking.hosts import HostSignals, read_signs
from crawler.parking.phrases import Hit, Phrases, Sign, Strength, split_strength, words_of
from crawler.parking.shape import Shape

STRONG, PLAIN, HEADLINE, HINT = 3.5, 2.0, 1.5, 0.5
SEARCHED_CHARACTERS = 2_000
SEARCHED_BYTES = 40_000
NO_SITE_HERE = (Reason.FOR_SALE, Reason.DEFAULT_PAGE, Reason.SUSPENDED)  # Only a host or a seller says these.
_NOTICE_BYTES = 10_000
_LETTERS_ONLY = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256))
_QUOTED_SENTENCE = re.compile(r"""['"`]([^'"`\n]{20,300}+)(?=['"`])""")
_POINTS = {Strength.STRONG: STRONG, Strength.PLAIN: PLAIN, Strength.HINT: 0.0}
_MARKUP_WORDS = 130  # Markup is searched only on pages with less text, and with no menu.
MENU_PAGES = 4
_NOTICE_WORDS = 60  # On a page with more, "under construction" outside the headline is a remark in passing.
_NEVER_LEFT_IN_A_TITLE = (Reason.FOR_SALE, Reason.BOT_WALL, Reason.ERROR_PAGE)
_SAID_IN_ONE_WORD = (Reason.ERROR_PAGE, Reason.UNDER_CONSTRUCTION, Reason.SUSPENDED)
_STATUS_OR_LINE = re.compile(r"[45]0\d\b|line \d")
_NAMES_A_FAULT = (Reason.ERROR_PAGE, Reason.SUSPENDED)
_PLAIN_ERROR = Sign(Reason.ERROR_PAGE, Strength.PLAIN)
_CLAUSE_END = re.compile(r"[.!?] | [|–—•·-] |[。！]")


@dataclass(slots=True)
class SignalScores:
    points: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    hints: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    in_title: bool = False  # A strong sign, of a kind that no owner leaves in the title of a working site.


class ParkingSignals:
    def __init__(self, dictionaries: Path | None, targets: HostSignals) -> None:
        self._phrases = Phrases(dictionaries)
        self._targets = targets
        self._markup: dict[bytes, dict[bytes, Sign]] = {}  # By each piece's longest word.
        for entry, reason, _ in read_signs("markup.txt", dictionaries):
            strength, piece = split_strength(entry)
            if spelt := piece.encode().lower():
                word = max(spelt.translate(_LETTERS_ONLY).split(), key=len, default=b"")
                self._markup.setdefault(word, {})[spelt] = Sign(reason, strength)

    def in_headlines(self, page: Page) -> bool:
        """A quick look, at the title and the first headings, for more than a hint."""
        headings = [block.text for block in page.blocks[:60] if block.heading][:2]
        return any(self._phrases.find(" ".join([page.title, *headings])[:400], hints=False))

    def beside_a_menu(self, page: Page) -> bool:
        """A quick look at a short page, for what could outweigh its menu: more than a hint, or any mark of an error."""
        text = " ".join([page.title, page.meta.get("description", ""), *[block.text for block in page.blocks]])
        text = text[:SEARCHED_CHARACTERS]
        signs = (hit.sign for hit in self._phrases.find(text))
        return bool(_STATUS_OR_LINE.search(text)) or any(
            sign.strength is not Strength.HINT or sign.reason in _SAID_IN_ONE_WORD for sign in signs
        )

    def gather(self, page: Page, shape: Shape, html: bytes, header_names: Iterable[str]) -> SignalScores:
        found: dict[Reason, dict[object, float]] = defaultdict(dict)
        words = shape.words
        for clause, is_headline in _clauses(page):
            for hit in self._phrases.find(clause):
                # Phrases that end in the same word are one sign, which counts once in headlines and once below.
                worth = _worth(hit, is_headline, words)
                seen, key = found[hit.sign.reason], (hit.words[-1], is_headline and worth > 0)
                seen[key] = max(worth, seen.get(key, 0))
        if words <= _MARKUP_WORDS and shape.inner_pages < MENU_PAGES:
            for piece, sign in self._in_markup(html, header_names):
                found[sign.reason][piece] = _POINTS[sign.strength]
        if not words:
            for hit in self._in_scripts(html):
                found[hit.sign.reason][hit.words[-1], False] = STRONG
        host, origin = bare_host(page.url), f"{origin_of(page.url)}/"
        for url in dict.fromkeys([link.url for link in page.links[:50] if not link.url.startswith(origin)]):
            if not same_site(bare_host(url), host) and (reason := self._targets.by_target(url)):
                found[reason]["link"] = PLAIN
        evidence = SignalScores()
        for hit in (hit for clause in _CLAUSE_END.split(page.title) for hit in self._phrases.find(clause)):
            # "Page not found" means little in a site's text, and everything as its title.
            says_error = hit.sign == _PLAIN_ERROR and not hit.spare_words
            # An owner may forget "coming soon" in the title, but not in the main heading too.
            says_twice = hit.sign.strength is not Strength.HINT and words <= _MARKUP_WORDS and _is_heading(hit, page)
            if (
                says_error
                or says_twice
                or (hit.sign.strength is Strength.STRONG and hit.sign.reason in _NEVER_LEFT_IN_A_TITLE)
            ):
                evidence.in_title, found[hit.sign.reason][hit.words[-1], True] = True, STRONG + HEADLINE
        for reason, seen in found.items():
            best, *others = worths = sorted(seen.values(), reverse=True)
            evidence.points[reason] = best + min(sum(others) / 3, HEADLINE)
            evidence.hints[reason] = HINT * worths.count(0)
        return evidence

    def _in_markup(self, html: bytes, header_names: Iterable[str]) -> list[tuple[bytes, Sign]]:
        source = (html[:SEARCHED_BYTES] + " ".join(header_names).encode()).lower()
        # One pass finds the words. Only a piece whose longest word is among them needs a pass of its own.
        words = b" ".join(set(source.translate(_LETTERS_ONLY).split()))
        return [
            (piece, sign)
            for word, pieces in self._markup.items()
            if word in words
            for piece, sign in pieces.items()
            if piece in source
        ]

    def _in_scripts(self, html: bytes) -> Iterator[Hit]:
        """A host's page may have a script write its one sentence, to fill in the name. An application is longer."""
        for sentence in _QUOTED_SENTENCE.findall(html.decode()) if len(html) <= _NOTICE_BYTES else ():
            for hit in self._phrases.find(sentence):
                if hit.sign.strength is Strength.STRONG and hit.sign.reason in NO_SITE_HERE:
                    yield hit


def _is_heading(hit: Hit, page: Page) -> bool:
    headings = (block.text for block in page.blocks if block.heading == 1)
    return not hit.spare_words and tuple(words_of(next(headings, ""))) == hit.words


def _worth(hit: Hit, is_headline: bool, words: int) -> float:
    worth = _POINTS[hit.sign.strength]
    if not worth and is_headline and not hit.spare_words and hit.sign.reason in _SAID_IN_ONE_WORD:
        return PLAIN  # "Error" or "Maintenance" is a hint in a text, and more as a whole headline.
    if not worth and is_headline and hit.spare_words <= 2 and hit.sign.reason in _NAMES_A_FAULT:
        return 0.0 if hit.words[0].isdigit() else HEADLINE  # "Website error", and not "404 Pub".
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

"""Find the parking signals in a page's text, markup and links, and total their points for each reason."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.site import Page, Zone
from crawler.core.status import Reason
from crawler.core.substrings import Substrings
from crawler.core.urls import bare_host, origin_of, same_site
from crawler.parking.hosts import HostSignals, read_signal_entries
from crawler.parking.phrases import PhraseMatch, Phrases, Signal, Strength, split_strength, words_of
from crawler.parking.shape import PageShape

STRONG, PLAIN, HEADLINE, HINT = 3.5, 2.0, 1.5, 0.5
SEARCHED_CHARACTERS = 2_000
SEARCHED_BYTES = 40_000
NO_SITE_HERE = (Reason.FOR_SALE, Reason.DEFAULT_PAGE, Reason.SUSPENDED)  # Only a host or a seller says these.
_MESSAGE_CHARACTERS = 200
_NOTICE_BYTES = 10_000
_QUOTED_SENTENCE = re.compile(r"""['"`]([^'"`\n]{20,300}+)(?=['"`])""")
_POINTS = {Strength.STRONG: STRONG, Strength.PLAIN: PLAIN, Strength.HINT: 0.0}
_MARKUP_WORDS = 130  # Markup is searched only on pages with less text, and with no menu.
MENU_PAGES = 4
_NOTICE_WORDS = 60  # On a page with more, "under construction" outside the headline is a remark in passing.
_NEVER_LEFT_IN_A_TITLE = (Reason.FOR_SALE, Reason.BOT_WALL, Reason.ERROR_PAGE)
_SAID_IN_ONE_WORD = (Reason.ERROR_PAGE, Reason.UNDER_CONSTRUCTION, Reason.SUSPENDED)
_STATUS_OR_LINE = re.compile(r"[45]0\d\b|line \d")
_NAMES_A_FAULT = (Reason.ERROR_PAGE, Reason.SUSPENDED)
_PLAIN_ERROR = Signal(Reason.ERROR_PAGE, Strength.PLAIN)
_CLAUSE_END = re.compile(r"[.!?] | [|–—•·-] |[。！]")


@dataclass(slots=True)
class SignalScores:
    points: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    hints: dict[Reason, float] = field(default_factory=lambda: defaultdict(float))
    in_title: bool = False  # A strong signal, of a kind that no owner leaves in the title of a working site.


class ParkingSignals:
    def __init__(self, dictionaries: Path | None, targets: HostSignals) -> None:
        self._phrases = Phrases(dictionaries)
        self._targets = targets
        self._markup: dict[str, Signal] = {}
        for entry, reason, _ in read_signal_entries("markup.txt", dictionaries):
            strength, piece = split_strength(entry)
            self._markup[piece.encode().lower().decode()] = Signal(reason, strength)  # As the page is: in ASCII alone.
        self._pieces = Substrings(self._markup)

    def in_headlines(self, page: Page) -> bool:
        """Whether the title or the first two headings hold more than a hint. It is much cheaper than `score`."""
        headings = [block.text for block in page.blocks[:60] if block.heading][:2]
        return any(self._phrases.find(" ".join([page.title, *headings])[:400], hints=False))

    def outweighs_menu(self, page: Page) -> bool:
        """Whether a short page with a menu needs scoring: it holds more than a hint, or any mark of an error."""
        text = " ".join([page.title, page.meta.get("description", ""), *[block.text for block in page.blocks]])
        text = text[:SEARCHED_CHARACTERS]
        signals = (match.signal for match in self._phrases.find(text))
        return bool(_STATUS_OR_LINE.search(text)) or any(
            signal.strength is not Strength.HINT or signal.reason in _SAID_IN_ONE_WORD for signal in signals
        )

    def has_phrase(self, text: str, reasons: tuple[Reason, ...]) -> bool:
        """Whether a short text holds more than a hint of one of these reasons."""
        matches = self._phrases.find(text, hints=False) if len(text) < _MESSAGE_CHARACTERS else ()
        return any(match.signal.reason in reasons for match in matches)

    def score(
        self, page: Page, shape: PageShape, html: bytes, header_names: Iterable[str], has_contact_form: bool
    ) -> SignalScores:
        """The points of each reason."""
        found: dict[Reason, dict[object, float]] = defaultdict(dict)
        announced: set[object] = set()  # The keys of signals in headlines, and of strong ones in the markup.
        words = shape.words
        for clause, is_headline in _clauses(page):
            for match in self._phrases.find(clause):
                # Phrases that end in the same word are one signal, which counts once in headlines and once below.
                points = _match_points(match, is_headline, words)
                seen, key = found[match.signal.reason], (match.words[-1], is_headline and points > 0)
                seen[key] = max(points, seen.get(key, 0))
                if is_headline:
                    announced.add(key)
        if words <= _MARKUP_WORDS and shape.inner_pages < MENU_PAGES:
            for piece, signal in self._in_markup(html, header_names):
                found[signal.reason][piece] = _POINTS[signal.strength]
                if signal.strength is Strength.STRONG:
                    announced.add(piece)
        if not words:
            for match in self._in_scripts(html):
                found[match.signal.reason][match.words[-1], False] = STRONG
        host, origin = bare_host(page.url), f"{origin_of(page.url)}/"
        for url in dict.fromkeys([link.url for link in page.links[:50] if not link.url.startswith(origin)]):
            if not same_site(bare_host(url), host) and (reason := self._targets.by_target(url)):
                found[reason]["link"] = PLAIN
        if has_contact_form:
            # A captcha that guards a form, and the notes around it, are no wall unless the page announces one.
            found[Reason.BOT_WALL] = {key: points for key, points in found[Reason.BOT_WALL].items() if key in announced}
        scores = SignalScores()
        for match in (match for clause in _CLAUSE_END.split(page.title) for match in self._phrases.find(clause)):
            # "Page not found" means little in a site's text, and everything as its title.
            says_error = match.signal == _PLAIN_ERROR and not match.spare_words
            # An owner may forget "coming soon" in the title, but not in the main heading too.
            says_twice = (
                match.signal.strength is not Strength.HINT and words <= _MARKUP_WORDS and _is_heading(match, page)
            )
            if (
                says_error
                or says_twice
                or (match.signal.strength is Strength.STRONG and match.signal.reason in _NEVER_LEFT_IN_A_TITLE)
            ):
                scores.in_title, found[match.signal.reason][match.words[-1], True] = True, STRONG + HEADLINE
        for reason, seen in found.items():
            if not seen:
                continue
            best, *others = all_points = sorted(seen.values(), reverse=True)
            scores.points[reason] = best + min(sum(others) / 3, HEADLINE)
            scores.hints[reason] = HINT * all_points.count(0)
        return scores

    def _in_markup(self, html: bytes, header_names: Iterable[str]) -> list[tuple[str, Signal]]:
        source = (html[:SEARCHED_BYTES] + " ".join(header_names).encode()).lower()
        return [(piece, self._markup[piece]) for piece in self._pieces.found_in(source)]

    def _in_scripts(self, html: bytes) -> Iterator[PhraseMatch]:
        """A host's page may have a script write its one sentence, to fill in the name. An application is longer."""
        for sentence in _QUOTED_SENTENCE.findall(html.decode()) if len(html) <= _NOTICE_BYTES else ():
            for match in self._phrases.find(sentence):
                if match.signal.strength is Strength.STRONG and match.signal.reason in NO_SITE_HERE:
                    yield match


def _is_heading(match: PhraseMatch, page: Page) -> bool:
    headings = (block.text for block in page.blocks if block.heading == 1)
    return not match.spare_words and tuple(words_of(next(headings, ""))) == match.words


def _match_points(match: PhraseMatch, is_headline: bool, words: int) -> float:
    points = _POINTS[match.signal.strength]
    if not points and is_headline and not match.spare_words and match.signal.reason in _SAID_IN_ONE_WORD:
        return PLAIN  # "Error" or "Maintenance" is a hint in a text, and more as a whole headline.
    if not points and is_headline and match.spare_words <= 2 and match.signal.reason in _NAMES_A_FAULT:
        return 0.0 if match.words[0].isdigit() else HEADLINE  # "Website error", and not "404 Pub".
    # "Coming soon" as a statement is a signal. In the middle of a sentence it is hardly one.
    if match.signal.strength is Strength.PLAIN and match.spare_words > 4:
        return points / 2
    if is_headline:
        return points and points + HEADLINE
    return points / 2 if match.signal.reason is Reason.UNDER_CONSTRUCTION and words > _NOTICE_WORDS else points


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

"""Whether a page is a site at all. Signs earn points, and the more a page holds, the more points it takes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from crawler.reading.addresses import host_of, same_site
from crawler.reading.head import Head
from crawler.reading.parking import UNSEEN_REASONS, ParkingSigns, read_signs
from crawler.reading.phrases import Phrases, Sign, Strength, split_strength
from crawler.reading.shape import Shape, inner_pages, measure_shape
from crawler.site import Page, Zone
from crawler.status import Reason, Status
from crawler.web import Response

# A page past one of these pairs of words and inner pages is a site, and its text is not searched.
_FULL = ((1_500, 0), (500, 4), (250, 8), (0, 25))
_SEARCHED_CHARACTERS = 4_000
_SEARCHED_BYTES = 40_000
_MARKUP_WORDS = 200  # Markup is searched only on pages with less text.

_POINTS = {Strength.STRONG: 3.5, Strength.PLAIN: 2.0, Strength.HINT: 0.0}
_HEADLINE_POINTS = 1.5
_HINT_POINTS, _MOST_HINTS = 0.5, 4
# The bar starts at _LOWEST_BAR, and rises half a point at each of these steps.
_LOWEST_BAR = 1.5
_WORD_STEPS = (20, 45, 80, 130, 200, 350, 600)
_INNER_PAGE_STEPS = (0, 1, 2, 3, 4, 6, 9, 14)

_CLAUSE_END = re.compile(r"[.!?] | [|–—•·-] |[。！]")
_LISTING_TITLE = re.compile(
    r"(?:index of|directory listing (?:for|of)|listing directory|indice di) /|[\w.-]+ - /$", re.I
)
_WALL_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha", "x-dd-b", "x-sucuri-block")


class Judge:
    def __init__(self, dictionaries: Path | None) -> None:
        self._phrases = Phrases(dictionaries)
        self._targets = ParkingSigns(dictionaries)
        self._markup: dict[bytes, Sign] = {}
        for entry, reason, _ in read_signs("markup.txt", dictionaries):
            strength, piece = split_strength(entry)
            if piece:
                self._markup[piece.encode().lower()] = Sign(reason, strength)

    def not_a_site(self, page: Page, head: Head, html: bytes, response: Response) -> Reason | None:
        if any(name in _WALL_HEADERS for name, _ in response.headers):
            return Reason.BOT_WALL
        failed = response.status >= 400
        if not failed and _LISTING_TITLE.match(page.title):
            return Reason.DIRECTORY_LISTING
        for url in filter(None, (page.forward, *page.frames)):
            if reason := self._targets.by_target(url):
                return reason
        inner = inner_pages(page, _inner_pages_of_a_full_page(page.words))
        if inner >= _inner_pages_of_a_full_page(page.words):
            return Reason.ERROR_PAGE if failed else None
        shape = measure_shape(page, head, html, inner)
        points, hints = self._signs(page, shape, html, response)
        if failed:
            return _why_it_failed(points, shape)
        if page.forward:
            return Reason.BOT_WALL if points[Reason.BOT_WALL] >= _POINTS[Strength.STRONG] else None
        return _weigh(points, hints, page, shape)

    def _signs(
        self, page: Page, shape: Shape, html: bytes, response: Response
    ) -> tuple[dict[Reason, float], dict[Reason, float]]:
        """For each reason, the points of its signs and those of its hints."""
        found: dict[Reason, dict[object, float]] = defaultdict(dict)
        for clause, is_headline in _clauses(page):
            for hit in self._phrases.find(clause):
                worth = _POINTS[hit.sign.strength]
                # "Coming soon" as a statement is a sign. In the middle of a sentence it is hardly one.
                if hit.sign.strength is Strength.PLAIN and hit.spare_words > 4:
                    worth /= 2
                elif worth and is_headline:
                    worth += _HEADLINE_POINTS
                seen = found[hit.sign.reason]
                seen[hit.words[-1]] = max(worth, seen.get(hit.words[-1], 0))
        if shape.words <= _MARKUP_WORDS:
            source = (html[:_SEARCHED_BYTES] + " ".join(name for name, _ in response.headers).encode()).lower()
            for piece, sign in self._markup.items():
                if piece in source:
                    found[sign.reason][piece] = _POINTS[sign.strength]
        for link in page.links[:50]:
            if not same_site(host_of(link.url), host_of(page.url)) and (reason := self._targets.by_target(link.url)):
                found[reason]["link"] = _POINTS[Strength.PLAIN]
        points: dict[Reason, float] = defaultdict(float)
        hints: dict[Reason, float] = defaultdict(float)
        for reason, seen in found.items():
            best, *others = sorted(seen.values(), reverse=True)
            points[reason] = best + min(sum(others) / 3, 1.5)
            hints[reason] = _HINT_POINTS * min([best, *others].count(0), _MOST_HINTS)
        return points, hints


def _inner_pages_of_a_full_page(words: int) -> int:
    return next(inner for least, inner in _FULL if words >= least)


def _clauses(page: Page) -> Iterator[tuple[str, bool]]:
    """The start of the text, clause by clause, and whether each is a headline."""
    blocks = [block for block in page.blocks if block.zone is not Zone.NOTICE]
    first_heading = next((block for block in blocks if block.heading), None)
    texts = [(page.title, True), (page.meta.get("description", ""), False)]
    texts += [(text, False) for text in page.images[:5]]
    texts += [(block.text, block.heading == 1 or block is first_heading or block is blocks[0]) for block in blocks]
    room = _SEARCHED_CHARACTERS
    for text, is_headline in texts:
        for clause in _CLAUSE_END.split(text[:room]):
            yield clause, is_headline and (len(text) < 120 or clause == text[: len(clause)])
        if (room := room - len(text) - 5) <= 0:
            break


def _bar(shape: Shape) -> float:
    steps = bisect_left(_WORD_STEPS, shape.words) + bisect_left(_INNER_PAGE_STEPS, shape.inner_pages)
    return _LOWEST_BAR + steps / 2


def _why_it_failed(points: dict[Reason, float], shape: Shape) -> Reason:
    """Servers send some placeholders with an error status, but only a clear sign turns "could not tell" into parked."""
    if points[Reason.BOT_WALL] >= _POINTS[Strength.PLAIN]:
        return Reason.BOT_WALL
    parked = {reason: worth for reason, worth in points.items() if reason.status is Status.PARKED}
    best = max(parked, key=parked.__getitem__, default=None)
    if best and parked[best] >= max(_POINTS[Strength.STRONG], _bar(shape), points[Reason.ERROR_PAGE]):
        return best
    return Reason.ERROR_PAGE


def _shape_points(shape: Shape) -> float:
    """What an unknown provider's page has in common with the known ones."""
    if shape.inner_pages:
        return 0
    points = 1.5 * shape.named_after_domain + 0.5 * shape.names_own_domain
    points += 0.5 * (len(shape.outside_hosts) == 1)
    return points + (1.5 if shape.words <= 12 else 0)


def _weigh(points: dict[Reason, float], hints: dict[Reason, float], page: Page, shape: Shape) -> Reason | None:
    bar = _bar(shape)
    wants_script = points.pop(Reason.NEEDS_JAVASCRIPT, 0) > 0
    is_shell = (
        shape.inner_pages == 0
        and not page.frames
        and (
            (shape.has_program and shape.words <= 12 and not shape.has_contact) or (wants_script and shape.words <= 40)
        )
    )
    totals = {reason: worth + hints[reason] for reason, worth in points.items() if worth}
    walls = {reason: worth for reason, worth in totals.items() if reason in UNSEEN_REASONS}
    parked = {reason: worth for reason, worth in totals.items() if reason not in walls}
    best = max(parked, key=parked.__getitem__, default=None)
    wall = max(walls, key=walls.__getitem__, default=None)
    if wall and walls[wall] >= bar + shape.has_contact and not (best and points[best] >= points[wall]):
        return wall

    score = sum(worth for reason, worth in hints.items() if reason not in UNSEEN_REASONS and reason is not best)
    if best:
        score += parked[best] + (sum(parked.values()) - parked[best]) / 3
    score = min(score, 2.0) if best is None else score
    if not (is_shell or page.frames):
        score += _shape_points(shape)
    if shape.has_contact:
        bar += 0.5 if best and points[best] >= _POINTS[Strength.PLAIN] else 1.5
    if score >= bar and (best or not is_shell):
        if best is None and shape.words == 0 and not shape.pictures:
            return Reason.BLANK
        return _most_specific(best, points) if best else Reason.PLACEHOLDER
    return Reason.NEEDS_JAVASCRIPT if is_shell else None


def _most_specific(best: Reason, points: dict[Reason, float]) -> Reason:
    """A page that offers its name for sale, or is suspended, also says all that a plain placeholder says."""
    if best is Reason.PLACEHOLDER:
        for reason in (Reason.FOR_SALE, Reason.SUSPENDED):
            if points[reason] >= _POINTS[Strength.STRONG]:
                return reason
    return best

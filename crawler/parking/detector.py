"""Tell a working site's page from a parked page, a bot wall, an error page or an empty application.

Signals earn points for each reason. The threshold that they must reach rises with the page's words and links.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from selectolax.lexbor import LexborNode

from crawler.core.site import Page
from crawler.core.status import Reason, Status
from crawler.core.web import Response
from crawler.parking.challenges import has_captcha, has_challenge_markup, is_challenge
from crawler.parking.filler import FillerText
from crawler.parking.hosts import UNSEEN_REASONS, HostSignals
from crawler.parking.shape import PageShape, inner_pages, lists_files, measure_shape
from crawler.parking.signals import (
    HEADLINE,
    HINT,
    MENU_PAGES,
    NO_SITE_HERE,
    PLAIN,
    STRONG,
    ParkingSignals,
    SignalScores,
)
from crawler.parsing.forms import is_contact_form, is_message_form
from crawler.parsing.head import PageHead

# A page with this many words and inner pages is a site, unless its title or first headings hold a signal.
_FULL = ((450, 0), (200, 1), (130, 2), (0, 4))
# The threshold starts at _LOWEST_BAR, and rises half a point past each of these steps.
_LOWEST_THRESHOLD = 1.5
_WORD_STEPS = (20, 45, 80, 130, 200, 350, 600, 900, 1_200, 1_500, 2_000)
_INNER_PAGE_STEPS = (0, 1, 2, 3, 4, 6, 9, 14, 20, 29)
_HARDLY_ANY_WORDS = 12
_MENU_WORDS = 80  # Up to here, a menu may be all that a page has of a site.
_MOST_HINT_POINTS = 2.0
_WORDS_A_HINT = 12  # A page with hints this close together speaks of little else, and all of them count.
_TITLE_THRESHOLD = STRONG + HEADLINE  # The highest, for a page whose title plainly says what it is.

_PARKED = tuple(reason for reason in Reason if reason.status is Status.PARKED)
_WALLS = (Reason.BOT_WALL, Reason.ERROR_PAGE)
_LEAD_TO_NO_SITE = (Reason.BOT_WALL, Reason.FOR_SALE, Reason.SUSPENDED, Reason.DEFAULT_PAGE, Reason.PLACEHOLDER)
_LISTING_TITLE = re.compile(
    r"(?:index of|directory listing (?:for|of)|listing directory|indice di) /|[\w.-]+ - /$", re.I
)
_CHALLENGE_WORDS = 400  # A challenge may explain itself at length, but it has no menu and no address.
_CAPTCHA_PAGE_WORDS = 60


class ParkingDetector:
    def __init__(self, dictionaries: Path | None) -> None:
        self._dictionaries = dictionaries
        self._targets = HostSignals(dictionaries)
        self._signals = ParkingSignals(dictionaries, self._targets)
        self._filler = FillerText(dictionaries)

    def is_stock_message(self, text: str) -> bool:
        """Whether it is an error message, or a text that a framework puts into every new application."""
        return self._signals.has_phrase(text, UNSEEN_REASONS)

    def is_stock_description(self, text: str) -> bool:
        return self.is_stock_message(text) or self._filler.is_filler(text)

    def not_a_site(
        self, page: Page, head: PageHead, html: bytes, response: Response, forms: list[LexborNode]
    ) -> Reason | None:
        """Why this page would not be a working site if it were the home page, or None."""
        if is_challenge(response) or self._is_challenge_page(page, html, forms):
            return Reason.BOT_WALL
        failed = response.status >= 400
        if not failed:
            if _LISTING_TITLE.match(page.title) or lists_files(page):
                return Reason.DIRECTORY_LISTING
            for url in filter(None, (page.forward, *page.frames)):
                if reason := self._targets.by_target(url):
                    return reason
            if self._filler.fills(page):
                return Reason.DEFAULT_PAGE
            if _is_full(page) and not self._signals.in_headlines(page):
                return None
        inner = inner_pages(page, _INNER_PAGE_STEPS[-1] + 1)
        if not failed and inner >= MENU_PAGES and page.words <= _MENU_WORDS and not self._signals.outweighs_menu(page):
            return None
        shape = measure_shape(page, head, html, inner)
        header_names = [name for name, _ in response.headers]
        scores = self._signals.score(page, shape, html, header_names, any(map(is_contact_form, forms)))
        if failed:
            return _error_status_reason(scores, shape, response.status)
        if page.forward:
            # Walls reload, and placeholders pass on to their provider. Other notices may lead to the real site.
            reason = _best_reason(scores, _LEAD_TO_NO_SITE)
            return reason if scores.points[reason] >= max(STRONG, _threshold(shape)) else None
        return _decide(scores, shape, page, any(map(is_message_form, forms)))

    def _is_challenge_page(self, page: Page, html: bytes, forms: list[LexborNode]) -> bool:
        """Whether it has a challenge's markup or a lone captcha, and nothing of a site."""
        if page.words > _CHALLENGE_WORDS or inner_pages(page, 2) >= 2 or page.facts.vat_number or page.facts.postcode:
            return False
        if any(map(is_contact_form, forms)):
            return False
        lone_captcha = page.words <= _CAPTCHA_PAGE_WORDS and has_captcha(html)
        return lone_captcha or has_challenge_markup(html, self._dictionaries)


def _is_full(page: Page) -> bool:
    if page.words <= _MENU_WORDS:
        return False
    enough = next(inner for words, inner in _FULL if page.words >= words)
    if inner_pages(page, enough) >= enough:
        return True
    # A site of one page has a menu of its own sections.
    return enough == 1 and len({link.fragment for link in page.links[:30] if link.url == page.url} - {"", "#"}) >= 3


def _threshold(shape: PageShape) -> float:
    steps = bisect_left(_WORD_STEPS, shape.words) + bisect_left(_INNER_PAGE_STEPS, shape.inner_pages)
    return _LOWEST_THRESHOLD + steps / 2


def _best_reason(scores: SignalScores, reasons: Iterable[Reason]) -> Reason:
    return max(reasons, key=lambda reason: (scores.points[reason], scores.hints[reason]))


def _score(scores: SignalScores, reasons: tuple[Reason, ...], shape: PageShape) -> float:
    """The best reason's points, a third of the others', and the hints of all."""
    *others, best = sorted(scores.points[reason] for reason in reasons)
    hints = sum(scores.hints[reason] for reason in reasons)
    # A web designer's card speaks of hosting too, but does not keep linking to one provider.
    most = _MOST_HINT_POINTS + HINT * (best >= PLAIN) + (shape.provider_links >= 2)
    if hints / HINT * _WORDS_A_HINT >= shape.words and (best or not shape.inner_pages):
        most += _MOST_HINT_POINTS
    return best + sum(others) / 3 + min(hints, most)


def _error_status_reason(scores: SignalScores, shape: PageShape, status: int) -> Reason:
    """The reason for a 4xx or 5xx.

    Some default and suspension pages come with a 4xx. Only a clear signal turns "could not tell" into parked.
    """
    if scores.points[Reason.BOT_WALL] >= PLAIN:
        return Reason.BOT_WALL
    parked = _parked_reason(scores)
    needed = max(STRONG + HEADLINE * (status in (404, 410)), _threshold(shape), scores.points[Reason.ERROR_PAGE] + HINT)
    return parked if status < 500 and status != 429 and scores.points[parked] >= needed else Reason.ERROR_PAGE


def _decide(scores: SignalScores, shape: PageShape, page: Page, takes_messages: bool) -> Reason | None:
    if shape.is_stack_trace:
        return Reason.ERROR_PAGE
    threshold = min(_threshold(shape), _TITLE_THRESHOLD) if scores.in_title else _threshold(shape)
    wall, parked = _best_reason(scores, _WALLS), _parked_reason(scores)
    wall_points, parked_points = scores.points[wall], max(scores.points[reason] for reason in _PARKED)
    wall_score = _score(scores, _WALLS, shape) + shape.is_technical + shape.status_as_title
    wall_score += STRONG * shape.status_as_heading
    parked_score = _score(scores, _PARKED, shape)
    wall_threshold = threshold + (shape.has_contact and not scores.in_title) * (HINT if wall_points >= STRONG else 1.5)
    # A host that says "not found", and then that it has no site for this name, has not failed.
    explained = wall is Reason.ERROR_PAGE and parked in NO_SITE_HERE and scores.points[parked] >= STRONG
    if explained and parked_score >= min(_threshold(shape), _TITLE_THRESHOLD):
        return parked
    if wall_score >= wall_threshold and (wall_points, wall_score) > (parked_points, parked_score):
        return wall

    is_shell = not page.frames and _is_shell(scores, shape)
    if is_shell and parked_points < PLAIN:
        return Reason.NEEDS_JAVASCRIPT
    # A visiting card may give a form in place of its address.
    is_card = takes_messages and shape.words >= _HARDLY_ANY_WORDS // 2 and not (parked_score or shape.domain_as_heading)
    if not (is_shell or page.frames or shape.inner_pages or is_card):
        parked_score += _shape_points(shape)
    elif shape.domain_as_heading and parked_score >= PLAIN:
        parked_score += HEADLINE
    if shape.has_contact and shape.provider_links < 3:  # Or else it is the provider's.
        threshold += HINT if parked_points >= PLAIN else 1.5
    if parked_score < threshold:
        return Reason.NEEDS_JAVASCRIPT if is_shell else None
    if parked_points:
        return parked
    if scores.points[Reason.NEEDS_JAVASCRIPT] >= PLAIN:
        return Reason.NEEDS_JAVASCRIPT
    if shape.words <= _HARDLY_ANY_WORDS and wall_score >= 1 and wall_score > _score(scores, _PARKED, shape):
        return wall
    return Reason.PLACEHOLDER if shape.words or page.images or page.links else Reason.BLANK


def _is_shell(scores: SignalScores, shape: PageShape) -> bool:
    """Whether what the page has to say may all be in its scripts."""
    if not shape.has_script or shape.inner_pages:
        return False
    if shape.has_mount_point or scores.points[Reason.NEEDS_JAVASCRIPT]:
        return shape.words <= 40 and not shape.has_contact
    says_parked = _score(scores, _PARKED, shape) > 0 or shape.domain_as_heading
    return shape.words <= (0 if says_parked else _HARDLY_ANY_WORDS) and not shape.has_contact


def _shape_points(shape: PageShape) -> float:
    """Points for looking like a placeholder in any language: few words, a domain as heading, links to one provider."""
    points = max(1.0 * shape.domain_as_title, 1.5 * shape.domain_as_heading) + 0.5 * shape.echoes_own_domain
    points += 0.5 * (shape.provider_links > 0) + 0.5 * (shape.provider_links >= 3)
    if shape.is_illustrated or shape.has_contact or shape.words > _WORD_STEPS[1]:
        return points
    if shape.words <= (_HARDLY_ANY_WORDS // 2 if shape.has_email else _HARDLY_ANY_WORDS):
        return points + 1.5
    return (
        points + 0.5 + 0.5 * (shape.is_unlisted or (shape.words <= _WORD_STEPS[0] and not shape.has_descriptive_title))
    )


def _parked_reason(scores: SignalScores) -> Reason:
    """The best parked reason. A specific one is preferred, since such pages also say what any placeholder says."""
    specific = _best_reason(scores, (reason for reason in _PARKED if reason is not Reason.PLACEHOLDER))
    clear = scores.points[specific] >= min(STRONG, scores.points[Reason.PLACEHOLDER] + HINT)
    return specific if clear else Reason.PLACEHOLDER

"""Recognise a theme that was installed and never filled in, by its dummy text."""

from pathlib import Path

from crawler.core.site import Page, Zone
from crawler.core.status import Reason
from crawler.parking.hosts import read_signal_entries
from crawler.parking.phrases import words_of
from crawler.parsing.walk import PhraseFilter

MIN_SENTENCE_CHARACTERS = 50  # Shorter blocks are headings and buttons, which a theme fills with real words.
MIN_FILLER_CHARACTERS = 100
MAX_OWN_CHARACTERS = 1_500  # A page with more text of its own is a site, however much filler is left in it.
OWN_PARAGRAPH_CHARACTERS = 200  # From here on, the filler must be four times the page's own text, and not twice.
_SAMPLED_CHARACTERS = 120


class FillerText:
    """The words and phrases of parking/filler.txt."""

    def __init__(self, dictionaries: Path | None) -> None:
        self._words: set[str] = set()
        self._phrases: list[str] = []
        for entry, _, _ in read_signal_entries("filler.txt", dictionaries, (Reason.DEFAULT_PAGE,)):
            for words in filter(None, map(words_of, entry.split(","))):
                if len(words) == 1:
                    self._words.add(words[0])
                else:
                    self._phrases.append(" ".join(words))
        self._filter = PhraseFilter([*self._words, *self._phrases])

    def fills(self, page: Page) -> bool:
        """Whether most of the page's sentences are filler, and it names no owner by a VAT number."""
        filler = own = 0
        for block in page.blocks:
            if len(block.text) >= MIN_SENTENCE_CHARACTERS and block.zone is Zone.MAIN:
                if self.is_filler(block.text):
                    filler += len(block.text)
                elif (own := own + len(block.text)) > MAX_OWN_CHARACTERS:
                    return False
        times = 2 if own < OWN_PARAGRAPH_CHARACTERS else 4
        return filler >= max(MIN_FILLER_CHARACTERS, times * own) and not page.facts.vat_number

    def is_filler(self, text: str) -> bool:
        if not self._filter.may_match(sample := text[:_SAMPLED_CHARACTERS]):
            return False
        words = words_of(sample)
        if 2 * sum([word in self._words for word in words]) > len(words):
            return True
        start = " ".join(words)
        return any(phrase in start for phrase in self._phrases)

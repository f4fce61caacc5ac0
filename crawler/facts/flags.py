"""Flag gambling, adult content, pharmacy spam and bare login forms, with the words that gave them away."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from selectolax.lexbor import LexborNode

from crawler.core.dictionaries import find
from crawler.core.errors import InputError
from crawler.core.site import Flag, FlagEvidence, Page, Zone
from crawler.core.textfile import read_entries
from crawler.parking.phrases import unspaced_characters, words_of
from crawler.parsing.forms import is_login_form
from crawler.parsing.walk import PhraseFilter

SEARCHED_CHARACTERS = 20_000
MAX_EVIDENCE = 8  # Phrases or links shown for one flag.
MIN_TOPIC_PHRASES = 2  # Different ones.
MIN_OFFERS = 2  # Different ones, after each innocent phrase has cancelled OFFERS_AN_INNOCENT of them.
OFFERS_AN_INNOCENT = 2
MIN_DENSITY = 0.03  # Topic and offer phrases for each word of the page.
MAX_LOGIN_WORDS = 80
_CONTENT_FLAGS = (Flag.GAMBLING, Flag.ADULT, Flag.PHARMA)


class _Section(StrEnum):
    TOPIC = "topic"  # Names the subject, as an article would too.
    OFFER = "offer"  # Sells it.
    INNOCENT = "innocent"  # Said by those who report on it, treat it or are licensed for it.


@dataclass(frozen=True, slots=True)
class _Entry:
    words: list[str]
    written: str
    flag: Flag
    section: _Section


class FlagWords:
    """The phrases of dictionaries/flags."""

    def __init__(self, dictionaries: Path | None) -> None:
        self._by_first_word: dict[str, list[_Entry]] = {}
        topics = []
        for flag in (*_CONTENT_FLAGS, Flag.HIDDEN_LINKS):
            for path in find(f"flags/{flag}.txt", dictionaries):
                for entry in _read_entries(path, flag):
                    alike = self._by_first_word.setdefault(entry.words[0], [])
                    if all((entry.words, flag) != (other.words, other.flag) for other in alike):
                        alike.append(entry)
                    if entry.section is _Section.TOPIC and flag in _CONTENT_FLAGS:
                        topics.append(entry.written)
        self._topics = PhraseFilter(topics)

    def may_match(self, text: str) -> bool:
        """A quick test that nearly all ordinary pages fail: whether the text may name a flag's topic."""
        return self._topics.may_match(text) or unspaced_characters(text[:300]) > 0

    def spam_phrases(self, text: str) -> set[str]:
        """The topic phrases of any flag that the text holds."""
        found = self._find(words_of(text[:SEARCHED_CHARACTERS]))
        return {entry.written for entry in found if entry.section is _Section.TOPIC}

    def content_flags(self, page: Page) -> Iterator[FlagEvidence]:
        """The flags of a page that is largely about a topic, and offers it."""
        texts = [page.title, page.meta.get("description", ""), *page.types]
        texts += [block.text for block in page.blocks if block.zone is not Zone.NOTICE]
        text = " ".join(texts)[:SEARCHED_CHARACTERS]
        topics = self._topics.count(text)
        if topics < max(MIN_TOPIC_PHRASES, MIN_DENSITY * text.count(" ") / 4) and not unspaced_characters(text[:300]):
            return  # Far too few, by a count that is quick and rough.
        words = words_of(text)
        found = self._find(words)
        for flag in _CONTENT_FLAGS:
            topic, offers, innocent = (
                Counter(entry.written for entry in found if entry.flag is flag and entry.section is section)
                for section in _Section
            )
            if (
                len(topic) >= MIN_TOPIC_PHRASES
                and len(offers) - OFFERS_AN_INNOCENT * len(innocent) >= MIN_OFFERS
                and min(2 * topic.total(), topic.total() + offers.total()) >= MIN_DENSITY * len(words)
            ):
                phrases = [*offers.most_common(MAX_EVIDENCE // 2), *topic.most_common(MAX_EVIDENCE // 2)]
                yield FlagEvidence(flag, page.url, tuple(phrase for phrase, _ in phrases))

    def _find(self, words: list[str]) -> list[_Entry]:
        return [
            entry
            for start, word in enumerate(words)
            for entry in self._by_first_word.get(word, ())
            if words[start : start + len(entry.words)] == entry.words
        ]


def _read_entries(path: Path, flag: Flag) -> Iterator[_Entry]:
    section = _Section.TOPIC
    for number, line in read_entries(path):
        if line.startswith("["):
            try:
                section = _Section(line.strip("[],; \t").lower())
            except ValueError:
                raise InputError(f"{path}, line {number}: {line} is not one of {', '.join(_Section)}") from None
            continue
        for phrase in filter(None, (part.strip(' "') for part in line.replace(";", ",").replace("\t", ",").split(","))):
            if not (words := words_of(phrase)):
                raise InputError(f"{path}, line {number}: {phrase!r} has no word in it")
            yield _Entry(words, phrase, flag, section)


def login_flag(page: Page, forms: Sequence[LexborNode]) -> FlagEvidence | None:
    """The flag of a page that holds a login form and little else."""
    if page.words > MAX_LOGIN_WORDS:
        return None
    for form in filter(is_login_form, forms):
        target = (form.attributes.get("action") or "").strip()[:200]
        return FlagEvidence(Flag.LOGIN, page.url, (f"a password is sent to {target or 'the same page'}",))
    return None


def site_flags(pages: Sequence[Page]) -> tuple[FlagEvidence, ...]:
    """Each flag of a site, from the first page that has it. The start page comes first in `pages`.

    A login form counts only on the start page, and hidden links on any page. The other flags count on the start page
    or on two others, since one inner page may be an article or an advertisement.
    """
    flags = []
    for flag in Flag:
        found = [one for page in pages if not page.outside for one in page.flags if one.flag is flag]
        enough = 1 if flag is Flag.HIDDEN_LINKS else 2
        if found and (found[0].url == pages[0].url or (flag is not Flag.LOGIN and len(found) >= enough)):
            flags.append(found[0])
    return tuple(flags)

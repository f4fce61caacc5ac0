"""From running text to lemmas, in one language."""

from array import array
from functools import cache, lru_cache

import numpy as np

from classify.languages import Language, load_languages
from classify.lexicon import Lexicon, WordMap, load_lexicon
from classify.tokens import Tokenizer, fold_word, plain_tokenizer

BREAK = "¶"  # Stands between two blocks of text, so that no phrase spans them.
END = array("q", [1 << 62]).tobytes()  # Its number, which is above that of any lemma.
NUMBER_BYTES = len(END)
MAX_WORD_LETTERS = 40
MAX_CACHED = 100_000
MIN_STEM = 5
MIN_PART = 4


class Lemmatiser(dict[str, bytes]):
    """Maps whatever stands between two spaces to the packed numbers of its lemmas, and remembers the answer."""

    def __init__(self, language: Language, lexicon: Lexicon, tokenize: Tokenizer = plain_tokenizer) -> None:
        super().__init__()
        self.language = language
        self._lexicon = lexicon
        self._tokenize = tokenize
        # Pages quote other languages, so a word that its own language lacks is looked up in the base lexicon.
        others = [code for code in lexicon.base_languages if code != language.code]
        self._order = [language.code, *others] if language.code in lexicon.forms else []
        self.lemma = lru_cache(MAX_CACHED // 10)(self._lemma)
        self._lemmas_of = lru_cache(MAX_CACHED // 4)(self._find_lemmas)
        self.stop_words = frozenset(map(self.lemma, language.stop_words))
        numbers = np.array([lexicon.number(word) for word in self.stop_words], np.int64)
        self.stop_numbers = WordMap.of(numbers, np.ones(len(numbers), np.int8))

    def __missing__(self, chunk: str) -> bytes:
        if len(chunk) > 2 * MAX_WORD_LETTERS:
            return b""
        if len(self) >= MAX_CACHED:
            self.clear()
        numbers = array("q", map(self._lexicon.number, self.lemmas(chunk))).tobytes()
        self[chunk] = numbers = END if chunk == BREAK else numbers
        return numbers

    def lemmas(self, text: str) -> list[str]:
        if "://" in text or "@" in text:
            return []
        found: list[str] = []
        for form in (text.lower(),) if text.isascii() and text.isalpha() else self._tokenize(fold_word(text)):
            found += self._lemmas_of(form)
        return found

    def _find_lemmas(self, form: str) -> tuple[str, ...]:
        if lemma := self._known(form):
            return (lemma,)
        return (self._guessed(form), *self._halves(form)) if len(form) <= MAX_WORD_LETTERS else ()

    def number(self, form: str) -> int:
        return self._lexicon.number(self.lemma(form))

    def _lemma(self, form: str) -> str:
        return self._known(form) or self._guessed(form)

    def is_native(self, form: str) -> bool:
        return form in self.language.stop_words or self._lexicon.lemma(form, self.language.code) is not None

    def _known(self, form: str) -> str | None:
        if lemma := self.language.lemmas.get(form):
            return lemma
        if form in self.language.stop_words or form.isdigit():
            return form
        for code in self._order:
            if lemma := self._lexicon.lemma(form, code):
                return lemma
        return None

    def _guessed(self, form: str) -> str:
        """The lemma of a known form with the same stem, or else the stem."""
        stem = form
        for ending in self.language.endings:
            if form.endswith(ending) and len(form) - len(ending) >= (MIN_STEM if self._order else MIN_PART - 1):
                stem = form.removesuffix(ending)
                break
        if len(stem) >= MIN_STEM:
            for ending in ("", *self.language.endings):
                if lemma := self._lexicon.lemma(stem + ending, self.language.code):
                    return lemma
        return stem

    def _halves(self, form: str) -> tuple[str, ...]:
        forms = self._lexicon.forms.get(self.language.code)
        if not self.language.compounds or forms is None:
            return ()
        for first in reversed(forms.trie.prefixes(form[:-MIN_PART])):
            for rest in (form[len(first) :], form[len(first) :].removeprefix("s")):
                if len(first) >= MIN_PART and rest in forms.trie:
                    return self.lemma(first), self.lemma(rest)
        return ()


@cache
def shipped_lemmatisers() -> dict[str, Lemmatiser]:
    """The classifiers and the search index share them, so that a word is looked up once."""
    return {code: Lemmatiser(language, load_lexicon()) for code, language in load_languages().items()}

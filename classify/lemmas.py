"""From running text to lemmas, in one language."""

from itertools import chain

from classify.languages import Language
from classify.lexicon import Lexicon
from classify.tokens import Tokenizer, fold, plain_tokenizer

BREAK = "¶"  # Stands between two blocks of text, so that no phrase spans them. Its lemma is "".
MAX_WORD_LETTERS = 40
MAX_CACHED = 60_000
MIN_STEM = 5
MIN_PART = 4


class Lemmatiser(dict[str, tuple[str, ...]]):
    """Maps whatever stands between two spaces to its lemmas, and remembers the answer."""

    def __init__(self, language: Language, lexicon: Lexicon, tokenize: Tokenizer = plain_tokenizer) -> None:
        super().__init__()
        self.language = language
        self._lexicon = lexicon
        self._tokenize = tokenize
        # Pages quote other languages, so a word that its own language lacks is looked up in the rest.
        self._order = sorted(lexicon.forms, key=lambda code: code != language.code)
        if language.code not in lexicon.forms:
            self._order = []
        self.stop_words = frozenset(map(self.lemma, language.stop_words))

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if chunk == BREAK:
            return ("",)
        if len(chunk) > 2 * MAX_WORD_LETTERS or "://" in chunk or "@" in chunk:
            return ()
        if len(self) >= MAX_CACHED:
            self.clear()
        found: list[str] = []
        for form in self._tokenize(fold(chunk)):
            if lemma := self._known(form):
                found.append(lemma)
            elif len(form) <= MAX_WORD_LETTERS:
                found += (self._guessed(form), *self._halves(form))
        self[chunk] = lemmas = tuple(found)
        return lemmas

    def of_text(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self.__getitem__, text.split())))

    def lemma(self, form: str) -> str:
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

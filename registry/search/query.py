"""From what a user types to the terms to look for: words, "phrases", OR between two of them, and -unwanted ones."""

import re
from typing import NamedTuple

from classify.tokens import tokens
from crawler.core.errors import InputError
from registry.core.search_terms import term_reader
from registry.search.related import related_words
from registry.store.search_index import Clause, TermQuery

MAX_QUERY_CHARACTERS = 1_000
MAX_QUERY_WORDS = 40
_QUOTES = str.maketrans("“”„«»", '"""""')
_PART = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')


class ParsedQuery(NamedTuple):
    exact: TermQuery
    widened: TermQuery
    added: dict[str, list[str]]  # For each word typed, the related words that `widened` also takes.


def parse_query(text: str, *, widen: bool = False) -> ParsedQuery:
    """Stop-words outside quotes are left out, unless there is nothing else."""
    if len(text) > MAX_QUERY_CHARACTERS or len(tokens(text)) > MAX_QUERY_WORDS:
        raise InputError(f"a search takes {MAX_QUERY_WORDS} words and {MAX_QUERY_CHARACTERS:,} characters at most")
    groups: list[list[tuple[str, bool]]] = []  # The alternatives of each clause, and whether each was quoted.
    excluded: Clause = ()
    joins = False
    for minus, quoted, word in _PART.findall(text.translate(_QUOTES)):
        if word in ("OR", "AND") and groups and not minus:
            joins = word == "OR"
        elif minus:
            excluded += phrases_of(quoted or word)
        elif phrases_of(quoted or word):
            groups += [] if joins else [[]]
            groups[-1].append((quoted or word, bool(quoted)))
            joins = False
    if not groups:
        raise InputError("a search needs a word to look for")
    stop_words = _stop_words(tokens(text))
    telling = [group for group in groups if any(quoted or set(tokens(word)) - stop_words for word, quoted in group)]
    exact, widened, added = [], [], dict[str, list[str]]()
    for group in telling or groups:
        clause = tuple(phrase for word, _ in group for phrase in phrases_of(word))
        related = {word: _related(word) for word, quoted in group if widen and not quoted}
        added |= {word: words for word, words in related.items() if words}
        exact.append(clause)
        widened.append(tuple(dict.fromkeys([*clause, *((word,) for words in related.values() for word in words)])))
    return ParsedQuery(TermQuery(tuple(exact), excluded), TermQuery(tuple(widened), excluded), added)


def phrases_of(text: str) -> Clause:
    """The text's terms as each language reads it, since a page is indexed in its own."""
    read = (tuple(language.of(text).split()) for language in term_reader().languages.values())
    return tuple(dict.fromkeys(filter(None, read)))


def _stop_words(forms: list[str]) -> frozenset[str]:
    """Those of the language that knows most of these words: `car` is one in French, and not in English."""
    lemmatisers = [language.lemmatiser for language in term_reader().languages.values()]
    known = [sum(map(lemmatiser.is_native, forms)) for lemmatiser in lemmatisers]
    likeliest = (it.language.stop_words for it, count in zip(lemmatisers, known, strict=True) if count == max(known))
    return frozenset.intersection(*likeliest)


def _related(word: str) -> list[str]:
    lemmas = [phrase[0] for phrase in phrases_of(word) if len(phrase) == 1]
    found = (other for lemma in lemmas for other in related_words(term_reader().lexicon, lemma))
    return [other for other in dict.fromkeys(found) if other not in lemmas]

"""The passage of a site that best shows why it matches a query."""

from itertools import islice

from msgspec import Struct

from crawler.core.site import Site
from registry.core.search_terms import END, passages, term_reader
from registry.store.search_index import StoredTerms, TermQuery

SNIPPET_WORDS = 28
MAX_SNIPPET_CHARACTERS = 400
_WORDS_BEFORE = 8
_SENTENCE_TERMS = 12  # A passage this long says more than a menu's entry.


class Snippet(Struct, frozen=True):
    text: str = ""
    url: str | None = None  # Of its page.
    highlights: tuple[tuple[int, int], ...] = ()  # The start and end in `text` of each word that matched.


def snippet_of(site: Site, terms: StoredTerms, query: TermQuery) -> Snippet:
    """The passage is chosen on the stored terms, so that only that one has to be read again."""
    clauses = [[f" {' '.join(phrase)} " for phrase in clause] for clause in query.required]
    runs = [f" {run}" for run in terms.body.split(f"{END} ")]

    def merit(place: int) -> tuple[int, int]:
        run = runs[place]
        return sum(any(p in run for p in clause) for clause in clauses), min(run.count(" "), _SENTENCE_TERMS)

    passage = next(islice(passages(site), max(range(len(runs)), key=merit), None), None)
    if passage is None:
        return Snippet()
    language, words = term_reader().for_page(passage.page, site.domain), passage.text.split()
    owners = [(term, place) for place, word in enumerate(words) for term in language[word].split()]
    sequence = tuple(term for term, _ in owners)
    matched = {
        place
        for phrase in {phrase for clause in query.required for phrase in clause}
        for start in range(len(sequence))
        if sequence[start] == phrase[0] and sequence[start : start + len(phrase)] == phrase
        for _, place in owners[start : start + len(phrase)]
    }
    first = max(0, min(min(matched, default=0) - _WORDS_BEFORE, len(words) - SNIPPET_WORDS))
    text, highlights = "… " if first else "", []
    for place, word in enumerate(words[first:], first):
        if place >= first + SNIPPET_WORDS or len(text) + len(word) > MAX_SNIPPET_CHARACTERS:
            text += "…"
            break
        if place in matched:
            highlights.append((len(text), len(text) + len(word)))
        text += f"{word} "
    return Snippet(text.rstrip(), passage.page.url, tuple(highlights))

"""A site's text as terms for full-text search: its lemmas, in order, so that case, accents and inflection drop out."""

import hashlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from classify.lemmas import MAX_CACHED, Lemmatiser, shipped_lemmatisers
from classify.lexicon import load_lexicon
from crawler.core.site import Page, Site, Zone

FORMAT = 1  # Raise it when the terms of a site change, and `tld-census index` makes them again.
MAX_TERMS = 16_000  # PostgreSQL keeps no later position.
END = "x0"  # Follows each passage, so that no phrase spans two. No lemma mixes letters and digits.
_MAX_HEAD_CHARACTERS = 500  # Of each passage.
_MAX_CHUNK_CHARACTERS = 200
_DESCRIPTIONS = ("description", "og:description", "keywords")


class SitePassage(NamedTuple):
    """A title, description or block of text, and its page."""

    text: str
    page: Page


class Terms(NamedTuple):
    """Lemmas with a space after each. The `head` is what the site says it is, and weighs more in a search."""

    version: str
    head: str
    body: str


def passages(site: Site) -> Iterator[SitePassage]:
    """Each distinct passage of the site's own pages, without cookie notices."""
    seen, notice = {""}, Zone.NOTICE
    for page in site.pages:
        if page.outside:
            continue
        blocks = [block.text for block in page.blocks if block.text not in seen and block.zone is not notice]
        for text in (*blocks, *(page.meta.get(name, "") for name in _DESCRIPTIONS), page.title, *page.images):
            if text not in seen:
                seen.add(text)
                yield SitePassage(text, page)


class ChunkTerms(dict[str, str]):
    """Maps whatever stands between two spaces to its terms in one language, and remembers the answer."""

    def __init__(self, lemmatiser: Lemmatiser) -> None:
        super().__init__()
        self.lemmatiser = lemmatiser

    def __missing__(self, chunk: str) -> str:
        if len(chunk) > _MAX_CHUNK_CHARACTERS:
            return ""
        if len(self) >= MAX_CACHED:
            self.clear()
        # The lemmatiser would pass over a URL or an e-mail address.
        lemmas = self.lemmatiser.lemmas(chunk.replace("@", " ").replace("://", " "))
        self[chunk] = terms = " ".join([*lemmas, ""])
        return terms

    def of(self, text: str) -> str:
        return "".join(map(self.__getitem__, text.split()))


class TermReader:
    """Reads with the shipped languages alone, so that an index does not depend on a night's --dictionaries."""

    def __init__(self) -> None:
        self.lexicon = load_lexicon()
        self.languages = {code: ChunkTerms(lemmatiser) for code, lemmatiser in sorted(shipped_lemmatisers().items())}
        languages = {code: terms.lemmatiser.language for code, terms in self.languages.items()}
        rules = [(code, sorted(it.endings), sorted(it.stop_words), it.lemmas) for code, it in languages.items()]
        sizes = [len(forms.trie) for forms in self.lexicon.forms.values()]
        self.version = hashlib.sha256(repr((FORMAT, self.lexicon.digest, sizes, rules)).encode()).hexdigest()[:8]

    def for_page(self, page: Page, domain: str) -> ChunkTerms:
        """For a language that is not known, that of the name's ending. A query is tried in every language."""
        if page.language in self.languages:
            return self.languages[page.language]
        tld, known = domain.rpartition(".")[2], list(self.languages.values())
        return next((terms for terms in known if tld in terms.lemmatiser.language.tlds), known[0])

    def read(self, site: Site) -> Terms:
        """The body has one run of terms, closed by END, for each of `passages(site)` in turn."""
        home = site.pages[0]
        headings = [block.text for block in home.blocks if block.heading == 1][:3]
        head = (site.domain.rpartition(".")[0], home.title, home.meta.get("description", ""), *headings)
        language = self.for_page(home, site.domain)
        head_terms = "".join(f"{language.of(text[:_MAX_HEAD_CHARACTERS])}{END} " for text in dict.fromkeys(head))
        room, body, last_page = MAX_TERMS - head_terms.count(" "), list[str](), home
        for text, page in passages(site):
            if page is not last_page:
                language, last_page = self.for_page(page, site.domain), page
            terms = f"{language.of(text)}{END} "
            if (count := terms.count(" ")) > room:
                body.append(" ".join(terms.split(" ", room)[:room]))
                break
            body.append(terms)
            room -= count
        return Terms(self.version, head_terms, "".join(body))


@cache
def term_reader() -> TermReader:
    return TermReader()

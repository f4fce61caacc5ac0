"""Which of a site's text counts, and for how much."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from classify.languages import load_languages
from classify.lemmas import BREAK, Lemmatiser, shipped_lemmatisers
from classify.lexicon import load_lexicon
from classify.text import Field, Passage, SiteText
from classify.tokens import Tokenizer, plain_tokenizer, tokens
from classify.words import name_ngrams, split_name
from crawler.core.site import Page, Site, Zone

MAX_PAGES = 12
SCARCE_WORDS = 40  # Under this, the name and the pages that the site links to count for more.
READABLE_SHARE = 0.8  # Of a page's words, known in one language, to overrule the language detector.
LEAD = 60  # Characters.
OTHER_PAGE = 0.5  # What a site says of itself, it says first on its home page.
NAME_WEIGHT, SCARCE_NAME_WEIGHT = 2.0, 4.0
# For each field: the weight of a word, and the characters read on the home page and on each other page.
FIELDS = {
    Field.TITLE: (3.0, 200, 120),
    Field.HEADING: (1.5, 1000, 250),
    Field.BODY: (1.0, 5000, 1000),
    Field.META: (2.0, 700, 200),
    Field.MARGIN: (0.7, 1200, 0),
    Field.IMAGE: (0.5, 500, 0),
    Field.NOTICE: (0.1, 200, 0),
    Field.ANCHOR: (0.0, 600, 0),  # The blocks hold this text already. Only the SVM's own group reads it.
}
META = ("description", "og:description", "og:title", "keywords", "classification", "name")
_SEPARATOR = f" {BREAK} "


def _host(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].removeprefix("www.")


def _fields(page: Page, is_home: bool) -> dict[Field, Iterable[str]]:
    headings: list[str] = []
    body: list[str] = []
    margin: list[str] = []
    notice: list[str] = []
    plain = {Zone.MAIN: body, Zone.NOTICE: notice}
    headed = {Zone.MAIN: headings, Zone.HEADER: headings, Zone.NOTICE: notice}
    for block in page.blocks:
        (headed if block.heading else plain).get(block.zone, margin).append(block.text)
    fields: dict[Field, Iterable[str]] = {
        Field.TITLE: [page.title],
        Field.HEADING: headings,
        Field.BODY: body,
        Field.META: [page.meta[name] for name in META if name in page.meta],
    }
    if is_home:
        host = _host(page.url)
        inside = tuple(f"{scheme}://{www}{host}/" for scheme in ("https", "http") for www in ("", "www."))
        anchors = (link.anchor for link in page.links if link.url.startswith(inside))
        fields |= {Field.MARGIN: margin, Field.IMAGE: page.images, Field.NOTICE: notice, Field.ANCHOR: anchors}
    return fields


def _unseen(texts: Iterable[str], seen: set[str], limit: int) -> str:
    """The first new texts, up to some characters. They count as seen from now on."""
    new, size = [], 0
    for text in texts:
        if text not in seen:
            seen.add(text)
            new.append(text)
            size += len(text) + len(_SEPARATOR)
            if size > limit:
                break
    return _cut(_SEPARATOR.join(new), limit)


def _lead(home: Page) -> str:
    """A site says what it is in its first words, if its title does not."""
    sentences = (block.text for block in home.blocks if block.zone is Zone.MAIN and len(block.text) > LEAD / 2)
    return _cut(next(sentences, ""), LEAD)


class Reader:
    def __init__(self, dictionaries: Path | None = None, tokenize: Tokenizer = plain_tokenizer) -> None:
        self.lexicon = load_lexicon(dictionaries)
        if dictionaries is None and tokenize is plain_tokenizer:
            self.lemmatisers = shipped_lemmatisers()
        else:
            languages = load_languages(dictionaries).items()
            self.lemmatisers = {code: Lemmatiser(language, self.lexicon, tokenize) for code, language in languages}

    def read(self, site: Site) -> SiteText:
        pages = [page for page in site.pages if not page.boilerplate] or list(site.pages[:1])
        own = [page for page in pages if not page.outside][:MAX_PAGES]
        scarce = sum(page.words for page in own) < SCARCE_WORDS
        outside = [page for page in pages if page.outside][:MAX_PAGES] if scarce else []

        readable = [(page, code) for page in own + outside if (code := self._language_of(page, site.domain))]
        words: Counter[str] = Counter()
        for page, code in readable:
            words[code] += page.words
        # A version in a language that we read is enough, if it says enough.
        unreadable = len(readable) < len(own + outside) and words.total() < SCARCE_WORDS
        language = readable[0][1] if readable else self.language_of_name(site.domain)
        if unreadable:  # Names of products and borrowed words may still give a hint.
            readable = [(page, language) for page in own]

        passages = self._name(site.redirects_to or site.domain, language, scarce or unreadable)
        seen: dict[Field, set[str]] = {field: {""} for field in FIELDS}
        seen[Field.MARGIN] = seen[Field.BODY]  # Many menus and footers are not marked as such on every page.
        for number, (page, code) in enumerate(readable):
            for field, texts in _fields(page, not number).items():
                weight, at_home, elsewhere = FIELDS[field]
                if text := _unseen(texts, seen[field], elsewhere if number else at_home):
                    weight *= OTHER_PAGE if number else 1
                    passages.append(Passage(field, page.url, weight, text, self.lemmatisers[code]))
                if not number and field is not Field.ANCHOR:
                    seen[field].update(texts)  # A long menu must not fill the other pages' share.
        lead = None
        if readable:
            home, code = readable[0]
            lead = Passage(Field.TITLE, home.url, 1.0, _lead(home), self.lemmatisers[code])
        return SiteText(passages, language, unreadable, self.lexicon, lead)

    def read_words(self, domain: str, words: Iterable[str], usual_language: str = "") -> SiteText:
        """A site of which only the name and some loose words are known.

        Where the words do not tell their language, it is `usual_language` if we read that, or else the name's.
        """
        text = _cut(" ".join(words), FIELDS[Field.BODY][1])
        default = usual_language if usual_language in self.lemmatisers else self.language_of_name(domain)
        language = self._likeliest(text, default)[0]
        passages = self._name(domain, language, scarce=True)
        passages.append(Passage(Field.BODY, None, 1.0, text, self.lemmatisers[language]))
        return SiteText(passages, language, False, self.lexicon)

    def language_of_name(self, domain: str) -> str:
        tld = domain.rpartition(".")[2]
        return next((code for code, reader in self.lemmatisers.items() if tld in reader.language.tlds), "en")

    def _name(self, domain: str, language: str, scarce: bool) -> list[Passage]:
        lemmatiser = self.lemmatisers[language]
        weight = SCARCE_NAME_WEIGHT if scarce else NAME_WEIGHT
        return [
            Passage(Field.NAME, None, weight, " ".join(split_name(domain, language, self.lexicon)), lemmatiser),
            Passage(Field.NGRAM, None, 0.0, _SEPARATOR.join(name_ngrams(domain, language, self.lexicon)), lemmatiser),
        ]

    def _language_of(self, page: Page, domain: str) -> str | None:
        """None if we cannot read it. Detectors err on short pages, and themes declare the wrong language."""
        if page.language in self.lemmatisers:
            return page.language
        sample = " ".join([page.title, *(block.text[:300] for block in page.blocks[:40])])[:1500]
        code, share = self._likeliest(sample, self.language_of_name(domain))
        too_short_to_tell = page.language is None and len(sample) < 100 and sample.isascii()
        return code if share >= READABLE_SHARE or too_short_to_tell else None

    def _likeliest(self, text: str, default: str) -> tuple[str, float]:
        """The language that knows the largest share of the words, and that share."""
        forms = [form for form in dict.fromkeys(tokens(text)[:150]) if not form.isdigit()]
        if not forms:
            return default, 1.0
        known = {code: sum(map(reader.is_native, forms)) for code, reader in self.lemmatisers.items()}
        best = max(known, key=lambda code: (known[code], code == default))
        return best, known[best] / len(forms)


def _cut(text: str, limit: int) -> str:
    """Half a word could be taken for another."""
    return text if len(text) <= limit else text[: limit + 1].rpartition(" ")[0]

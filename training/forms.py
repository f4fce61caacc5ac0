"""Which word forms each language has, and the lemma of each."""

import re
from collections import defaultdict
from collections.abc import Iterable

import simplemma
import wordfreq
from nltk.stem import SnowballStemmer

from crawler.core.text import fold

LEMMAS = {"it": 42_000, "en": 22_000, "de": 24_000, "fr": 18_000}
STEMMERS = {"it": "italian", "en": "english", "de": "german", "fr": "french"}
FORMS_CONSIDERED = 220_000
# A form this many times commoner in another language is a quotation of it, not a word of this one.
FOREIGN = 12
HOMOGRAPH = 2e-6  # Unless it is this common, and the lemmatiser knows it: the English "mare".
# The lemmatiser knows no context, and takes "tenuta" (an estate) for a form of "tenere". So a form joins a
# different word only as its plural or feminine, or by an ending that only verbs have.
VERB = {
    "it": (re.compile("(are|ere|ire|rre)$"), re.compile("(iamo|[^i]ano|ono|ndo|ava|eva|iva|isce|r[aeio]nno|rà|rsi)$")),
    "fr": (re.compile("(er|ir|re)$"), re.compile("(ons|ez|ent|ait)$")),
}
PLURALS = {
    "it": (("i", "o"), ("i", "io"), ("i", "e"), ("e", "a"), ("che", "ca"), ("ghe", "ga"), ("chi", "co")),
    "en": (("s", ""), ("ies", "y"), ("es", "")),
    "de": (("en", ""), ("n", ""), ("e", ""), ("s", ""), ("es", "")),
    "fr": (("s", ""), ("x", "")),
}


def _listed_lemma(form: str, language: str) -> str | None:
    """The lemmatiser's answer, where it can be trusted."""
    if language == "de" and simplemma.is_known(form.title(), lang="de"):
        noun = simplemma.lemmatize(form.title(), lang="de")
        if noun.istitle():
            return noun.lower()
    if not simplemma.is_known(form, lang=language):
        return None
    lemma = simplemma.lemmatize(form, lang=language).lower()
    if lemma == form:
        return lemma
    if not lemma.isalpha() or fold(lemma)[0] != fold(form)[0] or (language == "en" and not form.endswith("s")):
        return None
    if language in VERB:
        infinitive, conjugated = VERB[language]
        plural = any(form.endswith(end) and form.removesuffix(end) + to == lemma for end, to in PLURALS[language])
        if infinitive.search(lemma) and not plural and not conjugated.search(form):
            return None
    return lemma


def _lemmas(frequencies: dict[str, float], language: str) -> dict[str, str]:
    stem = SnowballStemmer(STEMMERS[language]).stem
    listed = {form: _listed_lemma(form, language) for form in frequencies}

    def singular(form: str) -> str:
        """For a form that the lemmatiser cannot place: the commonest singular with the same Snowball stem."""
        candidates = [form.removesuffix(end) + to for end, to in PLURALS[language] if form.endswith(end)]
        found = [
            word
            for word in candidates
            if len(word) > 3 and frequencies.get(word, 0) > frequencies[form] / 20 and stem(word) == stem(form)
        ]
        best = max(found, key=frequencies.__getitem__, default=form)
        return listed[best] or best

    return {form: lemma or singular(form) for form, lemma in listed.items()}


def forms_of(language: str, trade_words: Iterable[str]) -> dict[str, tuple[str, float]]:
    """Each folded form with its lemma and frequency: the commonest words, and those of the trades however rare."""
    own = wordfreq.get_frequency_dict(language)
    others = [wordfreq.get_frequency_dict(other) for other in LEMMAS if other != language]
    wanted = set(trade_words)
    frequencies = {
        form: frequency
        for rank, (form, frequency) in enumerate(own.items())
        if form.isalpha()
        and fold(form).isascii()
        and (rank < FORMS_CONSIDERED or fold(form) in wanted)
        and (
            all(other.get(form, 0) < FOREIGN * frequency for other in others)
            or (frequency > HOMOGRAPH and simplemma.is_known(form, lang=language))
        )
    }
    lemmas = _lemmas(frequencies, language)
    totals: dict[str, float] = defaultdict(float)
    for form, lemma in lemmas.items():
        totals[lemma] += frequencies[form]
    kept = set(sorted(totals, key=lambda lemma: -totals[lemma])[: LEMMAS[language]])
    kept |= {lemma for form, lemma in lemmas.items() if fold(form) in wanted}
    table: dict[str, tuple[str, float]] = {}
    for form, lemma in lemmas.items():  # Commonest first, so it wins where two forms differ by an accent.
        if lemma in kept:
            table.setdefault(fold(form), (lemma, frequencies[form]))
            if language == "de":
                spelt_out = form.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
                table.setdefault(fold(spelt_out), (lemma, frequencies[form]))
    return table

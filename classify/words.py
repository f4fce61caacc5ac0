"""The words in a domain name."""

from contextlib import suppress
from functools import cache, lru_cache

from classify.languages import load_languages
from classify.lexicon import Lexicon, load_lexicon
from classify.tokens import tokens

MAX_LABEL = 63
MIN_NGRAM = 4
# Costs, on the lexicon's scale of rarity, where a word seen once in a million costs 60.
PER_WORD = 8
FOREIGN = 14
COMMON = 36
DOUBTFUL = 20
SHARED_LETTER = 8
UNKNOWN_START = 50
UNKNOWN_LETTER = 13


def _runs(domain: str) -> list[str]:
    """The runs of letters in the first label."""
    label = domain.lower().removeprefix("www.").partition(".")[0][:MAX_LABEL]
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            label = label[4:].encode("ascii").decode("punycode")
    return [run for run in tokens(label) if not run.isdigit()]


_shipped_lexicon = cache(load_lexicon)


@cache
def _languages_by_tld() -> dict[str, str]:
    return {tld: code for code, language in load_languages().items() for tld in language.tlds}


@lru_cache(20_000)  # Names end alike.
def _words_at(text: str, language: str | None, lexicon: Lexicon) -> list[tuple[str, int]]:
    """The words that the text starts with, and the cost of each."""
    costs: dict[str, int] = {}
    for code, forms in lexicon.forms.items():
        if code != language and code not in lexicon.base_languages:
            continue
        foreign = language is not None and code != language
        for word, key in forms.trie.iter_prefixes_with_ids(text):
            # Frequency lists are full of initials. Only the commonest short words are real.
            doubtful = len(word) < MIN_NGRAM and (foreign or forms.rarity[key] > COMMON)
            cost = forms.rarity[key] + PER_WORD + FOREIGN * foreign + DOUBTFUL * doubtful
            if word not in costs or cost < costs[word]:
                costs[word] = cost
    return list(costs.items())


def _split(run: str, language: str | None, lexicon: Lexicon) -> list[str]:
    """The cheapest split. Two words may share a vowel, and what is no word stays in one piece."""
    # For each length, the cheapest split of that many letters.
    costs = [0, *(UNKNOWN_START + UNKNOWN_LETTER * end for end in range(1, len(run) + 1))]
    splits = [[], *([run[:end]] for end in range(1, len(run) + 1))]
    unknown_from = 0
    for start in range(len(run)):
        if costs[start] < costs[unknown_from] + UNKNOWN_LETTER * (start - unknown_from):
            unknown_from = start
        cost = costs[unknown_from] + UNKNOWN_START + UNKNOWN_LETTER * (start + 1 - unknown_from)
        if cost < costs[start + 1]:
            costs[start + 1], splits[start + 1] = cost, [*splits[unknown_from], run[unknown_from : start + 1]]
        may_share = run[start] in "aeiou" and len(splits[start + 1][-1]) >= MIN_NGRAM
        for word, price in _words_at(run[start:], language, lexicon):
            end, before = start + len(word), start
            if may_share and len(word) >= MIN_NGRAM and costs[start + 1] + SHARED_LETTER < costs[start]:
                before, price = start + 1, price + SHARED_LETTER
            if costs[before] + price < costs[end]:
                costs[end], splits[end] = costs[before] + price, [*splits[before], word]
    return splits[-1]


def split_name(domain: str, language: str | None = None, lexicon: Lexicon | None = None) -> list[str]:
    """areaperta.it gives area, aperta. The language defaults to that of the name's ending."""
    language = language or _languages_by_tld().get(domain.lower().rstrip(".").rpartition(".")[2])
    lexicon = lexicon or _shipped_lexicon()
    return [word for run in _runs(domain) for word in _split(run, language, lexicon)]


def name_ngrams(domain: str, language: str, lexicon: Lexicon) -> list[str]:
    """Every word of four letters or more that the name holds, overlapping or not."""
    forms = lexicon.forms.get(language)
    if forms is None:
        return []
    found = (word for run in _runs(domain) for start in range(len(run)) for word in forms.trie.prefixes(run[start:]))
    return [word for word in found if len(word) >= MIN_NGRAM]

"""Training sites made from the corpus and the word lists, as untidy as real ones."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

import numpy as np

from classify.learning.examples import CORPUS, Example, Origin, one_page
from classify.lexicon import load_lexicon
from classify.wordlists import ANY, SHARED, WordEntry, WordKind
from crawler.core.site import Block, Page, Site, Zone
from crawler.core.status import Reason
from crawler.core.textfile import read_entries

COMMON_WORDS = 3_000
LIST_TEXTS = 3  # Made from each word list, in each language.


def list_examples(entries: Sequence[WordEntry], seed: int) -> Iterator[Example]:
    """Each category's positive entries in each language as a text, and random parts of them as further texts."""
    lists: dict[tuple[str, str], list[WordEntry]] = defaultdict(list)
    for entry in entries:
        if entry.kind >= WordKind.POSITIVE and entry.category != SHARED:
            lists[entry.category, "en" if entry.language == ANY else entry.language].append(entry)
    chance = random.Random(seed)
    for (category, language), listed in lists.items():
        for number in range(LIST_TEXTS):
            some = chance.sample(listed, (len(listed) + 2) // 3) if number else listed
            strong = (entry.text for entry in some if entry.kind is WordKind.STRONG_POSITIVE)
            text = ". ".join([*(entry.text for entry in some), *strong]).replace("+", "")
            yield Example(one_page("", text, language), category, f"{category} {language}", origin=Origin.WRITTEN)


def untidy(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Each one-paragraph example again, among menus, legal notices, everyday words and a passage on something else."""
    chance = random.Random(seed)
    texts: dict[str | None, list[str]] = defaultdict(list)
    for example in examples:
        texts[example.site.pages[0].language].append(example.site.pages[0].blocks[0].text)
    for example in examples:
        home = example.site.pages[0]
        language, text = home.language or "en", home.blocks[0].text
        phrases = _boilerplate().get(language, [])
        size = len(text.split())
        aside = chance.choice(texts[home.language]).split()
        start = chance.randrange(len(aside) + 1)
        blocks = (
            Block(text),
            Block(" ".join(_everyday_words(language, chance.randint(size // 2, 2 * size), chance))),
            Block(" ".join(aside[start : start + size // 6]), Zone.ASIDE),
            *(Block(phrase, Zone.FOOTER) for phrase in chance.sample(phrases, chance.randint(0, len(phrases) // 3))),
        )
        # Many titles say only "Home", or the owner's name.
        title = home.title if chance.random() < 0.5 or not phrases else phrases[0]
        page = Page(home.url, title, language, blocks=blocks, words=sum(len(it.text.split()) for it in blocks))
        yield replace(example, site=Site(example.site.domain, Reason.READ, (page,)))


@cache
def _boilerplate() -> dict[str, list[str]]:
    rows = (line.split("\t") for _, line in read_entries(CORPUS / "boilerplate.txt"))
    return {language: phrases.split("|") for language, phrases in rows}


def _everyday_words(language: str, count: int, chance: random.Random) -> list[str]:
    words, totals = _common_words(language)
    return chance.choices(words, cum_weights=totals, k=count) if words else []


@cache
def _common_words(language: str) -> tuple[list[str], list[float]]:
    """The language's commonest forms, with running totals of weights that favour the commoner a little."""
    if (forms := load_lexicon().forms.get(language)) is None:
        return [], []
    rarity = np.frombuffer(forms.rarity, np.uint8)
    keys = rarity.argsort(kind="stable")[:COMMON_WORDS].tolist()
    words = [forms.trie.restore_key(key) for key in keys]
    return words, list(accumulate(10 ** (-rarity.item(key) / 15) for key in keys))

"""Labelled sites, and the model-written corpus that ships beside them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from pathlib import Path

from classify.dictionary import Dictionaries
from classify.predictor import Reading
from classify.reading import Reader
from classify.text import SiteText
from classify.traits import traits_of
from classify.wordtable import Scores
from crawler.core.errors import InputError
from crawler.core.site import Block, Page, Site, Zone
from crawler.core.status import Reason
from crawler.core.textfile import read_lines

CORPUS = Path(__file__).parent.parent / "corpus"
MAX_LABELS = 30_000
SHORT_WORDS = 45


class Origin(Enum):
    SITE = "site"
    SHORTENED = "shortened"
    WRITTEN = "written"


@dataclass(frozen=True)
class Example:
    site: Site
    category: str
    owner: str  # Sites of one owner resemble each other, so they stay on one side of every split.
    also: tuple[str, ...] = ()  # A mixed business's other categories, which count as right.
    sector: str | None = None
    origin: Origin = Origin.SITE
    activity: str | None = None  # Of a written text.
    weight: float = 1.0  # How many sites it stands for, in calibration and scoring.

    def accepts(self, category: str | None) -> bool:
        return category == self.category or category in self.also

    def accepted(self, classes: list[str]) -> list[bool]:
        return [self.accepts(name) for name in classes]


@dataclass(frozen=True)
class Prepared:
    example: Example
    text: SiteText
    scores: dict[str, Scores]

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text, self.scores, traits_of(self.example.site))


def prepare(example: Example, reader: Reader, dictionaries: Dictionaries) -> Prepared:
    text = reader.read(example.site)
    return Prepared(example, text, dictionaries.score(text))


def fold_of(owner: str, folds: int, seed: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {owner}".encode()).digest()[:4]) % folds


def one_page(title: str, text: str, language: str | None, domain: str = "") -> Site:
    page = Page(f"http://{domain}/", title, language, blocks=(Block(text),), words=len(text.split()))
    return Site(domain, Reason.READ, (page,))


def shortened(example: Example) -> Example:
    """The site as one paragraph, as so many sites are."""
    home = example.site.pages[0]
    sentences = (block.text for block in home.blocks[:200] if block.zone is Zone.MAIN and len(block.text) > 40)
    words = " ".join([home.meta.get("description", ""), *sentences]).split()[:SHORT_WORDS]
    return replace(example, site=one_page(home.title, " ".join(words), home.language), origin=Origin.SHORTENED)


def read_written(path: Path) -> Iterator[Example]:
    """Lines of agrifood category, activity or NACE section, language, title and text, separated by tabs."""
    for number, line in read_lines(path):
        if line.strip() and not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) != 5:
                raise InputError(f"{path}, line {number}: {len(cells)} columns in place of 5")
            category, trade, language, title, text = cells
            sector, activity = (trade, None) if len(trade) == 1 else (None, trade or None)
            yield Example(one_page(title, text, language), category, title, (), sector, Origin.WRITTEN, activity)


def corpus() -> list[Example]:
    """A third of these get a domain name made from their title, so that the name's own group learns something."""
    examples = [example for path in sorted(CORPUS.glob("*.tsv")) for example in read_written(path)]
    for number in range(0, len(examples), 3):
        site = examples[number].site
        name = "".join(filter(str.isalpha, "".join(site.pages[0].title.lower().split()[:2])))
        examples[number] = replace(examples[number], site=Site(f"{name}.example", Reason.READ, site.pages))
    return examples

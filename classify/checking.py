"""Finds the entries of word lists that are repeated, contradict each other, or can never match."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from classify.compiled_lists import Key
from classify.dictionary import keys_of
from classify.lemmas import MAX_WORD_LETTERS, Lemmatiser
from classify.reading import Reader
from classify.taxonomy import Taxonomy, load_taxonomies
from classify.wordlists import MAX_PHRASE_WORDS, WordEntry, WordKind, read_wordlists
from crawler.core import dictionaries


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int
    kind: Literal["duplicate", "conflict", "never matches", "no words"]
    message: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.kind}: {self.message}"


def check(own: Path | None) -> list[Problem]:
    lemmatisers = Reader(own).lemmatisers
    problems: list[Problem] = []
    taxonomies = load_taxonomies(own).values()
    for taxonomy in taxonomies:
        entries = read_wordlists(taxonomy, lemmatisers, own)
        problems += _in_entries(entries, lemmatisers)
        children = (child for child in taxonomies if child.parent == taxonomy.id)
        inheriting = {category.parent for child in children for category in child.categories.values()}
        problems += _without_words(taxonomy, entries, inheriting, own)
    return problems


def _why_never(entry: WordEntry) -> str:
    if not entry.forms:
        return "has no letters or digits"
    if len(entry.forms) > MAX_PHRASE_WORDS:
        return f"has more than {MAX_PHRASE_WORDS} words; is a comma missing?"
    if max(map(len, entry.forms)) > MAX_WORD_LETTERS:
        return f"has a word of more than {MAX_WORD_LETTERS} letters"
    return "is a stop-word"


def _in_entries(entries: list[WordEntry], lemmatisers: dict[str, Lemmatiser]) -> Iterator[Problem]:
    listed: dict[tuple[str, str, Key], WordEntry] = {}
    strong: dict[tuple[str, Key], WordEntry] = {}
    for entry in entries:
        keys = keys_of(entry, lemmatisers)
        if not keys or max(map(len, entry.forms)) > MAX_WORD_LETTERS:
            yield Problem(entry.path, entry.line, "never matches", f"{entry.text!r} {_why_never(entry)}")
            continue
        key = keys[0][0]
        earlier = listed.setdefault((entry.category, entry.language, key), entry)
        if earlier is not entry:
            where = f"{earlier.text!r} ({earlier.path.name}, line {earlier.line})"
            if earlier.kind == entry.kind:
                yield Problem(entry.path, entry.line, "duplicate", f"{entry.text!r} is the same as {where}")
            elif earlier.is_own == entry.is_own:  # An own entry may overrule a shipped one.
                yield Problem(entry.path, entry.line, "conflict", f"{entry.text!r} is listed otherwise as {where}")
            else:
                listed[entry.category, entry.language, key] = entry
                if strong.get((entry.language, key)) is earlier:
                    del strong[entry.language, key]
        elif (
            entry.kind is WordKind.STRONG_POSITIVE
            and (rival := strong.setdefault((entry.language, key), entry)) is not entry
        ):
            message = f"{entry.text!r} is also a strong word of {rival.category} ({rival.path.name}, line {rival.line})"
            yield Problem(entry.path, entry.line, "conflict", message)


def _without_words(
    taxonomy: Taxonomy, entries: list[WordEntry], inheriting: set[str | None], own: Path | None
) -> Iterator[Problem]:
    worded = inheriting | {entry.category for entry in entries if entry.kind >= WordKind.POSITIVE}
    path = dictionaries.find(f"taxonomies/{taxonomy.id}/taxonomy.toml", own)[-1]
    for category in taxonomy.listed:
        if category not in worded:
            yield Problem(path, 1, "no words", f"{category}.txt is missing, or has no positive entry")

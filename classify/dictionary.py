"""The dictionary classifier: the paper's rule over positive, negative and other words."""

import hashlib
import math
from dataclasses import dataclass
from itertools import compress, count, pairwise
from pathlib import Path

import numpy as np

import dictionaries
from classify import languages
from classify.arrays import Array
from classify.lemmas import Lemmatiser
from classify.taxonomy import Taxonomy, load_taxonomies
from classify.text import Evidence, SiteText
from classify.wordlists import ANY, MAX_PHRASE_WORDS, SHARED, Entry, Kind, read_wordlists

STRONG = 3.0
OTHER = 0.2
REPETITION = 0.7  # A word said ten times is worth five said once.
SAFE_ABROAD = 8  # A word this long seldom means something else in another language.
Key = tuple[str, ...]  # An entry's lemmas.
Found = dict[Key, tuple[float, int]]  # The weighted count of each, and where it first stands.


def keys_of(entry: Entry, lemmatisers: dict[str, Lemmatiser]) -> dict[str, Key]:
    """What the entry matches on a site in each language. Empty if it can never match."""
    forms = entry.forms
    if not 0 < len(forms) <= MAX_PHRASE_WORDS:
        return {}
    if entry.language == ANY:
        keys = {code: tuple(map(reader.lemma, forms)) for code, reader in lemmatisers.items()}
        return {code: key for code, key in keys.items() if len(key) > 1 or key[0] not in lemmatisers[code].stop_words}
    home = lemmatisers[entry.language]
    key = tuple(map(home.lemma, forms))
    if len(key) == 1 and key[0] in home.stop_words:
        return {}
    # Sites mix languages, so an entry also counts in the others, unless it is a word there too: pain, mare, must.
    if len(key) > 1 or len(key[0]) >= SAFE_ABROAD:
        return dict.fromkeys(lemmatisers, key)
    return {code: key for code, reader in lemmatisers.items() if reader is home or not reader.is_native(key[0])}


@dataclass(frozen=True)
class Scores:
    """How a site fares in one taxonomy. Each array has a value for each category."""

    categories: list[str]
    positive: Array
    negative: Array
    net: Array
    passes: Array
    needed: float
    _found: list[tuple[Key, int]]
    _points: Array  # For each entry found and each category.

    @property
    def best(self) -> int:
        """The highest-scoring category among those that pass the rule, or among all if none does."""
        return int(np.argmax(np.where(self.passes, self.net, -np.inf) if self.passes.any() else self.net))

    @property
    def winner(self) -> str | None:
        return self.categories[self.best] if self.passes.any() else None

    def evidence(self, text: SiteText, most: int) -> list[Evidence]:
        """The words that weighed most for and against the best category."""
        points = self._points[:, self.best]
        rows = [row for row in np.argsort(-np.abs(points), kind="stable")[:most] if abs(points[row]) > 0.01]
        return [text.evidence(self._found[row][1], len(self._found[row][0]), float(points[row])) for row in rows]


class WordTable:
    """One taxonomy's entries for sites in one language: the kind of each entry in each category."""

    def __init__(self, taxonomy: Taxonomy, entries: list[tuple[Key, Entry]]) -> None:
        self._rule = taxonomy.rule
        self.categories = taxonomy.listed
        columns: dict[str, int | slice] = {category: n for n, category in enumerate(self.categories)}
        columns[SHARED] = slice(None)
        self.rows = {key: row for row, key in enumerate(dict.fromkeys(key for key, _ in entries))}
        self._kinds = np.zeros((len(self.rows), len(self.categories)), np.int8)
        for key, entry in entries:
            self._kinds[self.rows[key], columns[entry.category]] = entry.kind

    def lists(self, key: Key, category: str) -> bool:
        return key in self.rows and bool(self._kinds[self.rows[key], self.categories.index(category)])

    def score(self, found: Found, length: int) -> Scores:
        keys = [key for key in found if key in self.rows]
        kinds = self._kinds[[self.rows[key] for key in keys]]
        counts = _outside_phrases(keys, kinds, np.array([found[key][0] for key in keys]))
        strength = np.where(np.abs(kinds) == Kind.STRONG_POSITIVE, STRONG, 1.0)
        is_positive, is_negative = kinds >= Kind.POSITIVE, kinds < 0
        points = counts**REPETITION * strength
        positive, negative = (points * is_positive).sum(0), (points * is_negative).sum(0)
        points *= is_positive + OTHER * (kinds == Kind.OTHER) - is_negative

        rule, present = self._rule, np.minimum(counts, 1)
        balance = strength * (is_positive - rule.ratio * is_negative)
        strong_for = (counts * (kinds == Kind.STRONG_POSITIVE)).sum(0)
        strong_against = kinds == Kind.STRONG_NEGATIVE
        needed = rule.enough + rule.per_length * math.sqrt(length)
        passes = (
            (positive >= needed)
            & ((present * balance).sum(0) > 0)
            & ((counts * balance).sum(0) > 0)
            & ((present * strong_against).sum(0) < rule.strong_negatives)
            & (rule.ratio * (counts * strong_against).sum(0) <= strong_for)
        )
        places = [(key, found[key][1]) for key in keys]
        return Scores(self.categories, positive, negative, points.sum(0), passes, needed, places, points)


def _outside_phrases(keys: list[Key], kinds: Array, totals: Array) -> Array:
    """Counts for each category. A phrase uses up its words: "olio motore" is no mention of "olio"."""
    counts = totals[:, None] * (kinds != 0)
    rows = {key: row for row, key in enumerate(keys)}
    pairs = [
        (row, inner)
        for row, key in enumerate(keys)
        for size in range(1, len(key))
        for start in range(len(key) - size + 1)
        if (inner := rows.get(key[start : start + size])) is not None
    ]
    if pairs:
        phrases, parts = np.array(pairs).T
        outer, inner_kinds = kinds[phrases], kinds[parts]
        takes = (np.abs(outer) >= np.abs(inner_kinds)) | (outer * inner_kinds < 0)
        used = np.zeros_like(counts)
        np.maximum.at(used, parts, totals[phrases, None] * takes)
        counts = np.maximum(counts - used, 0)
    return counts


class Dictionaries:
    """Every taxonomy's words, found in one pass over a site."""

    def __init__(self, lemmatisers: dict[str, Lemmatiser], own: Path | None = None) -> None:
        self.taxonomies = load_taxonomies(own)
        self.tables: dict[str, dict[str, WordTable]] = {code: {} for code in lemmatisers}
        for name, taxonomy in self.taxonomies.items():
            entries = read_wordlists(taxonomy, lemmatisers, own)
            keyed = [(keys_of(entry, lemmatisers), entry) for entry in entries]
            shipped = {path: path.is_relative_to(dictionaries.SHIPPED) for path in {entry.path for entry in entries}}
            # The last entry for a word wins: own over shipped, a category's over shared, native over foreign.
            ranks = [(not shipped[entry.path], entry.category != SHARED) for entry in entries]
            for code in lemmatisers:
                ranked = sorted(
                    (*ranks[n], entry.language in (code, ANY), abs(entry.kind), n)
                    for n, (keys, entry) in enumerate(keyed)
                    if code in keys
                )
                self.tables[code][name] = WordTable(taxonomy, [(keyed[n][0][code], entries[n]) for *_, n in ranked])
        self._keys = {key for tables in self.tables.values() for table in tables.values() for key in table.rows}
        self._words = {key[0] for key in self._keys if len(key) == 1}
        self._openings = {key[:size] for key in self._keys for size in range(2, len(key) + 1)}
        self.version = _digest(own)

    def score(self, text: SiteText) -> dict[str, Scores]:
        found = self._find(text)
        return {name: table.score(found, text.length) for name, table in self.tables[text.language].items()}

    def _find(self, text: SiteText) -> Found:
        sequence, weights = text.sequence, text.weights.tolist()
        listed = compress(enumerate(text.words), map(self._words.__contains__, text.words))
        found: Found = {(word,): (weights[n], text.first_places[n]) for n, word in listed if weights[n]}
        for start in compress(count(), map(self._openings.__contains__, pairwise(sequence))):
            weight, end = text.sequence_weights.item(start), start + 2
            while weight and (key := tuple(sequence[start:end])) in self._openings:
                if key in self._keys:
                    total, first = found.get(key, (0.0, start))
                    found[key] = (total + weight, first)
                end += 1  # The sequence ends with a break, which no phrase holds.
        return found


def _digest(own: Path | None) -> str:
    total = hashlib.sha256()
    for pattern in (languages.FILES, "taxonomies/*/*.toml", "taxonomies/*/*.txt"):
        for path in dictionaries.find(pattern, own):
            total.update(f"{path.parent.name}/{path.name}\0".encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return total.hexdigest()[:8]

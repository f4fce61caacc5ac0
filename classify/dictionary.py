"""The dictionary classifier: every taxonomy's entries, found in one pass over a site."""

from functools import cached_property
from pathlib import Path

import numpy as np

from classify.arrays import Array
from classify.compiled_lists import Compiled, Key, read_compiled
from classify.lemmas import Lemmatiser
from classify.taxonomy import Taxonomy, load_taxonomies
from classify.text import SiteText
from classify.wordlists import ANY, MAX_PHRASE_WORDS, SHARED, WordEntry, read_wordlists
from classify.wordtable import Scores, WordMatches, WordTable
from crawler.core import dictionaries

SAFE_ABROAD = 8  # A word this long seldom means something else in another language.
# Two small bit tables rule out most words and pairs of words, so that few are looked up one by one.
_SLOTS = (1 << 18) - 1
_MIX = 40_503
Keyed = list[tuple[Key, list[str]]]  # What an entry matches, and on sites in which languages.
Placed = list[tuple[WordEntry, int, list[str]]]  # Entries, each with its row in the word tables and its languages.


def keys_of(entry: WordEntry, lemmatisers: dict[str, Lemmatiser]) -> Keyed:
    """Empty if the entry can never match."""
    forms = entry.forms
    if not 0 < len(forms) <= MAX_PHRASE_WORDS:
        return []
    if entry.language == ANY:
        by_key: dict[Key, list[str]] = {}
        for code, reader in lemmatisers.items():
            if len(forms) > 1 or reader.lemma(forms[0]) not in reader.stop_words:
                by_key.setdefault(tuple(map(reader.number, forms)), []).append(code)
        return list(by_key.items())
    home = lemmatisers[entry.language]
    key, codes = tuple(map(home.number, forms)), list(lemmatisers)
    if len(key) > 1:
        return [(key, codes)]
    if (lemma := home.lemma(forms[0])) in home.stop_words:
        return []
    # Sites mix languages, so an entry also counts in the others, unless it is a word there too: pain, pane, must.
    if len(lemma) < SAFE_ABROAD:
        codes = [code for code, reader in lemmatisers.items() if reader is home or not reader.is_native(lemma)]
    return [(key, codes)]


class Dictionaries:
    def __init__(self, lemmatisers: dict[str, Lemmatiser], own: Path | None = None) -> None:
        self.taxonomies = load_taxonomies(own)
        self.version = dictionaries.digest(own, ("languages/*", "taxonomies/*/*"))
        self._lemmatisers, self._own = lemmatisers, own
        compiled = read_compiled(self.version) or self.compile()
        self._rows = dict(zip(compiled.keys, range(len(compiled.keys)), strict=True))
        self._tables: dict[str, dict[str, WordTable]] = {code: {} for code in lemmatisers}
        for (name, code), kinds in compiled.kinds.items():
            self._tables[code][name] = WordTable(self.taxonomies[name], kinds)
        phrases = [key for key in self._rows if len(key) > 1]
        self._openings = {key[:size] for key in phrases for size in range(2, len(key) + 1)}
        self._may_be_entry, self._may_open = np.zeros((2, _SLOTS + 1), bool)
        self._may_be_entry[[key[0] & _SLOTS for key in self._rows if len(key) == 1]] = True
        self._may_open[[(key[0] * _MIX + key[1]) & _SLOTS for key in phrases]] = True

    @cached_property
    def entries(self) -> dict[str, list[WordEntry]]:
        """Each taxonomy's entries. A category's include the positive ones of the finer categories under it."""
        found = {name: read_wordlists(it, self._lemmatisers, self._own) for name, it in self.taxonomies.items()}
        for name, taxonomy in self.taxonomies.items():
            if taxonomy.parent:
                found[taxonomy.parent][:0] = _inherited(found[name], taxonomy, self.taxonomies[taxonomy.parent])
        return found

    def compile(self) -> Compiled:
        """Lemmatise every entry, and tabulate its kind in each category and language."""
        rows: dict[Key, int] = {}
        keyed: dict[tuple[str, str], Keyed] = {}  # Many entries stand in several taxonomies.
        placed: dict[str, Placed] = {name: [] for name in self.entries}
        for name, entries in self.entries.items():
            for entry in entries:
                if (keys := keyed.get((entry.text, entry.language))) is None:
                    keys = keyed[entry.text, entry.language] = keys_of(entry, self._lemmatisers)
                placed[name] += [(entry, rows.setdefault(key, len(rows)), codes) for key, codes in keys]
        kinds = {
            (name, code): table
            for name, taxonomy in self.taxonomies.items()
            for code, table in _kinds(taxonomy, placed[name], list(self._lemmatisers), len(rows)).items()
        }
        return Compiled(self.version, list(rows), kinds)

    def lists(self, key: Key, language: str, taxonomy: str, category: str) -> bool:
        table = self._tables[language][taxonomy]
        return key in self._rows and bool(table.kinds[self._rows[key], table.categories.index(category)])

    def score(self, text: SiteText) -> dict[str, Scores]:
        found = self._find(text)
        return {name: table.score(found, text.length) for name, table in self._tables[text.language].items()}

    def _find(self, text: SiteText) -> WordMatches:
        columns = (self._may_be_entry.take(text.words & _SLOTS) & (text.weights > 0)).nonzero()[0]
        words, weights, firsts = (array[columns].tolist() for array in (text.words, text.weights, text.first_places))
        found: dict[Key, tuple[float, int]] = {
            (word,): (weight, first)
            for word, weight, first in zip(words, weights, firsts, strict=True)
            if (word,) in self._rows
        }
        pairs = (text.sequence[:-1] * _MIX + text.sequence[1:]) & _SLOTS
        starts = (self._may_open.take(pairs) & (text.sequence_weights[:-1] > 0)).nonzero()[0]
        sequence = text.sequence.data
        for start, weight in zip(starts.tolist(), text.sequence_weights[starts].tolist(), strict=True):
            key: Key = (sequence[start], sequence[start + 1])
            while key in self._openings:
                if key in self._rows:
                    total, first = found.get(key, (0.0, start))
                    found[key] = (total + weight, first)
                key += (sequence[start + len(key)],)  # The sequence ends with a break, which no phrase holds.

        order = dict(zip(found, range(len(found)), strict=True))
        nested = [
            (number, order[inner])
            for key, number in order.items()
            if len(key) > 1
            for size in range(1, len(key))
            for start in range(len(key) - size + 1)
            if (inner := key[start : start + size]) in order
        ]
        return WordMatches(
            np.array([self._rows[key] for key in found], np.intp),
            np.array([total for total, _ in found.values()]),
            [(first, len(key)) for key, (_, first) in found.items()],
            *np.array(nested, np.intp).reshape(-1, 2).T,
        )


def _inherited(entries: list[WordEntry], child: Taxonomy, parent: Taxonomy) -> list[WordEntry]:
    listed = parent.listed
    parents = {name: it.parent for name, it in child.categories.items() if it.parent in listed}
    return [it._replace(category=above) for it in entries if it.kind > 0 and (above := parents.get(it.category))]


def _kinds(taxonomy: Taxonomy, placed: Placed, codes: list[str], size: int) -> dict[str, Array]:
    """For each language, the kind of each entry in each category.

    The last entry for a word wins: own over shipped, a category's over shared, native over foreign, strong over weak.
    """
    column_of = {category: n for n, category in enumerate(taxonomy.listed)} | {SHARED: -1}
    rows = np.array([row for _, row, _ in placed], np.intp)
    columns = np.array([column_of[entry.category] for entry, _, _ in placed], np.intp)
    kinds = np.array([entry.kind for entry, _, _ in placed], np.int8)
    layers = 2 * np.array([entry.is_own for entry, _, _ in placed], np.intp) + (columns >= 0)
    tables = {}
    for code in codes:
        counts = np.array([code in where for _, _, where in placed], bool)
        native = np.array([entry.language in (code, ANY) for entry, _, _ in placed], bool)
        order = np.lexsort((np.abs(kinds), native))
        tables[code] = table = np.zeros((size, len(taxonomy.listed)), np.int8)
        for layer in range(4):
            chosen = order[(counts & (layers == layer))[order]]
            if layer % 2:
                table[rows[chosen], columns[chosen]] = kinds[chosen]
            else:
                table[rows[chosen]] = kinds[chosen, None]
    return tables

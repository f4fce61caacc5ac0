"""The language of a few words, by naive Bayes over word frequencies. Character n-grams need more text."""

from pathlib import Path

from crawler.core.textfile import read_entries
from registry.archive.url_words import Phrase

FREQUENCIES = Path(__file__).with_name("word-frequencies.txt.gz")
UNLISTED_ZIPF = 2.0
MIN_PROBABILITY = 0.7


class Languages:
    def __init__(self) -> None:
        # The Zipf frequency is log10 of a word's uses in a thousand million.
        self._zipfs: dict[str, dict[str, float]] = {}
        for _, line in read_entries(FREQUENCIES):
            language, zipf, *words = line.split()
            self._zipfs.setdefault(language, {}).update(dict.fromkeys(words, float(zipf)))

    def detect(self, words: Phrase) -> str | None:
        """ISO 639-1, or None where the words do not tell."""
        scores = [sum([zipfs.get(word, UNLISTED_ZIPF) for word in words]) for zipfs in self._zipfs.values()]
        best = max(scores)
        probability = 1 / sum([10 ** (score - best) for score in scores])
        return list(self._zipfs)[scores.index(best)] if probability >= MIN_PROBABILITY else None

    def zipf(self, word: str) -> float:
        """In the language where the word is commonest."""
        return max(zipfs.get(word, UNLISTED_ZIPF) for zipfs in self._zipfs.values())

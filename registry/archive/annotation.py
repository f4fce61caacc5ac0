"""Annotate a URL with its words, their language, and the entities among them."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from registry.archive.entities import Entity, EntityFinder
from registry.archive.language import Languages
from registry.archive.url_words import Phrase, content_words, phrases, read_words


class Annotation(NamedTuple):
    words: Phrase
    language: str | None
    entities: tuple[Entity, ...]


class Annotator:
    def __init__(self, dictionaries: Path | None = None) -> None:
        self._stop_words = read_words("url-stop-words.txt", dictionaries)
        self._languages = Languages()
        # A site's URLs share their folders, so most phrases come many times.
        self._find = lru_cache(20_000)(EntityFinder(self._languages, self._stop_words, dictionaries).find)

    def annotate(self, url: str) -> Annotation:
        found = phrases(url)
        words = content_words(found, self._stop_words)
        entities = tuple(dict.fromkeys(entity for phrase in found for entity in self._find(phrase)))
        # "Hotels in Montalcino" is English, however Italian the town's name.
        named = {word for entity in entities for word in entity.name.split()}
        return Annotation(words, self._languages.detect(tuple(word for word in words if word not in named)), entities)

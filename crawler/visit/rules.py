"""The dictionaries that a visit consults."""

from functools import cache, partial
from pathlib import Path

from crawler.core.countries import Countries, Country
from crawler.core.dictionaries import digest
from crawler.parking.hosts import HostSignals
from crawler.parking.platforms import Platforms
from crawler.visit.pagewords import PageWords


class VisitRules:
    """Load these once, for any number of visits."""

    def __init__(self, dictionaries: Path | None = None, country: str | None = None) -> None:
        """`country` is the code of the pack for all names. Without it, each name's ending chooses."""
        self._countries = Countries(dictionaries)
        self._country = self._countries[country] if country else None
        self.words_in = cache(partial(PageWords, dictionaries))  # For a country, which tells its own language.
        self.words = PageWords(dictionaries)
        self.platforms = Platforms(dictionaries)
        self.parking = HostSignals(dictionaries)
        self.signals = digest(dictionaries, ("parking/**/*", "flags/**/*", "platforms.txt"))

    def country_of(self, domain: str) -> Country:
        return self._country or self._countries.of_name(domain)

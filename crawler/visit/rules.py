"""The dictionaries that a visit consults."""

from pathlib import Path

from crawler.parking.hosts import HostSignals
from crawler.visit.pagewords import PageWords
from crawler.visit.platforms import Platforms


class VisitRules:
    """Load these once, for any number of visits."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        self.words = PageWords(dictionaries)
        self.platforms = Platforms(dictionaries)
        self.parking = HostSignals(dictionaries)

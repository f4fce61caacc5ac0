"""The dictionaries that a visit consults."""

from pathlib import Path

from crawler.reading.parking import ParkingSigns
from crawler.walk.pagewords import PageWords
from crawler.walk.platforms import Platforms


class VisitRules:
    """Load these once, for any number of visits."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        self.words = PageWords(dictionaries)
        self.platforms = Platforms(dictionaries)
        self.parking = ParkingSigns(dictionaries)

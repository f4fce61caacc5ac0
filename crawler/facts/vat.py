"""Find VAT numbers in a page's text, however their digits are grouped."""

import re
from collections.abc import Iterator

from stdnum import vatin
from stdnum.exceptions import ValidationError

from crawler.core.countries import Countries, Country
from crawler.core.text import fold
from crawler.parsing.walk import digit_groups

MAX_NUMBERS = 60  # Looked at, from each end of the text.
MIN_DIGITS = 7
MAX_CHARACTERS = 17  # Of a number with its country's letters.
_GAP = r"[ .\u00ad\u200b\u2010-\u2015/·-]{1,3}"
_DIGITS = re.compile(rf"[0-9](?:(?:{_GAP})?[0-9]){{{MIN_DIGITS - 1},}}+")
_GROUP = re.compile(rf"(?:{_GAP})?([0-9]++|[A-Z]++(?![a-z]))")
_LETTERS_BEFORE = re.compile(rf"(?:(?<![^\W\d_])|(?<=[a-z]))(?:[A-Z][0-9A-Z]{{0,3}}(?:{_GAP}|: ?)?){{1,2}}\Z")
_NOT_ALPHANUMERIC = re.compile(r"[^0-9A-Z]")
_MAX_LEAD = 4  # Characters before the digits, as in ATU or FRXX.
_LABEL_CHARACTERS = 70


class VatFinder:
    def __init__(self, countries: Countries) -> None:
        labels = [r"\W{0,2}".join(map(re.escape, fold(label).split())) for label in countries.words("vat")]
        self._label = re.compile(rf"\b(?:{'|'.join(labels)})(?![a-z])(?:§ ?\d\d|[^0-9]){{0,60}}\Z")
        self._bare = {code.upper() for code, country in countries.by_code.items() if country.pack.bare_vat}

    def in_text(self, text: str, country: Country) -> Iterator[tuple[int, str]]:
        """Each number that has a right checksum, and a label or this country's letters, with its place in the text."""
        found = [digits for span in digit_groups(text, MIN_DIGITS) for digits in _DIGITS.finditer(text, *span)]
        for digits in found if len(found) <= 2 * MAX_NUMBERS else found[:MAX_NUMBERS] + found[-MAX_NUMBERS:]:
            before = text[max(0, digits.start() - _LABEL_CHARACTERS) : digits.start()]
            letters = _LETTERS_BEFORE.search(before, max(0, len(before) - 12))
            lead = _NOT_ALPHANUMERIC.sub("", letters[0]) if letters else ""
            # The letters may be the end of a label or a name, the country's, or the number's own start.
            leads = [lead[start:] for start in range(len(lead) + 1) if len(lead) - start <= _MAX_LEAD]
            if not self._label.search(fold(before)):
                leads = [start for start in leads if start.startswith(country.code.upper())]
            readings = _readings(text, digits.start()) if leads else []
            numbers = (self.number(start + reading, country) for start in leads for reading in readings)
            if number := next(filter(None, numbers), None):
                yield digits.start(), number

    def number(self, written: str, country: Country) -> str | None:
        """As a record holds it, if it is valid. Without a country's letters it is taken for this country's."""
        compact = _NOT_ALPHANUMERIC.sub("", written[:40].upper())
        try:
            number: str = vatin.validate(compact if compact[:2].isalpha() else country.code.upper() + compact)
        except ValidationError:
            return None
        return number[2:] if number[:2] in self._bare else number


def _readings(text: str, start: int) -> list[str]:
    """The groups from that place on, joined up to each one's end, the longest first. Another number may follow."""
    readings, joined = [], ""
    while (group := _GROUP.match(text, start, start + 30)) and len(joined := joined + group[1]) <= MAX_CHARACTERS:
        start = group.end()
        if len(joined) >= 8:
            readings.append(joined)
    return readings[::-1]

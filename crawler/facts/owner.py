"""The owner's postal address and VAT number, told from those of the agency that made the site."""

import re
from collections.abc import Iterable

from crawler.core.countries import Countries, Country
from crawler.core.dictionaries import SHIPPED
from crawler.core.text import fold
from crawler.facts.addresses import AddressFinder, PostalAddress
from crawler.facts.vat import VatFinder
from crawler.parsing.head import PageHead, objects

MAX_ADDRESSES = 5  # A page with more is a list of other people's.
_SOFTWARE = r"(?!\W{0,3}(?:wordpress|joomla|drupal|shopify|prestashop|wix|woocommerce))"


class OwnerFinder:
    def __init__(self, countries: Countries) -> None:
        self._vat = VatFinder(countries)
        self._credit = re.compile(rf"\b(?:{_any_of(countries.words('credit'))}){_SOFTWARE}")
        self._owner = re.compile(_any_of(countries.words("owner")))
        # The analyst's own files are read now, so that a fault in one stops the command. The others wait until needed.
        self._addresses = {
            country: AddressFinder(country)
            for country in countries.by_code.values()
            if country is countries.default or (country.postal_file and SHIPPED not in country.postal_file.parents)
        }

    def vat_number(self, text: str, head: PageHead, country: Country) -> str | None:
        """The one that is repeated most, or else the first. `text` has one block a line."""
        declared = (thing.get("vatID") for thing in head.things)
        numbers = [self._vat.number(number, country) for number in declared if isinstance(number, str)]
        numbers += [number for at, number in self._vat.in_text(text, country) if not self._is_credited(text, at, head)]
        return max(filter(None, numbers), key=numbers.count, default=None)

    def address(self, text: str, head: PageHead, country: Country) -> PostalAddress | None:
        """The one that is repeated most, or else the first."""
        if (finder := self._addresses.get(country)) is None:
            finder = self._addresses[country] = AddressFinder(country)
        postal = (address for thing in head.things for address in objects(thing.get("address")))
        declared = list(filter(None, map(finder.declared, postal)))
        found = declared + [address for at, address in finder.in_text(text) if not self._is_credited(text, at, head)]
        if len(set(found)) > MAX_ADDRESSES:
            found = declared[:1]
        return max(found, key=found.count, default=None)

    def _is_credited(self, text: str, position: int, head: PageHead) -> bool:
        """Whether a credit leads up to this place: in its own line, or alone in the line above."""
        *earlier, line = fold(text[max(0, position - 200) : position]).split("\n")
        if earlier and len(line) < 15 and len(earlier[-1]) < 40 and not self._owner.search(earlier[-1]):
            line = f"{earlier[-1]} {line}"
        credits = list(self._credit.finditer(line))
        if not credits or self._owner.search(line, credits[-1].end()):
            return False
        return credits[-1][0] not in fold(head.title)  # An agency's own site.


def _any_of(phrases: Iterable[str]) -> str:
    """A pattern for folded text. `*` is any short word, and words may be joined or hyphenated."""
    escaped = (re.escape(fold(phrase)) for phrase in phrases)
    return "|".join(one.replace(r"\ ", "[ -]?").replace(r"\*", r"\S{1,9}").replace(":", " ?:") for one in escaped)

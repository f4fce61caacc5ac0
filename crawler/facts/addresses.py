"""Find one country's postal addresses in a page.

Many countries have five-digit postcodes, and share words for streets. So a number is a postcode only with its own town,
its province or its country beside it.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawler.core.countries import Country
from crawler.facts.places import AREA_CHARACTERS, Division, Places, name_words
from crawler.parsing.walk import digit_groups

MAX_TOWN_WORDS = 6
MAX_POSTCODES = 60  # Looked at, from each end of the text.
_LETTERS = 4  # Characters of a postcode that may stand before its first digit or after its last.
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOT_A_POSTCODE = re.compile(
    r"(?:[€$#/©]|\b(?:rea|iso|tel|fax|copyright)\W{0,3}|\d[.,]|\w) ?\Z(?<!\w )(?<!\d[.,] )", re.I
)
_COPYRIGHT = re.compile(r"(?:©|copyright|\(c\))[\s\d–-]{0,9}\Z", re.I)
_TOWN = re.compile(r"[\s,–-]{1,4}(?!(?i:euro?)\b)((?:[^\W\d_a-z]|['’][st]\b)[^\d\n]{1,70})")
_ANY_TOWN = re.compile(r"[\s,–-]{1,4}([^\d\n]{2,70})")
_AFTER_TOWN = re.compile(r"(?:\([^()]{1,30}\)| [A-Z]{2})?[\s,–-]{1,4}\Z")
_PARTS = re.compile(r"[(),|–—·•]| - ")
_CODE = re.compile(r"\(\s?([A-Za-z]{1,3})\.?\s?\)|\b([A-Z]{2})\b(?![ '’]?[A-Z]{2})")
_CODE_BESIDE = re.compile(r"\(([A-Z]{2})\)[\s,–-]{0,4}\0|\0 ?\(([A-Z]{2})\)")


class PostalAddress(NamedTuple):
    postcode: str
    division: Division


class AddressFinder:
    def __init__(self, country: Country) -> None:
        self._places = Places(country)
        forms = sorted(self._places.forms, key=len, reverse=True)
        patterns = [form.replace("A", "[A-Z]").replace("0", "[0-9]").replace(" ", "[ \xa0]?") for form in forms]
        self._postcode = re.compile(rf"(?:{'|'.join(patterns) or '(?!)'})(?![\w%°]|[.,/]\d)")
        self._min_digits = max(1, min((form.count("0") for form in forms), default=1))
        self._country_names = {name_words(name) for name in country.pack.names}
        self._code = country.code
        prefixes = [r"\.?".join(map(re.escape, prefix)) for prefix in country.pack.postcode_prefixes or [country.code]]
        self._prefix = re.compile(rf"(?<![\w/-])(?:{'|'.join(prefixes)})(?:-|(?<=[\w.]{{2}})\.?:? ?)\Z", re.I)

    def in_text(self, text: str) -> Iterator[tuple[int, PostalAddress]]:
        """Each address, with its place in the text. `text` has one block a line."""
        found = [
            number
            for start, end in digit_groups(text, self._min_digits)
            for number in self._postcode.finditer(text, max(0, start - _LETTERS), end + _LETTERS + 2)
            if number.start() < end and number.end() > start
        ]
        for number in found if len(found) <= 2 * MAX_POSTCODES else found[:MAX_POSTCODES] + found[-MAX_POSTCODES:]:
            before, after = text[max(0, number.start() - 70) : number.start()], text[number.end() : number.end() + 80]
            if not before[-1:].isdigit() and (division := self._division(number[0], before, after)):
                yield number.start(), PostalAddress(self._tidy(number[0]), division)

    def declared(self, address: dict[str, Any]) -> PostalAddress | None:
        """From a PostalAddress of schema.org."""
        postcode, country = str(address.get("postalCode")).strip().upper(), address.get("addressCountry")
        country = str((country.get("name") if isinstance(country, dict) else country) or "").strip()
        is_here = country.lower() == self._code or name_words(country) in self._country_names
        if not self._postcode.fullmatch(postcode) or not (usual := self._places.of_postcode(postcode)):
            return None
        division = self._town(postcode, name_words(str(address.get("addressLocality"))))
        division = division or self._written(usual, [str(address.get("addressRegion"))])
        if len(country) == 2 and not is_here:
            return None
        return PostalAddress(self._tidy(postcode), division or usual) if division or is_here else None

    def _division(self, postcode: str, before: str, after: str) -> Division | None:
        if not (usual := self._places.of_postcode(postcode)):
            return None
        has_prefix = bool(self._prefix.search(before[-10:]))
        is_year = bool(_YEAR.fullmatch(postcode))
        if not has_prefix and (_NOT_A_POSTCODE.search(before[-13:]) or (is_year and _COPYRIGHT.search(before))):
            return None
        town = _TOWN.match(after)
        any_town = town or _ANY_TOWN.match(after)  # In lower case, only this very postcode's town counts.
        if any_town and (division := self._town(postcode, name_words(any_town[1]), exact=is_year or not town)):
            return division
        if is_year:
            return None
        parts = _PARTS.split(town[1]) if town else []
        codes = ["".join(code) for code in _CODE_BESIDE.findall(f"{before[-10:]}\0{after[:6]}")]
        codes += ["".join(code) for code in _CODE.findall(town[1][:50])] if town else []
        names = [*codes, *[part for part in parts if len(part.strip()) > 2]]
        if division := self._town_before(postcode, before) or self._written(usual, names):
            return division
        may_be_country = parts[:4] if self._places.has(postcode) else parts[1:4]
        names_country = any(name_words(part) in self._country_names for part in may_be_country)
        return usual if names_country or (has_prefix and (town or before[-1] != "-")) else None

    def _town_before(self, postcode: str, before: str) -> Division | None:
        """As in "Siena, 53100". A shorter number after a town is too often a year or a price."""
        if len(postcode) < 5 or not (gap := _AFTER_TOWN.search(before, max(0, len(before) - 36))):
            return None
        words = name_words(before[: gap.start()])[-MAX_TOWN_WORDS:]
        towns = self._places.towns(self._places.key(postcode))
        return next((towns[words[start:]] for start in range(len(words)) if words[start:] in towns), None)

    def _town(self, postcode: str, words: tuple[str, ...], exact: bool = False) -> Division | None:
        """Where the town that the words start with is, if it has this postcode or, unless `exact`, one of its area."""
        key = self._places.key(postcode)
        for start in (key,) if exact else (key, key[:AREA_CHARACTERS]):
            towns = self._places.towns(start)
            for end in range(min(len(words), MAX_TOWN_WORDS), 0, -1):
                if division := towns.get(words[:end]):
                    return division
        return None

    def _written(self, usual: Division, names: list[str]) -> Division | None:
        """The province that one of these names or codes means, if it lies in the postcode's region."""
        for named in map(self._places.named, names):
            if named and named.region == usual.region:
                return named if named.code else usual
        return None

    def _tidy(self, postcode: str) -> str:
        """With its spaces where the country's form has them."""
        compact = "".join(postcode.split())
        form = next((form for form in self._places.forms if len(form.replace(" ", "")) == len(compact)), "")
        space = form.find(" ")
        return compact if space < 0 else f"{compact[:space]} {compact[space:]}"

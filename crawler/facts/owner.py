"""The owner's postal address and VAT number, told from those of the agency that made the site."""

import re
from collections.abc import Iterator

from stdnum.eu import vat as european_vat
from stdnum.it import iva

from crawler.facts.places import Province, province_named, province_of_postcode
from crawler.parsing.head import PageHead, objects

_MOST_NUMBERS = 60  # Looked at, from each end of the text.
_MOST_POSTCODES = 5  # A page with more is a list of other people's addresses.

_DIGITS = re.compile(r"[0-9]+")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_VAT_LABEL = re.compile(
    r"\b(?:p\W{0,2}iva|i\.?v\.?a|p\W{0,2}i|vat|mwst|ust|uid|tva|btw|nif)\b[^0-9]{0,60}\Z|\bit ?\Z", re.I
)
_SPACED_VAT = re.compile(r"I(?:VA|va)\W{0,3}(?:IT ?)?((?:[0-9][ .]?){10}[0-9])(?![0-9])")
_COUNTRY_PREFIX = re.compile(r"\b(?:ATU|[A-Z]{2}) ?(?:[0-9A-Z]{2} )?\Z")
_CREDIT = re.compile(
    r"\b(?:(?:realizzat|sviluppat|progettat|creat|disegnat|ospitat)[oa] (?:con \S{1,9} )?da(?:lla)?"
    r"|(?:powered|design(?:ed)?|made|developed|created|built|hosted|crafted|site|website|sito|web|concept|credits)"
    r"(?: with \S{1,9})? by|(?:realizzazione|sviluppo|creazione) (?:del )?(?:sit[oi]|web|e-?commerce)"
    r"|web ?(?:agency|design|master)"
    r"|agenzia web|(?:sito|web|grafica) a cura di"
    r"|credit[si] ?:|realizzazione ?:|erstellt von|umgesetzt von|(?:réalisé|créé|conçu) par)"
    r"(?!\W{0,3}(?:wordpress|joomla|drupal|shopify|prestashop|wix|woocommerce))",
    re.I,
)
_OWNER_AGAIN = re.compile(r"©|copyright|sede legale|titolare", re.I)
_STREET = re.compile(
    r"\b(?:via|viale|v\.le|piazza|piazzale|piazzetta|p\.zz?a|corso|c\.so|largo|vicolo|strada|località|localita|loc"
    r"|contrada|c\.da|frazione|fraz|borgo|lungomare|podere|regione|cascina|salita|zona industriale|c\.?a\.?p)\b|\bI-\Z",
    re.I,
)
_TOWN = re.compile(
    r"[\s,–-]{1,4}(?!(?i:euro?)\b)(?P<town>[A-ZÀ-Ü][^\W\d][^\d\n(|]{0,45})(?:\(\s?(?P<code>[A-Za-z]{2})\.?\s?\))?"
)
_CODE_AFTER = re.compile(r"\b[A-Z]{2}\b")
_ITALY = re.compile(r"\bItal(?:ia|y|ien|ie)\b|Südtirol", re.I)
_NOT_A_POSTCODE = re.compile(r"(?:\b(?:rea|iso|tel|fax|n|nr|en|cod|art)|[€$#/]|\d[.,]?)\W{0,3}\Z", re.I)


def find_owner(text: str, head: PageHead) -> tuple[str | None, str | None, Province | None]:
    """VAT number, postcode and province. `text` has one block a line."""
    numbers = list(_long_numbers(text))
    if len(numbers) > 2 * _MOST_NUMBERS:
        numbers = numbers[:_MOST_NUMBERS] + numbers[-_MOST_NUMBERS:]
    vat_numbers, addresses = list(_declared_vat_numbers(head)), list(_declared_addresses(head))
    declared = addresses[:1]
    for number in numbers:
        if len(number[0]) == 5:
            if (province := _province(text, number)) and not _is_credited(text, number.start(), head.title):
                addresses.append((number[0], province))
        elif (vat := _vat_number(text, number)) and not _is_credited(text, number.start(), head.title):
            vat_numbers.append(vat)
    if not vat_numbers and (spaced := _SPACED_VAT.search(text)):
        digits = spaced[1].replace(" ", "").replace(".", "")
        if iva.is_valid(digits) and not _is_credited(text, spaced.start(1), head.title):
            vat_numbers.append(digits)
    if len(set(addresses)) > _MOST_POSTCODES:
        addresses = declared
    # Of several addresses, the owner's is the one repeated, or else the first.
    postcode, province = max(addresses, key=addresses.count) if addresses else (None, None)
    return max(vat_numbers, key=vat_numbers.count, default=None), postcode, province


def _long_numbers(text: str) -> Iterator[re.Match[str]]:
    """Runs of five digits or more. Searching bytes is ten times faster than a regular expression."""
    zeros = text.encode("latin-1", "replace").translate(_DIGITS_AS_ZEROS)
    position = 0
    while (start := zeros.find(b"00000", position)) >= 0 and (number := _DIGITS.match(text, start)):
        yield number
        position = number.end()


def _vat_number(text: str, number: re.Match[str]) -> str | None:
    before = text[max(0, number.start() - 70) : number.start()]
    if not 8 <= len(number[0]) <= 12 or not _VAT_LABEL.search(before):
        return None
    prefix = _COUNTRY_PREFIX.search(before)
    if prefix and prefix[0][:2] != "IT" and european_vat.is_valid(prefix[0] + number[0]):
        return str(european_vat.compact(prefix[0] + number[0]))
    return number[0] if iva.is_valid(number[0]) else None


def _is_credited(text: str, position: int, title: str) -> bool:
    """Whether a credit leads up to this place: in its own line, or alone in the line above."""
    *earlier, line = text[max(0, position - 200) : position].split("\n")
    if earlier and len(line) < 15 and len(earlier[-1]) < 40 and not _OWNER_AGAIN.search(earlier[-1]):
        line = f"{earlier[-1]} {line}"
    credits = list(_CREDIT.finditer(line))
    if not credits or _OWNER_AGAIN.search(line, credits[-1].end()):
        return False
    return credits[-1][0].lower() not in title.lower()  # An agency's own site.


def _province(text: str, number: re.Match[str]) -> Province | None:
    """The province, if these five digits stand in an Italian address. Germany, France and Spain use five too."""
    if not (usual := province_of_postcode(number[0])):
        return None
    before = text[max(0, number.start() - 80) : number.start()]
    after = text[number.end() : number.end() + 60]
    town = _TOWN.match(after)
    codes = [town["code"] or "", *_CODE_AFTER.findall(town["town"])] if town else []
    codes += re.findall(r"\(([A-Z]{2})\)[\s,–-]{0,4}\Z", before[-10:]) + re.findall(r"\A ?\(([A-Z]{2})\)", after)
    for code in filter(None, codes):
        if (written := province_named(code)) and written.region == usual.region:
            return written
    if town and (province_named(re.split(r"[,.–-]", town["town"])[0]) == usual or _ITALY.search(after)):
        return usual
    if _STREET.search(before) and (town or "cap" in before[-8:].lower().replace(".", "")):
        return None if _NOT_A_POSTCODE.search(before[-8:]) and not before[-3:].strip(" ,-–\n").isdigit() else usual
    return None


def _declared_vat_numbers(head: PageHead) -> Iterator[str]:
    for thing in head.things:
        if isinstance(number := thing.get("vatID"), str) and len(number) < 30 and iva.is_valid(number):
            yield iva.compact(number)


def _declared_addresses(head: PageHead) -> Iterator[tuple[str, Province]]:
    for thing in head.things:
        for address in objects(thing.get("address")):
            postcode = str(address.get("postalCode")).strip()
            if not (usual := province_of_postcode(postcode)):
                continue
            written = province_named(str(address.get("addressRegion")))
            country = str(address.get("addressCountry"))
            if written and written.region == usual.region:
                yield postcode, written
            elif country.upper() == "IT" or _ITALY.search(country) or _STREET.match(str(address.get("streetAddress"))):
                yield postcode, usual

"""What a page was made with, and whether it sells."""

import re
from pathlib import Path

import msgspec

from crawler.core.countries import Countries
from crawler.core.dictionaries import find
from crawler.core.errors import InputError
from crawler.core.site import Link
from crawler.core.substrings import Substrings
from crawler.core.textfile import read_toml
from crawler.core.urls import bare_host, same_site
from crawler.core.web import Response
from crawler.parsing.head import PageHead
from crawler.parsing.walk import PhraseFilter

MAX_RESOURCES = 60
MAX_SCRIPTS, SCRIPT_CHARACTERS = 20, 200  # The starts of so many inline scripts are searched.
_NAME_SOFTWARE = ("server", "x-powered-by", "powered-by", "composed-by", "x-generator", "link")


class _Rules(msgspec.Struct, forbid_unknown_fields=True):
    shop_systems: list[str] = []
    shop_marks: list[str] = []
    cart_pages: list[str] = []
    cart_phrases: list[str] = []
    systems: dict[str, list[str]] = {}


class Software:
    def __init__(self, dictionaries: Path | None, countries: Countries) -> None:
        files = [_Rules(cart_pages=countries.words("cart"), cart_phrases=countries.words("add_to_cart"))]
        for path in find("facts/software.toml", dictionaries):
            try:
                files.append(msgspec.convert(read_toml(path), _Rules))
            except msgspec.ValidationError as error:
                raise InputError(f"{path}: {error}") from error
        systems = [(name, marks) for rules in files for name, marks in rules.systems.items()]
        self._names = {name.lower(): name for name, _ in systems}
        self._named = re.compile(rf"\b(?:{'|'.join(map(re.escape, self._names))})(?![a-z])")
        self._system_of = {mark.lower(): name for name, marks in reversed(systems) for mark in marks}
        self._marks = Substrings(mark.lower() for _, marks in systems for mark in marks)
        self._shop_systems = {name for rules in files for name in rules.shop_systems}
        self._shop_marks = Substrings(mark.lower() for rules in files for mark in rules.shop_marks)
        self._cart_phrases = [phrase.lower() for rules in files for phrase in rules.cart_phrases if phrase]
        self._cart_filter = PhraseFilter(self._cart_phrases)
        names = [name for rules in files for name in rules.cart_pages if name]
        self._cart_names = Substrings([*(f"/{name}" for name in names), "add-to-cart="])
        pages = "|".join(map(re.escape, names))
        self._cart_page = re.compile(rf"/(?:{pages})(?:\.[a-z]{{3,4}})?/?(?:\?|$)|add-to-cart=", re.M)

    def generator_and_system(self, head: PageHead, response: Response) -> tuple[str | None, str | None]:
        # Plug-ins add generator tags of their own, so the system's is preferred.
        for generator in head.generators:
            if named := self._named.search(generator.lower()):
                return generator[:100], self._names[named[0]]
        system = self._marked([*head.resources[:MAX_RESOURCES], *_header_marks(response), *head.generators])
        if system is None:
            scripts = [node.text()[:SCRIPT_CHARACTERS] for node in head.scripts[:MAX_SCRIPTS]]
            system = self._marked([head.meta.get("body:class", ""), *head.meta, *scripts])
        return head.generators[0][:100] if head.generators else None, system

    def _marked(self, pieces: list[str]) -> str | None:
        found = self._marks.found_in(f" {' '.join(pieces)} ".encode(errors="replace").lower())
        return self._system_of[found[0]] if found else None

    def is_shop(self, system: str | None, head: PageHead, url: str, links: tuple[Link, ...], text: str) -> bool:
        evidence = " ".join([*head.script_files, head.meta.get("body:class", "")])
        if system in self._shop_systems or self._shop_marks.found_in(evidence.encode(errors="replace")):
            return True
        urls = "\n".join([link.url for link in links])
        if self._cart_names.found_in(urls.encode(errors="replace")):
            carts = (
                urls[urls.rfind("\n", 0, cart.start()) + 1 : cart.end()] for cart in self._cart_page.finditer(urls)
            )
            if any(same_site(bare_host(cart), bare_host(url)) for cart in carts):
                return True
        text = text.lower() if self._cart_filter.may_match(text) else ""
        return any(phrase in text for phrase in self._cart_phrases)


def _header_marks(response: Response) -> list[str]:
    """Each header's name, with its value if that names software, and each cookie's name."""
    return [
        value.partition("=")[0] if name == "set-cookie" else f"{name}:{value[:200]}" if name in _NAME_SOFTWARE else name
        for name, value in response.headers
    ]

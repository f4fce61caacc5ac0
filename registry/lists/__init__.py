"""Read a list of domains."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from crawler.names import normalise, registered_domain
from dictionaries.errors import InputError
from dictionaries.textfile import read_entries


class Entry(NamedTuple):
    domain: str
    registrant: str | None = None
    region: str | None = None
    registered_on: str | None = None  # YYYY-MM-DD.


def read_list(path: Path, on_bad: Callable[[int, str], None]) -> Iterator[Entry]:
    """Each entry, duplicates included, as a stream. `on_bad` is told the line number and cause of each bad line."""
    for number, line in read_entries(path):
        try:
            domain = registered_domain(normalise(line))
        except InputError as error:
            on_bad(number, str(error))
            continue
        if domain:
            yield Entry(domain)
        else:
            on_bad(number, f"{line!r} is not a registered domain")


def domain_of(text: str) -> str:
    """The registered domain of a name or URL as a person types it."""
    if domain := registered_domain(normalise(text)):
        return domain
    raise InputError(f"{text!r} is not a registered domain")

"""What a list says of one name."""

from collections.abc import Callable
from typing import NamedTuple

from crawler.names import normalise, registered_domain
from dictionaries.errors import InputError

OnBad = Callable[[int, str], None]


class Entry(NamedTuple):
    domain: str
    registrant: str | None = None
    region: str | None = None
    registered_on: str | None = None  # YYYY-MM-DD.


def domain_of(text: str) -> str:
    """The registered domain of a name or URL as a person types it."""
    host = normalise(text)
    if domain := registered_domain(host):
        return domain
    raise InputError(f"{host!r} is a public suffix, not a registered domain")

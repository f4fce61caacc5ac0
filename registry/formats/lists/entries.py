"""What a list says of one name."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crawler.core.errors import InputError
from crawler.core.names import normalise, registered_domain

OnBad = Callable[[int, str], None]
_TWO_LABELS = re.compile(r"(?!-|xn--)[a-z0-9-]{1,63}(?<!-)\.([a-z]{2,63})")


class ListEntry(NamedTuple):
    domain: str
    registrant: str | None = None
    region: str | None = None
    registered_on: str | None = None  # YYYY-MM-DD.
    registrar: str | None = None
    kept: str | None = None  # A JSON object of the further columns that were asked for.


def domain_of(text: str) -> str:
    """The registered domain of a name or URL as a person types it."""
    if is_plain_domain(text):
        return text
    host = normalise(text)
    if domain := registered_domain(host):
        return domain
    raise InputError(f"{host!r} is a public suffix, not a registered domain")


def is_plain_domain(text: str) -> bool:
    """A quick yes for nearly every line of a long list: `pane.it`, on which no rule of the suffix list bears."""
    match, ruled = _TWO_LABELS.fullmatch(text), _ruled()
    return match is not None and text not in ruled and match[1] not in ruled


@cache
def _ruled() -> frozenset[str]:
    """The last two labels of each rule, or the ending alone where a wildcard covers all under it."""
    from publicsuffixlist import PSLFILE

    lines = Path(PSLFILE).read_text(encoding="utf-8").splitlines()
    rules = (line.split()[0] for line in lines if "." in line and not line.startswith("//"))
    return frozenset(".".join(rule.split(".")[-2:]).lstrip("!*.") for rule in rules)

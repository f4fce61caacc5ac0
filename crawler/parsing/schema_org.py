"""The schema.org types that a page declares, in JSON-LD, microdata or RDFa."""

import re
from collections.abc import Iterator
from typing import Any

MAX_TYPES = 30
_MAX_DEPTH, _MAX_LIST = 4, 20
_NAME = re.compile(r"(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)?([A-Z][A-Za-z0-9]{1,49})/?")
_ATTRIBUTE = re.compile(rb"""(?:itemtype|itemType|typeof)=["']?((?:https?:|//|schema:|[A-Z])[^"'<>]{1,200})""")
_OPENING_HOURS = "OpeningHoursSpecification"


def declared_types(things: list[dict[str, Any]], html: bytes) -> tuple[str, ...]:
    """Each type's bare name, such as `Winery`, once. `things` are the top objects of the page's JSON-LD.

    Opening hours in any of schema.org's forms count as the type OpeningHoursSpecification.
    """
    written = list(_nested_types(things, _MAX_DEPTH))
    if b"schema.org" in html:  # Most pages have no microdata, and this test is far quicker than the pattern.
        for found in _ATTRIBUTE.findall(html)[: 10 * MAX_TYPES]:
            written += found.decode(errors="replace").split()
        if b'itemprop="openingHours' in html:
            written.append(_OPENING_HOURS)
    names = (name[1] for text in dict.fromkeys(written) if (name := _NAME.fullmatch(text)))
    return tuple(dict.fromkeys(names))[:MAX_TYPES]


def _nested_types(value: object, depth: int) -> Iterator[str]:
    for thing in value[:_MAX_LIST] if isinstance(value, list) else [value]:
        if not isinstance(thing, dict):
            continue
        declared = thing.get("@type")
        yield from (name for name in (declared if isinstance(declared, list) else [declared]) if isinstance(name, str))
        if thing.get("openingHours"):
            yield _OPENING_HOURS
        if depth:
            for inner in thing.values():
                if isinstance(inner, dict | list):
                    yield from _nested_types(inner, depth - 1)

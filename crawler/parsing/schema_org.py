"""The schema.org types that a page declares, in JSON-LD, microdata or RDFa."""

import re
from collections.abc import Iterator

from crawler.parsing.head import PageHead
from crawler.parsing.walk import Index

MAX_TYPES = 30
_MAX_DEPTH, _MAX_LIST = 4, 20
_NAME = re.compile(r"(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)?([A-Z][A-Za-z0-9]{1,49})/?")
_OPENING_HOURS = "OpeningHoursSpecification"


def declared_types(head: PageHead, elements: Index, html: bytes) -> tuple[str, ...]:
    """Each type's bare name, such as `Winery`, once.

    Opening hours in any of schema.org's forms count as the type OpeningHoursSpecification.
    """
    written = list(_nested_types(head.things, _MAX_DEPTH))
    if elements.types and b"schema.org" in html:  # A bare name may be of another vocabulary.
        written += " ".join(elements.types).split()
        if any(properties.startswith("openingHours") for properties, _ in head.items):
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

"""Titles such as "Chianti | Wines | Villa Rosa"."""

import re

_SEPARATOR = re.compile(r" (?:[|\-–—·•»«›‹>/]|::) ")


def title_parts(title: str) -> list[str]:
    return [part for part in _SEPARATOR.split(title) if part]

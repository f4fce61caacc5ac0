"""URL patterns, from a tree that splits a set of URLs top-down on their least varied part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from math import log

from crawler.core.urls import split_url
from structure.addresses import stem

MAX_PARTS = 16  # Folders, and parameters, that are told apart.
FEW_VALUES = 8  # A part with no more values than this names functions, not things.
MAX_TOP_FOLDERS = 40

_DIGITS = re.compile(r"[0-9]+")
_ESCAPES = {ord(sign): "\\" + sign for sign in ".^$*+?{}[]\\|()"}
_NUMBER = "\0"

# What URLs must share to have one pattern: host, number of folders, ending and parameter names.
Skeleton = tuple[str, int, str, tuple[str, ...]]


@dataclass(slots=True)
class _Branch:
    part: int = -1  # Which part decides here, or -1 in a leaf.
    by_value: dict[str, "_Branch"] = field(default_factory=dict)
    other: "_Branch | None" = None
    pattern: str = ""


class PatternTree:
    def __init__(self, urls: Iterable[str]) -> None:
        self.pattern_of: dict[str, str] = {}
        rows: dict[Skeleton, list[tuple[str, list[str]]]] = {}
        for url in dict.fromkeys(urls):
            skeleton, values = _take_apart(url)
            rows.setdefault(skeleton, []).append((url, values))
        self._roots = {skeleton: self._split(skeleton, group, {}) for skeleton, group in rows.items()}

    def _split(self, skeleton: Skeleton, rows: list[tuple[str, list[str]]], settled: dict[int, str]) -> _Branch:
        size = len(rows[0][1])
        if len(settled) == size:
            leaf = _Branch(pattern=_expression(skeleton, [settled[part] for part in range(size)]))
            self.pattern_of.update({url: leaf.pattern for url, _ in rows})
            return leaf
        counts = {part: _count(rows, part) for part in range(size) if part not in settled}
        part = min(counts, key=lambda part: _entropy(counts[part])) if len(counts) > 1 else next(iter(counts))
        kept = _telling_values(counts[part], is_top_folder=part == 0 and skeleton[1] > 1)
        groups: dict[str | None, list[tuple[str, list[str]]]] = {}
        for row in rows:
            groups.setdefault(row[1][part] if row[1][part] in kept else None, []).append(row)
        branch = _Branch(part)
        for value, group in groups.items():
            if value is None:
                branch.other = self._split(skeleton, group, {**settled, part: _anything(skeleton, part)})
            else:
                branch.by_value[value] = self._split(skeleton, group, {**settled, part: _literal(value)})
        return branch

    def match(self, url: str) -> str:
        """The pattern of any URL. One unlike all those learnt from gets the widest pattern of its skeleton."""
        if url in self.pattern_of:
            return self.pattern_of[url]
        skeleton, values = _take_apart(url)
        branch = self._roots.get(skeleton)
        while branch and branch.part >= 0:
            branch = branch.by_value.get(values[branch.part], branch.other)
        if branch:
            return branch.pattern
        named = skeleton[1] if skeleton[3] else min(1, skeleton[1] - 1)
        parts = [_literal(value) if at < named else _anything(skeleton, at) for at, value in enumerate(values)]
        return _expression(skeleton, parts)


def _take_apart(url: str) -> tuple[Skeleton, list[str]]:
    host, path, query = split_url(url.replace(_NUMBER, ""))
    name = path[:-1] if path[-1] == "/" else stem(path)
    values = _DIGITS.sub(_NUMBER, name).split("/", MAX_PARTS)[1:]
    folders, keys = len(values), []
    for pair in query.split("&", MAX_PARTS) if "?" in url else ():
        key, equals, value = pair.partition("=")
        # A parameter with no value may be anything, such as a session, so it is a value with no name.
        keys.append(key + equals if equals else "")
        values.append(_DIGITS.sub(_NUMBER, value if equals else key))
    return (host, folders, path[len(name) :], tuple(keys)), values


def _count(rows: list[tuple[str, list[str]]], part: int) -> dict[str, int]:
    """Most branches hold a few rows, for which this is several times faster than a Counter."""
    counts: dict[str, int] = {}
    for _, values in rows:
        counts[values[part]] = counts.get(values[part], 0) + 1
    return counts


def _entropy(counts: dict[str, int]) -> float:
    if len(counts) == 1:
        return 0.0
    total = sum(counts.values())
    return log(total) - sum([count * log(count) for count in counts.values()]) / total


def _telling_values(counts: dict[str, int], is_top_folder: bool) -> set[str]:
    """The values to spell out. The rest are names of things, and become a wildcard."""
    if len(counts) <= FEW_VALUES:
        least = 2
    elif is_top_folder and len(counts) <= MAX_TOP_FOLDERS:
        least = 3
    else:
        least = max(4 * sorted(counts.values())[len(counts) // 2], sum(counts.values()) // 50)
    kept = {value for value, count in counts.items() if count >= least or value == _NUMBER}
    return set(counts) if len(counts) - len(kept) == 1 and len(counts) <= FEW_VALUES else kept


@lru_cache(maxsize=1000)
def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _literal(value: str) -> str:
    return _escape(value).replace(_NUMBER, r"\d+")


def _anything(skeleton: Skeleton, part: int) -> str:
    if part < skeleton[1]:
        return "[^/?]*" if part < MAX_PARTS - 1 else "[^?]*"
    return "[^&]*" if part - skeleton[1] < MAX_PARTS else ".*"


def _expression(skeleton: Skeleton, parts: list[str]) -> str:
    host, folders, ending, keys = skeleton
    path = "".join(["/" + part for part in parts[:folders]]) + _escape(ending)
    query = "&".join([_escape(key) + part for key, part in zip(keys, parts[folders:], strict=True)])
    return f"^https?://{_escape(host)}{path}" + (rf"\?{query}$" if keys else "$")

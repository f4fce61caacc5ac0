"""The phrases of parking pages, walls and errors, and how they are found in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.status import Reason
from crawler.core.text import fold
from crawler.parking.hosts import SIGNAL_REASONS, read_signal_entries

MAX_PARTS = 12  # Of one phrase: runs of words, alternatives and gaps.
MAX_GAP_WORDS = 5
ANY_DOMAIN = "@"
GAP = "*"
ANY_ENDING = "~"
_SHORTEST_STEM = 4

_ENDINGS = (
    "com|net|org|info|biz|pro|xyz|top|app|dev|shop|store|site|online|website|cloud|club|tech|name|cat|wine|example"
)
DOMAIN_NAME = re.compile(rf"(?<![\w@.-])(?:[^\W_][\w-]{{1,62}}+\.){{1,4}}(?!js\b)(?:{_ENDINGS}|[^\W\d_]{{2}})(?![\w@])")
_WORD = re.compile(r"[^\W_]+|\0")
_ASCII_WORDS = bytes(byte if not byte or bytes([byte]).isalnum() else 32 for byte in range(256))
_INNER_DOT = re.compile(r"\.[a-z][a-z]")
_STEM = re.compile(r"(?<![^()|])[^()|~]++~")
_GAP_MARK = re.compile(r"(\*)")
_GROUP = re.compile(r"\(([^()]*)\)")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_DOMAIN_WORD = "\0"  # No page's text holds a NUL.


class Strength(Enum):
    STRONG = "!"
    PLAIN = ""
    HINT = "?"


@dataclass(frozen=True, slots=True)
class Signal:
    reason: Reason
    strength: Strength


@dataclass(frozen=True, slots=True)
class PhraseMatch:
    signal: Signal
    words: tuple[str, ...]
    spare_words: int  # How many more its clause has.


# One step of a phrase: the runs of words that may stand there, by their first word. "" lets it be left out.
_Part = dict[str, list[list[str]]]
_Index = dict[str, dict[str, list[tuple[list[_Part], Signal]]]]


def split_strength(entry: str) -> tuple[Strength, str]:
    return (Strength(entry[0]), entry[1:].strip()) if entry[0] in "!?" else (Strength.PLAIN, entry)


def unspaced_characters(text: str) -> int:
    """Characters of scripts that put few or no spaces between words."""
    return 0 if text.isascii() else len(_UNSPACED.findall(text))


def words_of(text: str) -> list[str]:
    """Lower case and with no accents. Each domain name becomes one and the same word."""
    text = text.lower()
    if "." in text and _INNER_DOT.search(text):
        text = DOMAIN_NAME.sub(_DOMAIN_WORD, text)
    if not text.isascii():
        text = fold(text)
        if not text.isascii():
            return _WORD.findall(_UNSPACED.sub(r" \g<0> ", text) if _UNSPACED.search(text) else text)
    return text.encode().translate(_ASCII_WORDS).decode().replace("\0", " \0 ").split()


class Phrases:
    def __init__(self, dictionaries: Path | None) -> None:
        # By first word, and then by second. Under "" are those that any word may follow.
        self._by_start: _Index = {}
        self._without_hints: _Index = {}
        self._stems: dict[str, list[tuple[str, Signal]]] = {}
        self._stems_without_hints: dict[str, list[tuple[str, Signal]]] = {}
        for entry, reason, place in read_signal_entries("phrases/*.txt", dictionaries, (*SIGNAL_REASONS, Reason.READ)):
            strength, pattern = split_strength(entry)
            parts = _parse(pattern, place)
            signal = Signal(reason, strength)
            for stem in (" ".join(words_of(option)) for option in _STEM.findall(pattern)):
                if len(parts) > 1 or len(stem) < _SHORTEST_STEM or " " in stem:
                    raise InputError(
                        f"{place}: {ANY_ENDING} goes after a lone word of at least {_SHORTEST_STEM} letters"
                    )
                self._stems.setdefault(stem[:_SHORTEST_STEM], []).append((stem, signal))
                if strength is not Strength.HINT:
                    self._stems_without_hints.setdefault(stem[:_SHORTEST_STEM], []).append((stem, signal))
            for word in parts[0]:
                for second in _second_words(parts, word):
                    for index in (
                        (self._by_start,) if strength is Strength.HINT else (self._by_start, self._without_hints)
                    ):
                        index.setdefault(word, {}).setdefault(second, []).append((parts, signal))

    def find(self, clause: str, hints: bool = True) -> Iterator[PhraseMatch]:
        words = words_of(clause)
        by_start, stems = (self._by_start, self._stems) if hints else (self._without_hints, self._stems_without_hints)
        for word in [word for word in words if word[:_SHORTEST_STEM] in stems] if stems else ():
            for stem, signal in stems[word[:_SHORTEST_STEM]]:
                if word.startswith(stem):
                    yield PhraseMatch(signal, (word,), len(words) - 1)
        innocent_until = 0
        for start, word in enumerate(words):
            if word in by_start and start >= innocent_until:
                by_second, second = by_start[word], words[start + 1] if start + 1 < len(words) else GAP
                if "" not in by_second and second not in by_second:
                    continue
                phrases = (*by_second.get("", ()), *by_second.get(second, ()))
                found = [(signal, end) for parts, signal in phrases if (end := _end(parts, words, start))]
                innocent_until = max((end for signal, end in found if signal.reason is Reason.READ), default=0)
                for signal, end in () if innocent_until else found:
                    yield PhraseMatch(signal, tuple(words[start:end]), len(words) - (end - start))


def _second_words(parts: list[_Part], first: str) -> set[str]:
    runs = parts[0][first]
    seconds = {run[1] for run in runs if len(run) > 1}
    if any(len(run) == 1 for run in runs):
        following = parts[1] if len(parts) > 1 else {"": []}
        if "" in following or GAP in following:
            return {""}
        seconds |= set(following)
    return seconds


def _end(parts: list[_Part], words: list[str], start: int) -> int:
    """Where the longest match from `start` ends, or 0."""
    positions = {start}
    for part in parts:
        if GAP in part:
            positions = {position + skipped for position in positions for skipped in range(MAX_GAP_WORDS + 1)}
            continue
        reached = set(positions) if "" in part else set()
        for position in positions:
            for run in part.get(words[position], ()) if position < len(words) else ():
                if words[position : position + len(run)] == run:
                    reached.add(position + len(run))
        if not (positions := reached):
            return 0
    return max(positions)


def _parse(pattern: str, place: str) -> list[_Part]:
    parts: list[_Part] = []
    for index, piece in enumerate(_GROUP.split(pattern)):
        if any(mark in piece for mark in ("*" if index % 2 else "()|")):
            raise InputError(f"{place}: alternatives go in one pair of brackets, with no gap, as in (this|that)")
        if index % 2:
            parts.append(_part(piece.split("|")))
        else:
            steps: list[_Part] = [{GAP: []} if run == GAP else _part([run]) for run in _GAP_MARK.split(piece)]
            parts.extend(step for step in steps if "" not in step)
    if not parts or "" in parts[0] or GAP in parts[0] or GAP in parts[-1] or len(parts) > MAX_PARTS:
        raise InputError(f"{place}: a phrase starts and ends with a word, and has at most {MAX_PARTS} parts")
    return parts


def _part(options: list[str]) -> _Part:
    part: _Part = {}
    for option in options:
        run = words_of(option.replace(ANY_DOMAIN, _DOMAIN_WORD))
        part.setdefault(run[0] if run else "", []).append(run)
    return part

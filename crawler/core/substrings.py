"""Find which of many strings a text holds, in one pass."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation


class Substrings:
    def __init__(self, strings: Iterable[str]) -> None:
        self._strings = list(dict.fromkeys(filter(None, strings)))
        self._automaton = BytesAhoCorasick([one.encode() for one in self._strings], implementation=Implementation.DFA)

    def found_in(self, text: bytes) -> list[str]:
        """Those that the UTF-8 text holds, in the order in which they were given."""
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return [self._strings[number] for number in sorted({match[0] for match in matches})]

"""The words of a URL's path."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote_to_bytes

from crawler.core import dictionaries
from crawler.core.text import fold
from crawler.core.textfile import read_entries
from crawler.warc.captures import url_text

MIN_LETTERS = 3
MAX_WORD_LETTERS = 40

# A run of words that may belong to one name. A slash, a comma or a number ends it.
Phrase = tuple[str, ...]

_EXTENSION = re.compile(r"\.(?:[sxp]?html?|php\d?|aspx?|jspx?|cfm|cgi|pl|do|action)(?=/|$)", re.IGNORECASE)
_PARAMETERS = re.compile(r";[^/]*")
_TOKEN = re.compile(r"[^\W_]+|[/,:=|]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD_AND_NUMBER = re.compile(r"\d*([^\W\d]+)\d*")


def as_in_url(text: str) -> str:
    """Spelt as in a URL: lower case, no accents, and the German umlauts written out."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).casefold().replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    return unicodedata.normalize("NFC", fold(text))


def name_words(name: str) -> Phrase:
    return tuple(re.findall(r"[^\W\d_]+", as_in_url(name)))


def _unescaped(path: str) -> str:
    if "%" not in path:
        return path
    return unicodedata.normalize("NFC", url_text(unquote_to_bytes(path)))


def _words_of(token: str) -> list[str]:
    """The words of a token, split at capitals. None for a number, or a code such as a session's."""
    if not token.isalpha():
        match = _WORD_AND_NUMBER.fullmatch(token)
        if match is None:
            return []
        token = match[1]
    parts = [token] if token.islower() else _CAMEL_HUMP.split(token)
    if len(parts) > 2 and len(token) <= 3.5 * len(parts):
        return []
    return [as_in_url(part) for part in parts if len(part) <= MAX_WORD_LETTERS]


def phrases(url: str) -> tuple[Phrase, ...]:
    """Every word of the path, short ones too, without host, query, extension and numbers."""
    path = url.partition("?")[0].partition("://")[2].partition("/")[2]
    path = _unescaped(_EXTENSION.sub("", _PARAMETERS.sub("", path)))
    found: list[list[str]] = [[]]
    for token in _TOKEN.findall(path):
        words = _words_of(token)
        if words:
            found[-1] += words
        elif found[-1]:
            found.append([])
    return tuple(tuple(phrase) for phrase in found if phrase)


def read_names(pattern: str, own: Path | None) -> set[Phrase]:
    """The entries of the dictionary files that match, one a line or parted by commas."""
    entries = (entry for path in dictionaries.find(pattern, own) for _, entry in read_entries(path))
    return {words for entry in entries for name in entry.split(",") if (words := name_words(name))}


def read_words(pattern: str, own: Path | None) -> frozenset[str]:
    return frozenset(word for name in read_names(pattern, own) for word in name)


def content_words(found: tuple[Phrase, ...], stop_words: frozenset[str]) -> Phrase:
    return tuple(word for phrase in found for word in phrase if len(word) >= MIN_LETTERS and word not in stop_words)

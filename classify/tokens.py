"""From text to tokens: runs of letters or of digits, without case or accents."""

import re
import unicodedata
from collections.abc import Callable

PATTERN = r"[^\W\d_]+|\d+"
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})

Tokenizer = Callable[[str], list[str]]

# Importing NLTK costs two seconds, so a night runs its pattern directly. A test holds the two equal.
plain_tokenizer: Tokenizer = re.compile(PATTERN).findall


def nltk_tokenizer() -> Tokenizer:
    """What training cuts its text with."""
    from nltk.tokenize import RegexpTokenizer

    tokenize: Tokenizer = RegexpTokenizer(PATTERN).tokenize
    return tokenize


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LIGATURES)


def tokens(text: str) -> list[str]:
    return plain_tokenizer(fold(text))

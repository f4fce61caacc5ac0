"""From text to tokens: runs of letters or of digits, without case or accents."""

import re
from collections.abc import Callable

from crawler.core.text import fold

PATTERN = r"[^\W\d_]+|\d+"

Tokenizer = Callable[[str], list[str]]

# Importing NLTK costs two seconds, so a night runs its pattern directly. A test holds the two equal.
plain_tokenizer: Tokenizer = re.compile(PATTERN).findall


def nltk_tokenizer() -> Tokenizer:
    """What training cuts its text with."""
    from nltk.tokenize import RegexpTokenizer

    tokenize: Tokenizer = RegexpTokenizer(PATTERN).tokenize
    return tokenize


def fold_word(text: str) -> str:
    """The spelling by which the classifiers know a word. Trained models hold hashes of it, so it must not change."""
    return fold(text, keep_strokes=True)


def tokens(text: str) -> list[str]:
    return plain_tokenizer(fold_word(text))

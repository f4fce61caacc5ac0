"""The one way in which text is folded for matching."""

import re
import unicodedata

# Combining accents, the soft hyphen and zero-width characters.
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]")
# Unicode does not decompose these.
_LIGATURES = (("œ", "oe"), ("æ", "ae"))
_LETTERS = (*_LIGATURES, ("ł", "l"), ("ı", "i"), ("ø", "o"), ("đ", "d"))


def fold(text: str, *, keep_strokes: bool = False) -> str:
    """The text in lower case, without accents, ligatures or invisible characters: `Caffè` is `caffe`.

    With `keep_strokes`, the letters ł, ı, ø and đ stay as they are.
    """
    if text.isascii():
        return text.lower()
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    if not text.isascii():
        for letter, plain in _LIGATURES if keep_strokes else _LETTERS:
            text = text.replace(letter, plain)
    return text


def squeezed(text: str) -> str:
    """With one space between words. Most texts are so already, and no white space but the space is printable."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())

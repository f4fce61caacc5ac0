"""The language of a page, from its text. What the page declares is often a theme's default, so it is only a hint."""

from collections.abc import Sequence

import pycld2

from crawler.core.site import Block, Zone

_SAMPLE_CHARACTERS = 640
_TO_ISO = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "nb": "no", "sr-ME": "sr"}
_KNOWN = {code for _, code in pycld2.LANGUAGES if len(code) == 2} - {"un", "xx"} | set(_TO_ISO.values())


def find_language(title: str, blocks: Sequence[Block], declared: str) -> str | None:
    """ISO 639-1, or None where the text is too short to tell and nothing is declared."""
    hint = declared.strip().lower().replace("_", "-").partition(",")[0].partition("-")[0]
    hint = _TO_ISO.get(hint, hint)
    sample = _sample(title, blocks)
    if not sample.isprintable():  # The detector refuses control characters.
        sample = "".join(filter(str.isprintable, sample))
    if found := _detect(sample, best_effort=False):
        return found
    if hint in _KNOWN:
        return hint
    return _detect(sample, best_effort=True) if len(sample) >= 30 else None


def _detect(sample: str, best_effort: bool) -> str | None:
    reliable, _, languages = pycld2.detect(sample, isPlainText=True, bestEffort=best_effort)
    code: str = _TO_ISO.get(languages[0][1], languages[0][1])
    return code if code in _KNOWN and (reliable or best_effort) else None


def _sample(title: str, blocks: Sequence[Block]) -> str:
    """Sentences of the content if there are enough, since menus and notices often stay in the theme's language."""
    main = Zone.MAIN
    sentences = [block.text for block in blocks if block.zone is main and len(block.text) > 40]
    if sum(map(len, sentences)) < 200:
        rest = (block.text for block in blocks[:100] if block.zone is not Zone.NOTICE)
        return " ".join([title, *rest])[:_SAMPLE_CHARACTERS]
    spread = sentences[:: len(sentences) // 5 + 1]
    return " ".join(text[: _SAMPLE_CHARACTERS // len(spread)] for text in spread)

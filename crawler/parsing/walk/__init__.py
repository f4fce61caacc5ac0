"""Walk a page's DOM once, for its text, links and web lists. The walk is Cython, and reads lexbor's nodes directly.

compiled.pyx includes the .pxi files, and compiled.pyi describes it. vocabulary.py holds the tags and words it knows.
The same module holds the few other loops that run over every node or character of a page.
"""

try:
    from crawler.parsing.walk.compiled import (
        HrefResolver,
        Index,
        PhraseFilter,
        Walk,
        base_href,
        digit_groups,
        elements_with_text,
        is_utf8,
    )
except ModuleNotFoundError as error:
    if error.name != f"{__name__}.compiled":
        raise
    raise ImportError("the page reader is not compiled: run `make extension` in the checkout") from error

__all__ = [
    "HrefResolver",
    "Index",
    "PhraseFilter",
    "Walk",
    "base_href",
    "digit_groups",
    "elements_with_text",
    "is_utf8",
]

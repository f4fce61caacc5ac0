"""Tell how CSS declarations hide an element."""

import re
from enum import IntEnum
from functools import lru_cache


class Hiding(IntEnum):
    NONE = 0
    UNDISPLAYED = 1  # As tabs, menus and animations are, until a script shows them.
    CONCEALED = 2  # Off the screen, tiny or clipped: never meant to be seen.


_START = r"[^\w-]"  # Before a property's name. A pattern that starts with a set is searched far faster.
_END = r"(?=[;!}]|$)"
_ZERO = rf"0(?:\.0*)?(?:px|pt|r?em|%|v[wh])?{_END}"
_FAR = r"(?:-(?:9\d\d|\d{4,})(?:\.\d+)?[a-z%]|-\d{2,}(?:\.\d+)?(?:r?em|cm|in)|(?:9\d{3}|\d{5,})[a-z%])"
_CONCEALED = re.compile(
    rf"{_START}(?:(?:(?:margin-|inset-)?(?:left|top|right|bottom)|text-indent):{_FAR}"
    rf"|font(?:-size)?:(?:[12](?:\.\d+)?p[xt]|0?\.\d*[1-9]\d*p[xt]|0?\.0\d+r?em|[1-9]%)"
    rf"|clip:rect\((?:[01](?:px)?,?){{4}}\)|clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?\))"
    rf"|opacity:0?\.00)"
)
_UNDISPLAYED = re.compile(
    rf"{_START}(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden|(?:opacity|font-size):{_ZERO}"
    rf"|color:(?:transparent|rgba\([\d,]+,0\))|transform:scale\(0\)|z-index:-\d{{3}}|filter:opacity\(0\)|opacity:0?\.0\d"
    # Carousels and drawers wait at such distances too.
    r"|(?:left|top|right|bottom):(?:-[3-8]\d\dpx|-\d{3}(?:%|v[wh])|[1-9]\d\d(?:v[wh])|[2-9]\d\d%)"
    r"|transform:translate(?:x|y|3d)?\((?:0(?:px)?,)?-\d{4,}px)"
)
_NO_SIZE = re.compile(rf"{_START}(?:max-)?(?:width|height):{_ZERO}")
_TINY = re.compile(rf"{_START}(?:max-)?(?:width|height):[1-3]p[xt]")
_WHITE = re.compile(rf"{_START}color:(?:#fff(?:fff)?|white|rgb\(255,255,255\)){_END}")
_SAME_COLOURS = {"#ffffff": "#fff", "white": "#fff", "rgb(255,255,255)": "#fff", "#000000": "#000", "black": "#000"}
_COLOUR_ON_ITSELF = re.compile(rf"^(?=.*{_START}color:([^;!]+){_END}).*{_START}background(?:-color)?:\1{_END}")


def hiding_of(declarations: str) -> Hiding:
    """How a style attribute, or the body of a CSS rule, hides its element."""
    style = ";" + "".join(declarations[:1000].lower().split())
    clipped = "overflow:hidden" in style or "overflow:auto" in style
    if _CONCEALED.search(style) or (clipped and _TINY.search(style)):
        return Hiding.CONCEALED
    if _UNDISPLAYED.search(style) or (clipped and _NO_SIZE.search(style)):
        return Hiding.UNDISPLAYED
    if "background" not in style or style.count("color:") == style.count("-color:"):
        return Hiding.NONE
    for spelling, colour in _SAME_COLOURS.items():
        style = style.replace(spelling, colour)
    return Hiding.CONCEALED if _COLOUR_ON_ITSELF.match(style) else Hiding.NONE


@lru_cache(maxsize=4096)
def hiding_of_text(style: str) -> int:
    """How a style attribute hides text. What is only transparent or collapsed is about to be animated, and counts."""
    hiding = hiding_of(style)
    return int(hiding) if hiding is Hiding.CONCEALED or "display:none" in style.replace(" ", "") else 0


def is_white(declarations: str) -> bool:
    return bool(_WHITE.search(";" + "".join(declarations[-1000:].lower().split())))

"""Keep what sites and files say from driving a terminal."""

import re
import sys

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line of text, with a space for each control character."""
    return _CONTROLS.sub(" ", text)


def warn(message: str) -> None:
    print(f"warning: {plain(message)}", file=sys.stderr)

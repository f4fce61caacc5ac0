"""Keep what sites and files say from driving a terminal, and passwords from reaching one."""

import logging
import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PASSWORD_IN_URL = re.compile(r"(://[^\s:/]{0,200}:)\S{1,4000}@")
_PASSWORD_IN_QUERY = re.compile(r"(password=)[^\s&]+", re.IGNORECASE)


def plain(text: str) -> str:
    """One line of text, with a space for each control character."""
    return _CONTROLS.sub(" ", text)


def without_passwords(text: str) -> str:
    return _PASSWORD_IN_QUERY.sub(r"\1***", _PASSWORD_IN_URL.sub(r"\1***@", text))


def argument_without_password(argument: str) -> str:
    """One argument of a command line. Its end is known, so a password with spaces in it is hidden too."""
    scheme, _, rest = argument.partition("://")
    user, has_password, _ = rest.rpartition("@")[0].partition(":")
    if has_password and "/" not in user:
        argument = f"{scheme}://{user}:***@{rest.rpartition('@')[2]}"
    return without_passwords(argument)


def warn(message: str) -> None:
    logging.getLogger(__name__).warning("%s", message)

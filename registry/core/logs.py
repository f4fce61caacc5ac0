"""Logs go to standard error, as text or as one JSON object a line, with no password and no control character."""

import json
import logging
import sys

from crawler.core.clock import stamp
from registry.core.terminal import plain, without_passwords

_OURS = ("crawler", "classify", "structure", "registry", "dictionaries")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message, level = without_passwords(super().format(record)), record.levelname.lower()
        if self.as_json:
            return json.dumps(
                {"time": stamp(record.created), "level": level, "logger": record.name, "message": message}
            )
        text = "\n  ".join(map(plain, message.split("\n"))) if record.exc_info else plain(message)
        over_the_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        return over_the_bar + (text if record.levelno < logging.WARNING else f"{level}: {text}")


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a caller may have replaced it."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except OSError:  # A full disk or a closed terminal must not end the work that it reports on.
            return


_formatter, _handler = _Formatter(as_json=False), _StandardError()


def set_up(*, as_json: bool = False) -> None:
    _formatter.as_json = as_json
    _handler.setFormatter(_formatter)
    logging.getLogger().addHandler(_handler)
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)


def is_json() -> bool:
    return _formatter.as_json


def is_interactive() -> bool:
    return sys.stderr.isatty() and not _formatter.as_json

"""When a night must end."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

_HOUR = 3600
_UNITS = {"h": _HOUR, "m": 60, "s": 1, "": 1}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([hms]?)")
_SPANS = re.compile(r"(?:\d{1,9}(?:\.\d{1,9})? ?[hms] ?){1,3}|\d{1,9}(?:\.\d{1,9})?")
_TIME = re.compile(r"(\d{1,2})[:.,](\d\d)(?:[:.](\d\d))?|(0\d)(\d\d)")
# Such as 1800, 06, or 6.3, which is how a settings file gives 6.30.
_TIME_OR_SECONDS = re.compile(r"(?:1\d|2[0-3])[0-5]\d|0\d+|(?:0?[1-9]|1\d|2[0-3])\.\d")
# An unfinished night is only closed if its deadline passed, and it began, within these. Later, the next night is due.
OVERDUE_HOURS, BEGUN_HOURS = 12, 23


def parse_deadline(text: str, now: float) -> float:
    """Seconds since the epoch, from a local time of day (06:30, 06.30, 0630), a span (8h, 90) or an ISO moment."""
    with suppress(ValueError):
        if _TIME.fullmatch(text):
            return _next_time(text, now)
    if _TIME_OR_SECONDS.fullmatch(text):
        raise ValueError(f"{text!r} may be a time or a number of seconds; write it like 06:30, or like 90s")
    if _SPANS.fullmatch(text.lower()) and not _TIME.fullmatch(text):
        return now + sum(float(number) * _UNITS[unit] for number, unit in _SPAN.findall(text.lower()))
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text).timestamp()) > now:
            return moment
    raise ValueError(f"{text!r} is not a time of day (06:30), a span (8h, 90m) or a moment to come (2030-01-31T06:30)")


def missed_deadline(text: str, began: float, now: float) -> float | None:
    """The time of day at which a night that is still unfinished should have ended, if that has only just passed."""
    if not _TIME.fullmatch(text) or now - began > BEGUN_HOURS * _HOUR:
        return None
    deadline = _next_time(text, began)
    return deadline if 0 <= now - deadline < OVERDUE_HOURS * _HOUR else None


def _next_time(text: str, after: float) -> float:
    match = _TIME.fullmatch(text)
    assert match
    local = datetime.fromtimestamp(after)  # noqa: DTZ006  A naive time follows the clocks when they change.
    today = datetime.combine(local.date(), time(*map(int, filter(None, match.groups()))))  # type: ignore[arg-type]
    return (today if today.timestamp() > after else today + timedelta(days=1)).timestamp()

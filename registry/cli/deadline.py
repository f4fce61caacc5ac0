"""When a night must end."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

_UNITS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([hms]?)")
_SPANS = re.compile(r"(?:\d{1,9}(?:\.\d{1,9})? ?[hms] ?){1,3}|\d{1,9}(?:\.\d{1,9})?")


def parse_deadline(text: str, now: float) -> float:
    """Seconds since the epoch, from a local time of day (06:30), a span (8h, 1h30m, 90s, 90) or an ISO moment."""
    if _SPANS.fullmatch(text.lower()):
        return now + sum(float(number) * _UNITS[unit] for number, unit in _SPAN.findall(text.lower()))
    with suppress(ValueError):
        if re.fullmatch(r"\d{1,2}:\d\d(:\d\d)?", text):
            local = datetime.fromtimestamp(now)  # noqa: DTZ006  A naive time follows the clocks when they change.
            today = datetime.combine(local.date(), time(*map(int, text.split(":"))))  # type: ignore[arg-type]
            return (today if today.timestamp() > now else today + timedelta(days=1)).timestamp()
        if (moment := datetime.fromisoformat(text).timestamp()) > now:
            return moment
    raise ValueError(f"{text!r} is not a time of day (06:30), a span (8h, 90m) or a moment to come (2030-01-31T06:30)")

"""Times are stored and exported as ISO 8601 in UTC, to the second, which sorts as text."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], float]
DAY = 86_400


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_of(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()

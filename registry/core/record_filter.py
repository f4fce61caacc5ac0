"""Which records a command was asked for. `export` and `search` share it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RecordFilter:
    """A record must pass every part. Within a part, any one of the values will do."""

    taxonomy: str | None = None  # Of `categories` and `disagreement`. None is the default one.
    statuses: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    disagreement: bool = False
    night: int | None = None  # The last that tried the name.
    source: str | None = None
    groups: tuple[tuple[str, str], ...] = ()  # Each a dimension of reports, and one of its groups.

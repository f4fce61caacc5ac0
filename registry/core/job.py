"""One domain of a night's work, with what its visit must know of earlier nights."""

import msgspec

UNRESOLVED = ""


class Job(msgspec.Struct, frozen=True):
    domain: str
    tries: int
    address: str = UNRESOLVED
    resolution: bytes | None = None
    validators: str | None = None  # Set where an unchanged home page may stand for the site.
    outdated_site: bytes | None = None  # The stored Site, where another model or dictionary made its record.
    robots_overdue: tuple[str, ...] = ()  # Origins whose robots.txt has failed for so long that it counts as absent.
    is_new: bool = True  # No earlier night has tried it.
    was_active: bool = False
    read_in_full_at: str | None = None  # Where the stored record is of a whole, working site.

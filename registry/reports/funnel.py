"""From the names listed to the active sites, and how old the answers are."""

from typing import Any

from crawler.core.status import Reason, Status
from registry.reports.census import AGE_DAYS, Cells, Census
from registry.store.tally import share

_AGES = ("This night", *(f"Up to {days} days before" for days in AGE_DAYS[1:]), "Older")


def funnel(census: Census) -> dict[str, Any]:
    listed = census.names.where(lambda cell: cell.listed)
    reached = listed.where(lambda cell: cell.reached)
    told = reached.where(lambda cell: cell.told)
    statuses, reasons = reached.by(lambda cell: cell.status), reached.by(lambda cell: (cell.status, cell.reason))
    platform = reasons[Status.PARKED, Reason.PLATFORM]
    return {
        "listed": listed.total(),
        "not_reached": listed.total() - reached.total(),
        "reached": reached.total(),
        "unseen": statuses[Status.UNSEEN],
        "told": told.total(),
        "no_site": statuses[Status.NO_SITE],
        "parked": statuses[Status.PARKED] - platform,
        "platform": platform,
        "active": statuses[Status.ACTIVE],
        "counted": census.units.total(),
        "standing": told.where(lambda cell: cell.standing).total(),
        "labelled": told.where(lambda cell: cell.labelled).total(),
        "disagreements": told.where(lambda c: c.active and c.agreement is False and not c.labelled).total(),
        "reasons": [
            {"status": status, "reason": reason, "count": count, "share": share(count, reached.total())}
            for (status, reason), count in sorted(reasons.items(), key=_status_then_count)
        ],
        "ages": _ages(told),
    }


def _status_then_count(item: tuple[tuple[str, str], int]) -> tuple[int, int, str]:
    (status, reason), count = item
    return list(Status).index(Status(status)), -count, reason


def _ages(told: Cells) -> list[dict[str, Any]]:
    seen, read = told.by(lambda cell: cell.seen_age), told.by(lambda cell: cell.read_age)
    return [
        {"age": age, "seen": seen[band], "read_in_full": read[band], "share": share(seen[band], told.total())}
        for band, age in enumerate(_AGES)
        if seen[band] or read[band]
    ]

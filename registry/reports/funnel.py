"""The funnel from the names listed to the active sites, and the age of the answers."""

from crawler.core.status import Reason, Status
from registry.reports.census import Cells, Census
from registry.reports.figures import AgeCount, Funnel, ReasonCount, share
from registry.store.tally import AGE_DAYS

_AGES = ("This night", *(f"Up to {days} days before" for days in AGE_DAYS[1:]), "Older")


def funnel(census: Census, disagreements: int) -> Funnel:
    listed = census.names.where(lambda cell: cell.listed)
    reached = listed.where(lambda cell: cell.reached)
    told = reached.where(lambda cell: cell.told)
    statuses, reasons = reached.by(lambda cell: cell.status), reached.by(lambda cell: (cell.status, cell.reason))
    platform = reasons[Status.PARKED, Reason.PLATFORM]
    return Funnel(
        listed=listed.total(),
        not_reached=listed.total() - reached.total(),
        reached=reached.total(),
        unseen=statuses[Status.UNSEEN],
        told=told.total(),
        no_site=statuses[Status.NO_SITE],
        parked=statuses[Status.PARKED] - platform,
        platform=platform,
        active=statuses[Status.ACTIVE],
        counted=census.units.total(),
        standing=told.where(lambda cell: cell.standing).total(),
        labelled=told.where(lambda cell: cell.labelled).total(),
        disagreements=disagreements,
        reasons=[
            ReasonCount(status, reason, count, share(count, reached.total()))
            for (status, reason), count in sorted(reasons.items(), key=_status_then_count)
        ],
        ages=_ages(told),
    )


def _status_then_count(item: tuple[tuple[str, str], int]) -> tuple[int, int, str]:
    (status, reason), count = item
    return list(Status).index(Status(status)), -count, reason


def _ages(told: Cells) -> list[AgeCount]:
    seen, read = told.by(lambda cell: cell.seen_age), told.by(lambda cell: cell.read_age)
    return [
        AgeCount(age, seen[band], read[band], share(seen[band], told.total()))
        for band, age in enumerate(_AGES)
        if seen[band] or read[band]
    ]

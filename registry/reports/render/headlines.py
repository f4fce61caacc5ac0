"""The few figures at the top of a report and of the dashboard."""

from typing import NamedTuple

from crawler.core.status import Status
from registry.core.report_request import NAMES
from registry.reports.figures import EstimatedShare, Report, share
from registry.reports.render.tables import count_range, number, percent, percent_range
from registry.store.dimensions import PLATFORM


class KeyFigure(NamedTuple):
    figure: str
    name: str
    detail: str  # What it is a share of, or its interval.
    # The rows that it counts, as groups of one dimension of `registry.store.dimensions`. An estimate has none.
    dimension: str | None = None
    groups: tuple[str, ...] = ()


def headlines(report: Report) -> list[KeyFigure]:
    """Where names are unreached these are estimates for the whole list, and not counts."""
    if not report.night:
        return []
    funnel = report.funnel
    detail = f"{funnel.not_reached:,} not yet reached" if funnel.not_reached else f"{funnel.unseen:,} unseen"
    return [KeyFigure(number(funnel.listed), "names listed", detail), *_statuses(report), *_total(report)]


def _statuses(report: Report) -> list[KeyFigure]:
    names = {Status.NO_SITE: "names with no site", Status.PARKED: "parked names", Status.ACTIVE: "active names"}
    if estimate := report.headline_estimate:
        return [_estimated(name, estimate.statuses[status], "names listed") for status, name in names.items()]
    funnel = report.funnel

    def counted(status: Status, count: int, *more: str) -> KeyFigure:
        detail = f"{percent(share(count, funnel.told))} of names with an answer"
        return KeyFigure(number(count), names[status], detail, "step", (status.value, *more))

    active = counted(Status.ACTIVE, funnel.active)
    if report.count != NAMES:
        detail = f"on {funnel.active:,} names"
        active = active._replace(figure=number(funnel.counted), name=f"active {report.count}", detail=detail)
    parked = counted(Status.PARKED, funnel.parked + funnel.platform, PLATFORM)
    if funnel.platform:
        parked = parked._replace(detail=f"{parked.detail}; {funnel.platform:,} forward to a platform")
    return [counted(Status.NO_SITE, funnel.no_site), parked, active]


def _estimated(name: str, found: EstimatedShare, whole: str) -> KeyFigure:
    detail = f"{percent(found.share)} of {whole} ({percent_range(found.low, found.high)})"
    return KeyFigure(number(found.count), f"{name}, estimated", detail)


def _total(report: Report) -> list[KeyFigure]:
    total, audit, estimate, unit = report.categories.total, report.audit, report.headline_estimate, report.count
    if not total:
        return []
    if audit and (found := total.corrected) and not (estimate and audit.not_reached is None):
        interval = f"95% interval {count_range(found.low, found.high)}"
        interval += "" if audit.night_is_current else f", on night {audit.night}"
        return [KeyFigure(number(found.count), f"{total.id} {unit}, corrected", interval)]
    if estimate and estimate.total:
        return [_estimated(f"{total.id}, uncorrected", estimate.total, "active names")]
    detail = f"{percent(total.share)} of active {unit}"
    return [KeyFigure(number(total.count), f"{total.id}, uncorrected", detail, "category", tuple(total.parts))]

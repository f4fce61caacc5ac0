"""The totals of each night in turn, with what a reader must know to compare them."""

from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Connection

from classify.taxonomy import DEFAULT_TAXONOMY, INDUSTRY, Taxonomy
from registry.core.report_request import NONE, ReportRequest
from registry.reports.figures import TrendNight, Trends
from registry.reports.shares import APART, classes_of
from registry.store.night_summaries import NightSummary
from registry.store.totals import read_totals


def read_trends(
    connection: Connection, nights: Sequence[NightSummary], taxonomies: Mapping[str, Taxonomy], request: ReportRequest
) -> Trends:
    """Every night that has ended. Where small groups are hidden, so are classes: two nights' counts would show them."""
    kept, points, version = read_totals(connection), [], None
    for night in nights:
        if totals := kept.get(night.id):
            point = TrendNight(
                **msgspec.structs.asdict(totals),
                night=night.id,
                started_at=night.started_at,
                ending=night.ending,
                part=night.part,
                troubles=sorted({trouble["kind"] for trouble in night.troubles}),
                version=night.version,
                new_model=version not in (None, night.version),
            )
            if request.suppresses or point.industries.keys() <= {NONE, *APART}:
                point.industries = {}
            if request.suppresses:
                point.categories = {}
            points.append(point)
            version = night.version

    def names(counts: Sequence[Mapping[str, int]], taxonomy: str) -> dict[str, str]:
        """Those that any night had, the largest on the last night first."""
        last = {key: counts[-1].get(key, 0) for one in counts for key in one}
        classes = classes_of(last, taxonomies.get(taxonomy), 0)
        return {key: classes.name_of(key) for key in dict.fromkeys([*classes.names, *last]) if key in last}

    return Trends(
        points,
        categories=names([point.categories for point in points], DEFAULT_TAXONOMY),
        industries=names([point.industries for point in points], INDUSTRY),
    )

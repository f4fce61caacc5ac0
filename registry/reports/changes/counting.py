"""Count what changed between two nights, by its cause: the web, the list, our sight or the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from registry.core.change_kinds import CAUSES, KINDS, LIST
from registry.core.report_request import ReportRequest
from registry.reports.changes.events import LEADS, read_events, span_between
from registry.reports.figures import CategoryMove, Changes, NetChange
from registry.reports.shares import Classes
from registry.store.history import count_new_names
from registry.store.night_summaries import NightSummary


def count_changes(
    connection: Connection, request: ReportRequest, nights: Sequence[NightSummary], classes: Classes | None
) -> Changes | None:
    """None until there is something to compare. `classes` are the default taxonomy's, or None for no such tables."""
    if not (nights and (span := span_between(connection, nights[-1].id, request.from_night, request.to_night))):
        return None
    kinds, moves = Counter[str](), Counter[tuple[str, str, str]]()
    net: dict[str, Counter[str]] = defaultdict(Counter)
    found = Counter((it.kind, it.before.category, it.after.category) for it in read_events(connection, span, nights))
    for (kind, before, after), count in found.items():
        kinds[kind] += count
        if kind in LEADS:
            continue
        cause = KINDS[kind].cause
        if before:
            net[before][cause] -= count
        if after:
            net[after][cause] += count
        if before and after and cause != LIST:
            moves[cause, before, after] += count
    kinds["new-name"] = count_new_names(connection, span.start, span.end)
    if request.suppresses or classes is None:
        classes = Classes({}, frozenset())
        net.clear()
        moves.clear()
    return Changes(
        *span,
        {kind.key: kinds[name] for name, kind in KINDS.items()},
        [
            NetChange(key, classes.name_of(key), **{cause: net[key][cause] for cause in CAUSES})
            for key in dict.fromkeys([*classes.names, *sorted(net)])
            if key in net
        ],
        [CategoryMove(*move, count) for move, count in sorted(moves.items(), key=lambda item: (-item[1], item[0]))],
    )

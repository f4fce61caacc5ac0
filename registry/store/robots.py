"""Track how long each robots.txt has answered with a server error. After 30 days it counts as absent (RFC 9309)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, select, tuple_

from crawler.core.clock import DAY, stamp
from registry.store.database import insert_into
from registry.store.tables.robots import robots_errors

DAYS_UNTIL_ABSENT = 30
_error = robots_errors.c


def overdue_origins(connection: Connection, domains: Sequence[str], now: float) -> Mapping[str, tuple[str, ...]]:
    """For each domain, the origins whose robots.txt has failed for long enough. Empty for most."""
    overdue = _error.since <= stamp(max(0, now - DAYS_UNTIL_ABSENT * DAY))
    found = defaultdict[str, tuple[str, ...]](tuple)
    for row in connection.execute(select(robots_errors).where(_error.domain.in_(domains), overdue)):
        found[row.domain] += (row.origin,)
    return found


def save_robots_answers(connection: Connection, answers: Mapping[str, Mapping[str, bool]], at: str) -> None:
    """For each domain, `answers` says of each origin whose robots.txt answered whether that was a server error."""
    failing = [
        {"domain": domain, "origin": origin, "since": at}
        for domain, origins in answers.items()
        for origin, failed in origins.items()
        if failed
    ]
    if failing:
        connection.execute(insert_into(connection, robots_errors).on_conflict_do_nothing(), failing)
    # An origin that a visit no longer needed to ask starts again too.
    known = connection.execute(select(_error.domain, _error.origin).where(_error.domain.in_(answers)))
    if mended := [(domain, origin) for domain, origin in known if answers[domain] and not answers[domain].get(origin)]:
        connection.execute(delete(robots_errors).where(tuple_(_error.domain, _error.origin).in_(mended)))

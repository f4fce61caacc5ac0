"""Keep each night's totals, filled in from the history for the nights so far, and track more of each change."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0010", "0009"

# Each row of history holds from its night until that of the name's next row. It has no caveat, so today's serves.
_SPELLS = """
SELECT night, until, status, category, count(*) FROM (
    SELECT h.night, h.status,
        (SELECT n.night FROM history n WHERE n.domain = h.domain AND n.id > h.id ORDER BY n.id LIMIT 1) AS until,
        CASE WHEN h.status = 'active' THEN coalesce(r.caveat, h.category, 'none') END AS category
    FROM history h LEFT JOIN records r ON r.domain = h.domain
    WHERE h.status IS NOT NULL AND h.reason != 'not-reached'
) AS spells GROUP BY night, until, status, category
"""


def upgrade() -> None:
    for name, kind in (("industry", sa.Text), ("flags", sa.Text), ("shop", sa.Boolean), ("login_form", sa.Boolean)):
        op.add_column("history", sa.Column(name, kind))
    totals = op.create_table(
        "night_totals",
        sa.Column("night", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("totals", sa.JSON, nullable=False),
    )
    op.bulk_insert(totals, list(_earlier_totals(op.get_bind())))


def _earlier_totals(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    steps: dict[int | None, Counter[tuple[str, str | None]]] = {}
    for night, until, status, category, names in connection.execute(sa.text(_SPELLS)):
        steps.setdefault(night, Counter())[status, category] += names
        steps.setdefault(until, Counter())[status, category] -= names
    held, listed = Counter[tuple[str, str | None]](), 0
    for night in connection.execute(sa.text("SELECT id, names, part, ending FROM nights ORDER BY id")).all():
        held += steps.get(night.id, Counter())
        if night.part:  # It left the rest of the list as it was.
            listed = max(listed, night.names * (night.ending != "complete"), held.total())
        else:  # A complete night reached every name, so any that the history lacks were erased.
            listed = held.total() if night.ending == "complete" else max(night.names, held.total())
        statuses = Counter[str]()
        for (status, _), names in held.items():
            statuses[status] += names
        categories = {category: names for (_, category), names in held.items() if category}
        counts = {"listed": listed, "not_reached": listed - held.total(), "statuses": statuses}
        if night.ending:
            yield {"night": night.id, "totals": {"basis": "history", **counts, "categories": categories}}

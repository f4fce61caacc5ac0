"""Keep each item's first two blind answers apart from those that can be undone, and note when a site was skipped."""

from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0011", "0010"


def upgrade() -> None:
    op.add_column("review_holds", sa.Column("skipped_at", sa.Float))
    op.execute("UPDATE review_holds SET skipped_at = until WHERE skipped")
    name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    pairs = op.create_table(
        "review_pairs",
        sa.Column("item", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("domain", name, nullable=False),
        sa.Column("first", name, nullable=False),
        sa.Column("second", name, nullable=False),
        sa.Column("first_answer", sa.Text, nullable=False),
        sa.Column("second_answer", sa.Text, nullable=False),
    )
    answers = sa.text(
        "SELECT d.*, i.state FROM review_decisions d JOIN review_items i ON i.id = d.item"
        " JOIN review_batches b ON b.id = i.batch WHERE b.readers = 2 ORDER BY d.item, d.id"
    )
    connection, rows = op.get_bind(), []
    for item, given in groupby(connection.execute(answers).all(), lambda row: row.item):
        one, *others = given
        if not others:
            continue
        two = others[0]
        rows.append(
            dict(
                zip(pairs.c.keys(), (item, one.domain, one.reviewer, two.reviewer, one.answer, two.answer), strict=True)
            )
        )
        if one.state == "settled" and others[1:] and (one.answer, one.sector) != (two.answer, two.sector):
            # A late third answer used to settle a conflict unseen. Only one that is not blind does from here on.
            connection.execute(
                sa.text("UPDATE review_decisions SET blind = false WHERE id = :id"), {"id": others[1].id}
            )
    if rows:
        op.bulk_insert(pairs, rows)

"""Since when each robots.txt has answered with a server error."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0007", "0006"


def upgrade() -> None:
    name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "robots_errors",
        sa.Column("domain", name, primary_key=True),
        sa.Column("origin", name, primary_key=True),
        sa.Column("since", sa.Text, nullable=False),
    )

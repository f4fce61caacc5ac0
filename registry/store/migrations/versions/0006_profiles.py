"""Keep a profile of each site's text, and the examples that a topic brings from another store."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0006", "0005"

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "topic_examples",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("taxonomy", Name, primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("profile", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "profiles",
        sa.Column("domain", Name, primary_key=True),
        sa.Column("shuffle", sa.BigInteger, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    op.create_index("ix_profiles_shuffle", "profiles", ["shuffle"])
